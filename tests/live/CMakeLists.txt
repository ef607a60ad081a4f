if(NOT GPROF_CLI)
  return()
endif()

gprof_add_host(counting SOURCES hosts/counting.c LIBRARIES gprof)

gprof_add_tests(live INTERNAL SOURCES
  busy.c codec.c control.c counters.c helpers.c monitor.c peer.c stream.c)
add_dependencies(test_live counting gprofctl)

if(GPROF_OPENCL)
  gprof_add_host(launching SOURCES hosts/launching.c LIBRARIES gprof_opencl_fixture)
  gprof_add_tests(live_opencl SOURCES opencl.c helpers.c LIBRARIES gprof_opencl_fixture)
  add_dependencies(test_live_opencl launching gprofctl)
endif()

if(GPROF_HSA)
  gprof_add_tests(live_hsa SOURCES hsa.c helpers.c LIBRARIES gprof_test_gpu)
endif()
