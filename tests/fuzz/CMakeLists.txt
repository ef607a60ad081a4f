# Each NAME.c is a libFuzzer target, which tests/interop/fuzz.sh builds and runs. Any other build
# makes a seeded test of it, if NAME.seeds.sh writes first inputs. NAME.cmake, if there is one, can
# add to the target fuzz_NAME.

if(NOT GPROF_CLI)
  return()
endif()

option(GPROF_FUZZ "Link the fuzz targets; needs clang and -fsanitize=fuzzer-no-link" OFF)

add_custom_target(fuzzers)
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  add_executable(fuzz_${name} ${program})
  set_target_properties(fuzz_${name} PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/${name}.seeds.sh)
  if(GPROF_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE seeded/main.c)
  endif()
  if(NOT GPROF_FUZZ AND EXISTS ${seeds})
    add_test(NAME seeded_${name}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/seeded/run.sh $<TARGET_FILE:fuzz_${name}> ${seeds})
    set_tests_properties(seeded_${name} PROPERTIES ENVIRONMENT GPROF_BUILD=${PROJECT_BINARY_DIR})
  endif()
  gprof_target_defaults(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE gprof_static PkgConfig::GPROF_NEEDS)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
