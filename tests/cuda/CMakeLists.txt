if(NOT GPROF_CUDA)
  return()
endif()

# The stand-in is laid out as a toolkit is. The tests use it where there is no /dev/nvidiactl.
set(standin ${CMAKE_CURRENT_BINARY_DIR}/standin)
function(gprof_add_standin target name version folder)
  add_library(${target} SHARED ${ARGN})
  gprof_target_defaults(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${standin}/${folder})
endfunction()

gprof_sources(sources standin)
list(FILTER sources EXCLUDE REGEX "/cupti.c$")
gprof_add_standin(standin_cuda cuda 1 lib ${sources})
gprof_add_standin(standin_cupti cupti 13 lib standin/cupti.c)
gprof_add_standin(standin_shared_cupti cupti 13 shares/lib standin/cupti.c)
target_compile_definitions(standin_cupti PRIVATE STANDIN_SHARES=0)
target_compile_definitions(standin_shared_cupti PRIVATE STANDIN_SHARES=1)
target_link_libraries(standin_cupti PRIVATE standin_cuda)
target_link_libraries(standin_shared_cupti PRIVATE standin_cuda)

add_library(gprof_test_cuda STATIC fixture/gpu.c)
gprof_target_defaults(gprof_test_cuda)
target_include_directories(gprof_test_cuda PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(gprof_test_cuda PUBLIC STANDIN="${standin}")
target_link_libraries(gprof_test_cuda PUBLIC ${CMAKE_DL_LIBS})
add_dependencies(gprof_test_cuda standin_cupti standin_shared_cupti)

gprof_add_host(cuda_plain SOURCES hosts/plain.c LIBRARIES gprof_test_cuda gprof_quiet_fork)

if(GPROF_CLI)
  file(GLOB sources CONFIGURE_DEPENDS test_*.c)
  gprof_add_tests(cuda SOURCES ${sources} ../calls/decoded.c LIBRARIES gprof_test_cuda)
  add_dependencies(test_cuda cuda_plain gprofctl)
endif()
