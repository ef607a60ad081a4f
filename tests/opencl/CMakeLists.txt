if(NOT GPROF_OPENCL)
  return()
endif()

find_package(OpenCL REQUIRED)

add_library(gprof_opencl_fixture STATIC fixture.c)
gprof_target_defaults(gprof_opencl_fixture)
target_include_directories(gprof_opencl_fixture PUBLIC ${PROJECT_SOURCE_DIR}/tests)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  target_compile_definitions(gprof_opencl_fixture PUBLIC CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()
target_link_libraries(gprof_opencl_fixture PUBLIC OpenCL::OpenCL)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
gprof_add_tests(opencl SOURCES ${sources} LIBRARIES gprof_opencl_fixture)

file(GLOB sources CONFIGURE_DEPENDS inside/test_*.c)
gprof_add_tests(opencl_inside INTERNAL SOURCES ${sources} LIBRARIES gprof_opencl_fixture)

gprof_add_host(opencl_work SOURCES hosts/work.c LIBRARIES gprof_opencl_fixture)
gprof_add_host(opencl_abilities SOURCES hosts/abilities.c LIBRARIES gprof_opencl_fixture ${CMAKE_DL_LIBS})
gprof_add_host(opencl_platforms SOURCES hosts/platforms.c LIBRARIES gprof_opencl_fixture)
gprof_add_host(opencl_exit_order SOURCES hosts/exit_order.c LIBRARIES OpenCL::OpenCL gprof)
gprof_add_host(opencl_queries SOURCES hosts/queries.c LIBRARIES gprof_opencl_fixture)
gprof_add_host(opencl_late_free SOURCES hosts/late_free.c LIBRARIES gprof_opencl_fixture gprof)
gprof_add_host(opencl_static SOURCES hosts/static.c
  LIBRARIES gprof_opencl_fixture gprof_objects)

gprof_add_host(opencl_shared_queue SOURCES hosts/shared_queue.c
  LIBRARIES gprof_opencl_fixture gprof)
add_test(NAME shared_queue COMMAND opencl_shared_queue)
gprof_test_defaults(shared_queue)

add_library(one_process_driver MODULE hosts/one_process_driver.c)
gprof_target_defaults(one_process_driver)
target_include_directories(one_process_driver SYSTEM PRIVATE ${GPROF_OPENCL_INCLUDE_DIR})
target_link_libraries(one_process_driver PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(one_process_driver PROPERTIES
  OUTPUT_NAME nvidia-opencl
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hosts)
add_dependencies(test_opencl one_process_driver)
