if(NOT GPROF_OPENCL)
  return()
endif()

# The kernels' source, as the bytes of a C array.
file(READ kernels.cl hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
file(CONFIGURE OUTPUT kernels.inc CONTENT "${bytes}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.cl)

add_executable(train train.c data.c ops.c runtime.c)
target_include_directories(train PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(train PRIVATE gprof::gprof OpenCL::OpenCL m)
