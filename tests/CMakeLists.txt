pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

gprof_sources(sources support)
add_library(gprof_test_support STATIC ${sources})
gprof_target_defaults(gprof_test_support)
target_include_directories(gprof_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(gprof_test_support PUBLIC
  GPROF_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GPROF_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(gprof_test_support PUBLIC PkgConfig::CRITERION PkgConfig::GPROF_NEEDS)

add_library(gprof_quiet_fork OBJECT sanitized/quiet_fork.c)
gprof_target_defaults(gprof_quiet_fork)

# Tests count on PoCL, whatever other drivers the machine has.
function(gprof_test_defaults name)
  set(here ${PROJECT_SOURCE_DIR}/tests/support)
  # The sanitizers of GCC 12 take a dlopened library's thread-local block to have a header whenever
  # it starts 16 bytes into a page, and crash on the bounds that they read there
  # (google/sanitizers#1322). The blocks come from malloc, so they are checked without that hook.
  set(no_tls_hook intercept_tls_get_addr=0)
  set(environment
    OCL_ICD_VENDORS=pocl.icd
    LSAN_OPTIONS=${no_tls_hook}:print_suppressions=0:suppressions=${here}/leaks.txt
    TSAN_OPTIONS=${no_tls_hook}:suppressions=${here}/races.txt)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
endfunction()

# gprof_add_tests(name [INTERNAL] SOURCES … [LIBRARIES …]): one Criterion program, test_<name>. It
# links the shared library as a host does or, with INTERNAL, the static one, to reach its insides.
function(gprof_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg INTERNAL "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  gprof_target_defaults(test_${name})
  target_link_libraries(test_${name} PRIVATE gprof_test_support gprof_quiet_fork ${arg_LIBRARIES}
    Threads::Threads m $<IF:$<BOOL:${arg_INTERNAL}>,gprof_static,gprof>)
  add_test(NAME ${name}
    COMMAND test_${name} --jobs 2 --tap=${PROJECT_BINARY_DIR}/tests/${name}.tap)
  gprof_test_defaults(${name})
endfunction()

# gprof_add_host(name SOURCES … [LIBRARIES …]): a program that tests run, hosts/<name> in the build.
function(gprof_add_host name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  gprof_target_defaults(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} Threads::Threads m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hosts)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
