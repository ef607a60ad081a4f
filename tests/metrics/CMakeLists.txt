gprof_add_tests(metrics SOURCES file.c figures.c helpers.c)

# The soak's programs. tests/interop/ runs them.
gprof_add_host(soak_device SOURCES hosts/soak.c hosts/soak_device.c LIBRARIES gprof)
if(GPROF_OPENCL)
  gprof_add_host(soak_opencl SOURCES hosts/soak.c hosts/soak_opencl.c
    LIBRARIES gprof gprof_opencl_fixture)
endif()
