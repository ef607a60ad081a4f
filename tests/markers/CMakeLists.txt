# These tests need NVIDIA's headers and Python's bindings, which ./dev installs with pip. Without
# them they are skipped. Those that need Intel's library or AMD's are tests/interop/markers.sh.
set(GPROF_TEST_PYTHON "" CACHE FILEPATH "A Python that has the packages for the tests")
cmake_path(GET GPROF_TEST_PYTHON PARENT_PATH bin)
file(GLOB nvtx_include ${bin}/../lib/python*/site-packages/nvidia/nvtx/include)

if(NOT nvtx_include)
  gprof_add_tests(markers SOURCES absent.c)
  return()
endif()

add_library(gprof_nvtx_headers INTERFACE)
target_include_directories(gprof_nvtx_headers SYSTEM INTERFACE ${nvtx_include})
target_link_libraries(gprof_nvtx_headers INTERFACE ${CMAKE_DL_LIBS})

gprof_add_host(markers_plain SOURCES hosts/nvtx.c LIBRARIES gprof_nvtx_headers)
gprof_add_host(markers_shared SOURCES hosts/nvtx.c LIBRARIES gprof_nvtx_headers gprof)
gprof_add_host(markers_static SOURCES hosts/nvtx.c LIBRARIES gprof_nvtx_headers gprof_static)
target_compile_definitions(markers_shared PRIVATE EMBEDS)
target_compile_definitions(markers_static PRIVATE EMBEDS)

add_library(markers_other_tool MODULE hosts/other_tool.c)
gprof_target_defaults(markers_other_tool)
set_target_properties(markers_other_tool PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hosts)

gprof_add_tests(markers SOURCES nvtx_abi.c attach.c nesting.c python.c LIBRARIES gprof_nvtx_headers)
target_compile_definitions(test_markers PRIVATE PYTHON="${GPROF_TEST_PYTHON}")
add_dependencies(test_markers markers_plain markers_shared markers_static markers_other_tool)
