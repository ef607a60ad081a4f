# Each script takes gprof as a user would, in a scratch folder outside the checkout.
foreach(name symbols surface installed subdirectory fetched no_backend packages)
  add_test(NAME packaging_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
  set_tests_properties(packaging_${name} PROPERTIES
    LABELS packaging
    TIMEOUT 900
    SKIP_RETURN_CODE 77
    ENVIRONMENT GPROF_BUILD=${PROJECT_BINARY_DIR})
endforeach()
