# Each NAME.c becomes the target bench_NAME and the program bench/NAME in the build folder. A name
# that begins with opencl, hsa or cuda is built only with that backend. NAME.cmake, if there is one, can
# add to the target.

gprof_sources(sources harness)
add_library(gprof_bench STATIC ${sources})
gprof_target_defaults(gprof_bench)
target_include_directories(gprof_bench PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gprof_bench PUBLIC gprof Threads::Threads m)

# With these, the folders bin/, lib/ and bench/ can be copied to a machine that has only a driver.
set(bench_dir ${PROJECT_BINARY_DIR}/bench)
configure_file(run.sh ${bench_dir}/run COPYONLY)
add_custom_target(benchmarks
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/tests/interop/programs
    ${bench_dir}/programs
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:gprofctl> -DTO=${bench_dir}/libraries
    -P ${CMAKE_CURRENT_SOURCE_DIR}/harness/CopyLibraries.cmake)
add_dependencies(benchmarks gprofctl)

file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  if((name MATCHES ^opencl AND NOT GPROF_OPENCL) OR (name MATCHES ^hsa AND NOT GPROF_HSA)
      OR (name MATCHES ^cuda AND NOT GPROF_CUDA))
    continue()
  endif()
  add_executable(bench_${name} ${program})
  gprof_target_defaults(bench_${name})
  set_target_properties(bench_${name} PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${bench_dir})
  target_link_libraries(bench_${name} PRIVATE gprof_bench)
  if(name MATCHES ^opencl)
    target_link_libraries(bench_${name} PRIVATE gprof_opencl_fixture OpenCL)
  elseif(name MATCHES ^hsa)
    target_link_libraries(bench_${name} PRIVATE gprof_test_gpu)
  elseif(name MATCHES ^cuda)
    target_link_libraries(bench_${name} PRIVATE gprof_test_cuda)
  endif()
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
  add_dependencies(benchmarks bench_${name})
endforeach()
