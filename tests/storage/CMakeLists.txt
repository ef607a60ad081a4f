gprof_add_host(storage_host SOURCES hosts/host.c LIBRARIES gprof gprof_quiet_fork)
gprof_add_tests(storage SOURCES truncation.c workers.c outputs.c)
