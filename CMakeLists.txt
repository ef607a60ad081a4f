cmake_minimum_required(VERSION 3.21)
project(gprof VERSION 0.1.0 LANGUAGES C DESCRIPTION "An embeddable profiler for ML runtimes")

include(GNUInstallDirs)

option(GPROF_OPENCL "Build the OpenCL backend" ON)
option(GPROF_HSA "Build the HSA backend" ON)
option(GPROF_CLI "Build gprofctl" ${PROJECT_IS_TOP_LEVEL})
option(GPROF_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPROF_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(GPROF_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

include(cmake/Targets.cmake)
add_subdirectory(src)

if(GPROF_SAMPLES OR GPROF_TESTS)
  add_subdirectory(samples)
endif()

if(GPROF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
