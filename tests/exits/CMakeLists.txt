gprof_add_host(exits_last_thread SOURCES hosts/last_thread.c LIBRARIES gprof)
gprof_add_host(exits_loaded_late SOURCES hosts/loaded_late.c LIBRARIES ${CMAKE_DL_LIBS})
gprof_add_host(exits_in_handler SOURCES hosts/in_handler.c LIBRARIES gprof_static)
gprof_add_host(exits_overflow SOURCES hosts/overflow.c LIBRARIES gprof)
gprof_add_tests(exits SOURCES descriptors.c last_thread.c in_handler.c overflow.c)
add_dependencies(test_exits
  exits_last_thread exits_loaded_late exits_in_handler exits_overflow)
