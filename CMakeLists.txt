cmake_minimum_required(VERSION 3.21)

file(STRINGS include/gprof/base.h version REGEX "^#define GPROF_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(gprof VERSION ${version} LANGUAGES C DESCRIPTION "An embeddable profiler for ML runtimes")

include(GNUInstallDirs)

set(static_wanted OFF)
if(DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS)
  set(static_wanted ON)
endif()

option(GPROF_OPENCL "Build the OpenCL backend" ON)
option(GPROF_HSA "Build the HSA backend" ON)
option(GPROF_CUDA "Build the CUDA backend, which needs no toolkit" ON)
option(GPROF_STATIC "Make gprof::gprof the static library" ${static_wanted})
option(GPROF_CLI "Build gprofctl" ${PROJECT_IS_TOP_LEVEL})
option(GPROF_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(GPROF_PYTHON_PACKAGE "Build the Python package, if Python's headers are there" ${GPROF_CLI})
option(GPROF_WERROR "Treat warnings as errors" OFF)

# Someone who only wants to install gprof need not have the test framework.
find_package(PkgConfig REQUIRED)
set(tests_possible OFF)
if(PROJECT_IS_TOP_LEVEL AND GPROF_CLI AND NOT DEFINED GPROF_TESTS)
  pkg_check_modules(CRITERION criterion)
  if(CRITERION_FOUND)
    set(tests_possible ON)
  endif()
endif()
option(GPROF_TESTS "Build the tests and benchmarks" ${tests_possible})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON) # so that a build folder can be copied to another machine

include(cmake/Targets.cmake)
# Older HSA headers know the byte order of x86 alone.
add_compile_definitions(LITTLEENDIAN_CPU)

add_subdirectory(src)
include(cmake/Install.cmake)
if(GPROF_PYTHON_PACKAGE AND GPROF_CLI)
  add_subdirectory(python)
endif()

if(GPROF_SAMPLES OR GPROF_TESTS)
  add_subdirectory(samples)
endif()
if(GPROF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Packages.cmake)
endif()
