gprof_add_host(exits_last_thread SOURCES hosts/last_thread.c LIBRARIES gprof gprof_quiet_fork)
gprof_add_host(exits_loaded_late SOURCES hosts/loaded_late.c LIBRARIES ${CMAKE_DL_LIBS})
gprof_add_host(exits_in_handler SOURCES hosts/in_handler.c LIBRARIES gprof_static)
gprof_add_host(exits_overflow SOURCES hosts/overflow.c LIBRARIES gprof gprof_quiet_fork)
add_library(exits_guest SHARED hosts/guest.c)
gprof_target_defaults(exits_guest)
target_compile_options(exits_guest PRIVATE -O2)
target_link_libraries(exits_guest PRIVATE gprof)
set_target_properties(exits_guest PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hosts)
gprof_add_tests(exits SOURCES descriptors.c last_thread.c library.c in_handler.c overflow.c
  LIBRARIES exits_guest)
add_dependencies(test_exits
  exits_last_thread exits_loaded_late exits_in_handler exits_overflow)
