# A user's project, in C++ alone. It takes gprof from GPROF_URL, from GPROF_FOLDER or as installed.
cmake_minimum_required(VERSION 3.21)
project(host CXX)
enable_testing()

if(GPROF_URL)
  include(FetchContent)
  FetchContent_Declare(gprof GIT_REPOSITORY ${GPROF_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gprof)
elseif(GPROF_FOLDER)
  add_subdirectory(${GPROF_FOLDER} gprof EXCLUDE_FROM_ALL)
else()
  find_package(gprof 0.1 REQUIRED)
endif()

add_executable(host host.cpp)
target_compile_features(host PRIVATE cxx_std_17)
target_compile_options(host PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(host PRIVATE gprof::gprof)
