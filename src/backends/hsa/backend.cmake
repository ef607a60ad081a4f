find_path(GPROF_HSA_INCLUDE_DIR hsa/hsa.h HINTS /opt/rocm/include)
if(NOT GPROF_HSA_INCLUDE_DIR)
  message(FATAL_ERROR
    "The HSA headers are missing: install libhsa-runtime-dev, or configure with -DGPROF_HSA=OFF")
endif()

gprof_sources(sources backends/hsa)
list(FILTER sources EXCLUDE REGEX "/backends/hsa/shim/")
target_sources(gprof_objects PRIVATE ${sources})
target_include_directories(gprof_objects SYSTEM PUBLIC ${GPROF_HSA_INCLUDE_DIR})
target_compile_definitions(gprof_objects PUBLIC GPROF_WITH_HSA)

# The library carries a copy of the companion, for hosts that have no installation beside them.
gprof_add_shim(gprof_hsa backends/hsa/shim/tool.c)
target_link_options(gprof_hsa PRIVATE -Wl,-soname,libgprof_hsa.so -s)
add_dependencies(gprof_objects gprof_hsa)
set(companion ${GPROF_LIB_DIR}/gprof/libgprof_hsa.so)
set_source_files_properties(backends/hsa/attach/companion.c PROPERTIES
  COMPILE_DEFINITIONS GPROF_HSA_COMPANION_FILE="${companion}"
  OBJECT_DEPENDS ${companion})

if(TARGET gprofctl)
  gprof_sources(sources cli/hsa)
  target_sources(gprofctl PRIVATE ${sources})
endif()
