gprof_add_tests(model INTERNAL SOURCES property.c queue.c LIBRARIES gprof_test_dumps)
