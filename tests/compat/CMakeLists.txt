if(GPROF_CLI)
  gprof_add_tests(compat SOURCES stored.c)
endif()
