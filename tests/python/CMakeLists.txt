if(NOT TARGET gprof_python)
  return()
endif()

# A C host that Python loads: once with the shared library, and once with a copy of its own.
foreach(linkage shared static)
  add_library(python_host_${linkage} MODULE hosts/host.c)
  gprof_target_defaults(python_host_${linkage})
  target_link_libraries(python_host_${linkage} PRIVATE gprof::${linkage})
  target_link_options(python_host_${linkage} PRIVATE -Wl,--exclude-libs,ALL)
  set_target_properties(python_host_${linkage} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hosts)
endforeach()

add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)
gprof_test_defaults(python)
set_property(TEST python PROPERTY SKIP_RETURN_CODE 77)
set_property(TEST python APPEND PROPERTY ENVIRONMENT GPROF_BUILD=${PROJECT_BINARY_DIR})

configure_file(bench/run.sh ${PROJECT_BINARY_DIR}/bench/python COPYONLY)
configure_file(bench/costs.py ${PROJECT_BINARY_DIR}/bench/helpers/python_costs.py COPYONLY)
add_dependencies(benchmarks gprof_python)
