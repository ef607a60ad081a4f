# Each NAME.c is a libFuzzer target. tests/interop/fuzz.sh builds and runs them, as fuzz/NAME; any
# other build only compiles them, so that they keep up with the code. NAME.cmake, if there is one,
# can add to the target fuzz_NAME.

if(NOT GPROF_CLI)
  return()
endif()

option(GPROF_FUZZ "Link the fuzz targets; needs clang and -fsanitize=fuzzer-no-link" OFF)

add_custom_target(fuzzers)
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  if(GPROF_FUZZ)
    add_executable(fuzz_${name} ${program})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES
      OUTPUT_NAME ${name}
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  else()
    add_library(fuzz_${name} OBJECT ${program})
  endif()
  gprof_target_defaults(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE gprof_static PkgConfig::GPROF_NEEDS)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
