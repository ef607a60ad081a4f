if(NOT GPROF_HSA)
  return()
endif()

find_library(HSA_RUNTIME hsa-runtime64 HINTS /opt/rocm/lib REQUIRED)
find_path(HSA_INCLUDE_DIR hsa/hsa.h HINTS /opt/rocm/include REQUIRED)
add_executable(hsa_copies copies.c)
target_include_directories(hsa_copies SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
target_compile_definitions(hsa_copies PRIVATE LITTLEENDIAN_CPU) # older headers know only x86
target_link_libraries(hsa_copies PRIVATE gprof::gprof ${HSA_RUNTIME})
