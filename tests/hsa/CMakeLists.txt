if(NOT GPROF_HSA)
  return()
endif()

set(GPROF_TEST_GPU gfx90a CACHE STRING "The AMD GPU that the tests' kernels are compiled for")
find_library(HSA_RUNTIME hsa-runtime64 HINTS /opt/rocm/lib REQUIRED)
find_path(GPROF_HSA_INCLUDE_DIR hsa/hsa.h HINTS /opt/rocm/include REQUIRED)
find_program(CLANG clang HINTS /opt/rocm/llvm/bin REQUIRED)
pkg_check_modules(DRM REQUIRED libdrm)
set(here ${CMAKE_CURRENT_BINARY_DIR})

# The driver is also preloaded into programs that have no sanitizer.
gprof_sources(sources driver)
add_library(simulated_kfd SHARED ${sources})
gprof_target_defaults(simulated_kfd)
target_include_directories(simulated_kfd SYSTEM PRIVATE
  ${GPROF_HSA_INCLUDE_DIR} ${DRM_INCLUDE_DIRS} ${here}/include)
target_compile_options(simulated_kfd PRIVATE -fno-sanitize=all)
target_link_options(simulated_kfd PRIVATE -fno-sanitize=all)
target_link_libraries(simulated_kfd PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
file(COPY driver/topology DESTINATION ${here})
# linux/kfd_ioctl.h wants drm/drm.h, which Debian keeps under libdrm/.
file(CONFIGURE OUTPUT include/drm/drm.h CONTENT "#include <libdrm/drm.h>\n")

foreach(name kernels noted)
  add_custom_command(OUTPUT ${name}.hsaco
    COMMAND ${CLANG} --target=amdgcn-amd-amdhsa -mcpu=${GPROF_TEST_GPU} -nogpulib -O2 -cl-std=CL2.0
      -cl-kernel-arg-info ${CMAKE_CURRENT_SOURCE_DIR}/fixture/${name}.cl -o ${name}.hsaco
    DEPENDS fixture/${name}.cl driver/models.h)
endforeach()

add_library(gprof_test_gpu STATIC fixture/gpu.c kernels.hsaco noted.hsaco)
gprof_target_defaults(gprof_test_gpu)
target_include_directories(gprof_test_gpu SYSTEM PUBLIC ${GPROF_HSA_INCLUDE_DIR})
target_compile_definitions(gprof_test_gpu PUBLIC
  GPU_KERNELS="${here}/kernels.hsaco" GPU_DRIVER="$<TARGET_FILE:simulated_kfd>")
target_link_libraries(gprof_test_gpu PUBLIC ${HSA_RUNTIME})
if(EXISTS /dev/kfd)
  target_compile_definitions(gprof_test_gpu PUBLIC GPU_IS_SIMULATED=0)
else()
  # Linked ahead of the C library, the driver takes its place just as when it is preloaded.
  target_compile_definitions(gprof_test_gpu PUBLIC GPU_IS_SIMULATED=1)
  target_link_libraries(gprof_test_gpu PUBLIC
    -Wl,--push-state,--no-as-needed simulated_kfd -Wl,--pop-state)
endif()

gprof_add_host(hsa_plain SOURCES hosts/plain.c LIBRARIES gprof_test_gpu)
gprof_add_host(hsa_faults SOURCES hosts/faults.c LIBRARIES gprof_test_gpu)
gprof_add_host(hsa_static SOURCES hosts/static.c LIBRARIES gprof_test_gpu gprof_static)
gprof_add_host(hsa_bypass SOURCES hosts/bypass.c LIBRARIES gprof)
gprof_add_host(hip_streams SOURCES hosts/hip_streams.c LIBRARIES gprof ${CMAKE_DL_LIBS})
foreach(name extensions newer_runtime other_tool)
  add_library(hsa_${name} MODULE hosts/${name}.c)
  gprof_target_defaults(hsa_${name})
  target_include_directories(hsa_${name} SYSTEM PRIVATE ${GPROF_HSA_INCLUDE_DIR})
endforeach()
target_link_options(hsa_extensions PRIVATE -Wl,-soname,libhsa-amd-aqlprofile64.so)

# Apart from Criterion, so that a build for ThreadSanitizer needs only this program.
gprof_add_host(hsa_threads SOURCES hosts/threads.c LIBRARIES gprof_test_gpu gprof)
add_test(NAME hsa_threads COMMAND hsa_threads)
gprof_test_defaults(hsa_threads)

gprof_add_tests(hsa_layouts INTERNAL SOURCES layouts.c)
target_include_directories(test_hsa_layouts SYSTEM PRIVATE ${GPROF_HSA_INCLUDE_DIR})

gprof_add_tests(hsa_progress INTERNAL SOURCES progress.c LIBRARIES gprof_test_gpu)

if(GPROF_CLI)
  file(GLOB sources CONFIGURE_DEPENDS test_*.c)
  gprof_add_tests(hsa SOURCES ${sources} ../calls/decoded.c ../calls/atp_parser.c
    LIBRARIES gprof_test_gpu)
  target_compile_definitions(test_hsa PRIVATE
    OTHER_TOOL="$<TARGET_FILE:hsa_other_tool>"
    NEWER_RUNTIME="$<TARGET_FILE:hsa_newer_runtime>"
    NOTED_CODE="${here}/noted.hsaco"
    EXTENSIONS="$<TARGET_FILE:hsa_extensions>")
endif()
if(GPROF_OPENCL)
  gprof_add_tests(hsa_and_opencl SOURCES both.c LIBRARIES gprof_test_gpu gprof_opencl_fixture)
endif()
