find_path(GPROF_OPENCL_INCLUDE_DIR CL/cl_icd.h)
if(NOT GPROF_OPENCL_INCLUDE_DIR)
  message(FATAL_ERROR
    "The OpenCL headers are missing: install opencl-c-headers, or configure with -DGPROF_OPENCL=OFF")
endif()

gprof_sources(sources backends/opencl)
list(FILTER sources EXCLUDE REGEX "/backends/opencl/shim/")
target_sources(gprof_objects PRIVATE ${sources})
target_include_directories(gprof_objects SYSTEM PUBLIC ${GPROF_OPENCL_INCLUDE_DIR})
target_compile_definitions(gprof_objects PUBLIC GPROF_WITH_OPENCL)

foreach(shim layer icd)
  gprof_add_shim(gprof_opencl_${shim} backends/opencl/shim/${shim}.c)
  target_include_directories(gprof_opencl_${shim} SYSTEM PRIVATE ${GPROF_OPENCL_INCLUDE_DIR})
endforeach()

if(TARGET gprofctl)
  gprof_sources(sources cli/opencl)
  target_sources(gprofctl PRIVATE ${sources})
endif()
