if(NOT GPROF_CLI)
  return()
endif()

gprof_add_host(export_annotated SOURCES hosts/annotated.c LIBRARIES gprof gprof_quiet_fork)

gprof_add_host(export_tangle SOURCES hosts/tangle.c LIBRARIES gprof_offline gprof_static)

set(sources test_formats.c test_page.c test_targets.c test_verb.c)
if(GPROF_OPENCL)
  gprof_add_host(export_launches SOURCES hosts/launches.c LIBRARIES gprof gprof_opencl_fixture)
  list(APPEND sources test_opencl.c)
endif()
gprof_add_tests(export SOURCES ${sources})
