gprof_sources(sources backends/cuda)
list(FILTER sources EXCLUDE REGEX "/backends/cuda/shim/")
target_sources(gprof_objects PRIVATE ${sources})

# The library carries a copy of the companion, for hosts that have no installation beside them.
gprof_add_shim(gprof_cuda backends/cuda/shim/injection.c)
target_link_options(gprof_cuda PRIVATE -Wl,-soname,libgprof_cuda.so -s)
add_dependencies(gprof_objects gprof_cuda)
set(companion ${GPROF_LIB_DIR}/gprof/libgprof_cuda.so)
set_source_files_properties(backends/cuda/attach/injection.c PROPERTIES
  COMPILE_DEFINITIONS GPROF_CU_COMPANION_FILE="${companion}"
  OBJECT_DEPENDS ${companion})
set_property(SOURCE modules.c cli/routes.c APPEND PROPERTY COMPILE_DEFINITIONS GPROF_WITH_CUDA)

if(TARGET gprofctl)
  gprof_sources(sources cli/cuda)
  target_sources(gprofctl PRIVATE ${sources})
endif()
