gprof_add_host(faults_fill SOURCES hosts/fill.c LIBRARIES gprof)
gprof_add_host(faults_churn SOURCES hosts/churn.c LIBRARIES gprof)
gprof_add_host(faults_static SOURCES hosts/fill.c LIBRARIES gprof_static)
gprof_add_host(faults_plugins SOURCES hosts/plugins.c LIBRARIES ${CMAKE_DL_LIBS})

# Two plugins with a static copy each, and two that share the library.
foreach(linkage static shared)
  foreach(name a b)
    set(plugin faults_${linkage}_${name})
    add_library(${plugin} MODULE hosts/plugin.c)
    gprof_target_defaults(${plugin})
    set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hosts)
    target_link_libraries(${plugin} PRIVATE gprof::${linkage})
  endforeach()
endforeach()

# The linker sends our own calls of the C library, and no driver's, to hosts/failing.c.
file(STRINGS hosts/failing.c rows REGEX "^FAILING\\(")
list(TRANSFORM rows REPLACE "^FAILING\\([^,]*, ([A-Za-z0-9_]+),.*" "-Wl,--wrap=\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hosts/failing.c)
gprof_add_host(faults_injected SOURCES hosts/injected.c hosts/failing.c
  LIBRARIES gprof_static PkgConfig::GPROF_NEEDS)
target_link_options(faults_injected PRIVATE ${rows})
# Newer linkers apply the wrapping to shared libraries too, and then refuse a hidden wrapper.
set_target_properties(faults_injected PROPERTIES C_VISIBILITY_PRESET default)

if(GPROF_OPENCL)
  foreach(host faults_injected faults_churn)
    target_link_libraries(${host} PRIVATE gprof_opencl_fixture)
    target_compile_definitions(${host} PRIVATE WITH_OPENCL)
  endforeach()
endif()
if(GPROF_HSA)
  target_link_libraries(faults_injected PRIVATE gprof_test_gpu)
  target_compile_definitions(faults_injected PRIVATE WITH_HSA)
endif()

gprof_add_tests(faults SOURCES kills.c disk.c injected.c guests.c)

# Apart from Criterion, so that a build for ThreadSanitizer needs only this program.
add_test(NAME churn COMMAND faults_churn)
gprof_test_defaults(churn)
