if(NOT GPROF_CLI)
  return()
endif()

gprof_add_host(secrets_holder SOURCES hosts/holder.c LIBRARIES gprof)

set(sources arguments.c)
if(GPROF_OPENCL)
  gprof_add_host(secrets_kernel SOURCES hosts/kernel.c LIBRARIES gprof gprof_opencl_fixture)
  list(APPEND sources memory.c)
endif()
gprof_add_tests(secrets SOURCES ${sources})
