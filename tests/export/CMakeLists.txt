if(NOT GPROF_CLI)
  return()
endif()

find_package(ZLIB REQUIRED)

gprof_add_host(export_annotated SOURCES hosts/annotated.c LIBRARIES gprof)

set(formats ${PROJECT_SOURCE_DIR}/src/export)
gprof_add_host(export_tangle
  SOURCES hosts/tangle.c ${formats}/perfetto.c ${formats}/backlog.c ${formats}/output.c
  LIBRARIES gprof_static gprof_perfetto_messages ZLIB::ZLIB)

set(sources test_formats.c test_page.c test_verb.c)
if(GPROF_OPENCL)
  gprof_add_host(export_launches SOURCES hosts/launches.c LIBRARIES gprof gprof_opencl_fixture)
  list(APPEND sources test_opencl.c)
endif()
gprof_add_tests(export SOURCES ${sources})
