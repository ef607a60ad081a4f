gprof_add_tests(model INTERNAL SOURCES paths.c property.c queue.c spending.c
  LIBRARIES gprof_test_dumps)
