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
  gprof_add_shim(gprof_opencl_${shim} backends/opencl/shim/${shim}.c
    backends/opencl/shim/entry.c backends/opencl/attach/loader.c)
  target_include_directories(gprof_opencl_${shim} SYSTEM PRIVATE ${GPROF_OPENCL_INCLUDE_DIR})
endforeach()

# The template of the forwarding libOpenCL.so. It is not installed under that name, so nothing can
# load it by accident. The two rows of dashes are room for what cli/opencl/tailor.c writes: the
# vendor's own soname, and its path and versions. The optimiser must make the calls jumps.
gprof_sources(sources backends/opencl/shim/forwarder)
gprof_add_shim(gprof_opencl_forwarder ${sources} backends/opencl/shim/entry.c
  core/base/relocations.c)
target_include_directories(gprof_opencl_forwarder SYSTEM PRIVATE ${GPROF_OPENCL_INCLUDE_DIR})
target_compile_options(gprof_opencl_forwarder PRIVATE -O2)
target_link_libraries(gprof_opencl_forwarder PRIVATE Threads::Threads)
string(REPEAT - 255 name_room)
string(REPEAT - 4094 path_room)
target_link_options(gprof_opencl_forwarder PRIVATE
  -Wl,-soname,${name_room} -Wl,--auxiliary=${path_room}/
  -Wl,--version-script=${CMAKE_CURRENT_LIST_DIR}/shim/forwarder/versions.map)

# An auditor is loaded before any sanitizer's runtime could be.
gprof_add_shim(gprof_opencl_redirect backends/opencl/shim/redirect.c)
target_compile_options(gprof_opencl_redirect PRIVATE -fno-sanitize=all)
target_link_options(gprof_opencl_redirect PRIVATE -fno-sanitize=all)

if(TARGET gprofctl)
  pkg_check_modules(GPROF_LIBELF REQUIRED IMPORTED_TARGET GLOBAL libelf)
  target_link_libraries(gprofctl PRIVATE PkgConfig::GPROF_LIBELF)
  gprof_sources(sources cli/opencl)
  target_sources(gprofctl PRIVATE ${sources})
endif()
