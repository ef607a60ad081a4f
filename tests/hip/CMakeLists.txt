# HIP and AMD's OpenCL are loaded as these run, so `./dev interop rocm` can run them on each stack.
if(NOT GPROF_HSA OR NOT GPROF_OPENCL OR NOT GPROF_CLI)
  return()
endif()

find_package(OpenCL REQUIRED)
find_program(CLANG clang HINTS /opt/rocm/llvm/bin REQUIRED)
set(GPROF_TEST_GPU gfx90a CACHE STRING "The AMD GPU that the tests' kernels are compiled for")
add_custom_command(OUTPUT printing.hsaco
  COMMAND ${CLANG} --target=amdgcn-amd-amdhsa -mcpu=${GPROF_TEST_GPU} -nogpulib -O0
    ${CMAKE_CURRENT_SOURCE_DIR}/hosts/printing.ll -o printing.hsaco
  DEPENDS hosts/printing.ll)

gprof_add_host(hip_scenes SOURCES hosts/scenes.c printing.hsaco LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(hip_scenes PRIVATE PRINTING="${CMAKE_CURRENT_BINARY_DIR}/printing.hsaco")
gprof_add_host(amd_opencl SOURCES hosts/opencl.c LIBRARIES OpenCL::OpenCL ${CMAKE_DL_LIBS})
gprof_add_host(amd_opencl_embedded SOURCES hosts/opencl.c
  LIBRARIES gprof OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(amd_opencl_embedded PRIVATE EMBEDS_GPROF)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
add_executable(test_hip ${sources})
gprof_target_defaults(test_hip)
target_link_libraries(test_hip PRIVATE gprof_test_support gprof)
target_include_directories(test_hip SYSTEM PRIVATE ${GPROF_HSA_INCLUDE_DIR})
add_dependencies(test_hip hip_scenes amd_opencl amd_opencl_embedded gprofctl gprof_test_gpu
  simulated_kfd)
foreach(target hip_scenes amd_opencl amd_opencl_embedded test_hip)
  target_compile_definitions(${target} PRIVATE
    $<TARGET_PROPERTY:gprof_test_gpu,INTERFACE_COMPILE_DEFINITIONS>)
endforeach()
