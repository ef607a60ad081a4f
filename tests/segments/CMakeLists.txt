gprof_add_host(segments_server SOURCES hosts/server.c LIBRARIES gprof)
gprof_add_tests(segments SOURCES edges.c files.c runs.c)
