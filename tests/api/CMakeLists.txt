gprof_add_tests(api SOURCES contexts.c names.c outputs.c suspension.c)
