if(GPROF_OPENCL AND GPROF_CLI)
  gprof_add_tests(dump_diff SOURCES launches.c replays.c runs.c ../dumps/kernels.c
    LIBRARIES gprof_test_dumps gprof_opencl_fixture)
endif()
