gprof_add_tests(call_decoding INTERNAL SOURCES decoding.c decoded.c)

# Its own copy of the locks has their assertions even where the library's has none.
gprof_add_tests(locks INTERNAL SOURCES locks.c ${PROJECT_SOURCE_DIR}/src/core/base/lock.c)
target_compile_options(test_locks PRIVATE -UNDEBUG)

if(GPROF_CLI)
  gprof_add_tests(declared INTERNAL SOURCES declared.c decoded.c)
  add_dependencies(test_declared gprofctl)
  gprof_add_tests(atp_ids INTERNAL SOURCES atp_ids.c atp_parser.c LIBRARIES gprof_offline)
  add_dependencies(test_atp_ids gprofctl)
endif()

if(NOT GPROF_OPENCL OR NOT GPROF_CLI)
  return()
endif()

gprof_add_host(calls_every_function
  SOURCES hosts/every_function.c hosts/objects.c hosts/commands.c hosts/refusals.c
  LIBRARIES gprof_opencl_fixture)
gprof_add_host(calls_scenes SOURCES hosts/scenes.c LIBRARIES gprof_opencl_fixture gprof)
target_compile_options(calls_scenes PRIVATE -g)

gprof_add_tests(calls
  SOURCES functions.c controls.c quick.c atp.c atp_parser.c decoded.c
  LIBRARIES gprof_opencl_fixture)
target_compile_definitions(test_calls PRIVATE OPENCL_HEADERS="${GPROF_OPENCL_INCLUDE_DIR}/CL")
target_compile_options(test_calls PRIVATE -g)
add_dependencies(test_calls calls_every_function calls_scenes gprofctl
  gprof_opencl_icd gprof_opencl_layer)
