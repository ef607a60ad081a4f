gprof_sources(sources backends/cuda)
list(FILTER sources EXCLUDE REGEX "/backends/cuda/shim/")
target_sources(gprof_objects PRIVATE ${sources})

gprof_add_companion(gprof_cuda backends/cuda/shim/injection.c
  backends/cuda/attach/injection.c GPROF_CU_COMPANION_FILE)
set_property(SOURCE modules.c cli/routes.c APPEND PROPERTY COMPILE_DEFINITIONS GPROF_WITH_CUDA)

if(TARGET gprofctl)
  gprof_sources(sources cli/cuda)
  target_sources(gprofctl PRIVATE ${sources})
endif()
