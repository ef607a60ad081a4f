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

gprof_add_companion(gprof_hsa backends/hsa/shim/tool.c
  backends/hsa/attach/companion.c GPROF_HSA_COMPANION_FILE)

if(TARGET gprofctl)
  gprof_sources(sources cli/hsa)
  target_sources(gprofctl PRIVATE ${sources})
endif()
