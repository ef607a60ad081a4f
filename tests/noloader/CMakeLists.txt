if(NOT GPROF_OPENCL OR NOT GPROF_CLI)
  return()
endif()

find_package(OpenCL REQUIRED)
include_directories(${PROJECT_SOURCE_DIR}/tests ${OpenCL_INCLUDE_DIRS})
add_compile_definitions(CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)

# The stand-in vendor, twice. The calls of the first to its own functions can be interposed. The
# second binds them itself, as a library must that is opened beside a loader, and has a
# symbol version of its own.
foreach(vendor numbered numbered_apart)
  add_library(gprof_test_${vendor} SHARED vendor/numbered.c vendor/recorder.c)
  gprof_target_defaults(gprof_test_${vendor})
  set_target_properties(gprof_test_${vendor} PROPERTIES
    OUTPUT_NAME OpenCL LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hosts/${vendor})
endforeach()
target_link_options(gprof_test_numbered_apart PRIVATE -Wl,-Bsymbolic
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/vendor/versions.map)

add_library(gprof_noloader_scenes OBJECT replays.c ../opencl/fixture.c)
gprof_target_defaults(gprof_noloader_scenes)
target_compile_options(gprof_noloader_scenes PRIVATE -g)

gprof_add_host(noloader_versioned SOURCES hosts/linked.c
  LIBRARIES gprof_noloader_scenes gprof_test_numbered_apart)
gprof_add_host(noloader_loader SOURCES hosts/linked.c
  LIBRARIES gprof_noloader_scenes OpenCL::OpenCL)
foreach(host linked rpath embeds)
  gprof_add_host(noloader_${host} SOURCES hosts/linked.c
    LIBRARIES gprof_noloader_scenes gprof_test_numbered)
endforeach()
set_target_properties(noloader_linked PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(noloader_rpath PRIVATE -Wl,--disable-new-dtags)
target_compile_definitions(noloader_embeds PRIVATE EMBEDS_GPROF)
target_link_libraries(noloader_embeds PRIVATE gprof)

gprof_add_tests(noloader SOURCES test_forwarder.c test_inside.c vendor/recorder.c
  LIBRARIES gprof_noloader_scenes OpenCL::OpenCL)
add_dependencies(test_noloader gprofctl
  noloader_loader noloader_versioned noloader_linked noloader_rpath noloader_embeds)
