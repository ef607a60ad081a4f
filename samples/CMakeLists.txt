# Builds alone, against an installed gprof:
#   cmake -S samples -B build-samples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-samples
cmake_minimum_required(VERSION 3.21)
project(gprof_samples C)

if(NOT TARGET gprof::gprof)
  find_package(gprof REQUIRED)
  set(GPROF_OPENCL ${gprof_OPENCL})
  set(GPROF_HSA ${gprof_HSA})
endif()
if(GPROF_OPENCL)
  find_package(OpenCL REQUIRED)
  add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${GPROF_WERROR}>:-Werror>)

file(GLOB samples CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(sample ${samples})
  cmake_path(GET sample PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${folder} ${name}.dir)
endforeach()
