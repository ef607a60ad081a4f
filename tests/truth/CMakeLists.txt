if(NOT GPROF_CLI)
  return()
endif()

# The linker hands the library's calls for the time to stage/clock.c.
gprof_sources(sources stage)
add_library(gprof_test_stage OBJECT ${sources})
gprof_target_defaults(gprof_test_stage)
target_link_libraries(gprof_test_stage PUBLIC gprof_test_support)
target_link_options(gprof_test_stage INTERFACE
  LINKER:--wrap=clock_gettime,--wrap=open,--wrap=syscall)

file(GLOB sources CONFIGURE_DEPENDS *.c)
gprof_add_tests(truth INTERNAL SOURCES ${sources} LIBRARIES gprof_test_stage)
add_dependencies(test_truth gprofctl)
