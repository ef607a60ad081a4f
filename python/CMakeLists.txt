# The Python package. In the build folder, python/gprof/ is made of links, and PYTHONPATH can name
# python/. The component `python` is the same package for a wheel, with copies in place of links.

if(SKBUILD)
  set(python_is_needed REQUIRED)
elseif(CMAKE_CROSSCOMPILING)
  return() # the Python that would be found is the builder's
endif()
find_package(Python 3.11 ${python_is_needed} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/gprof)
gprof_sources(sources native)
add_library(gprof_python MODULE ${sources}
  ${PROJECT_SOURCE_DIR}/src/core/base/instance.c ${PROJECT_SOURCE_DIR}/src/core/base/relocations.c)
gprof_target_defaults(gprof_python)
target_compile_definitions(gprof_python PRIVATE Py_LIMITED_API=0x030b0000)
target_link_libraries(gprof_python PRIVATE Python::Module ${CMAKE_DL_LIBS})
set_target_properties(gprof_python PROPERTIES
  OUTPUT_NAME _core
  PREFIX ""
  SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package})
# PyTorch's allocator throws through the functions that watch it.
target_compile_options(gprof_python PRIVATE -fexceptions)
add_dependencies(gprof_python gprof gprofctl)

file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS gprof/*)
list(FILTER entries EXCLUDE REGEX __pycache__)
foreach(entry ${entries} ${GPROF_BIN_DIR} ${GPROF_LIB_DIR})
  cmake_path(GET entry FILENAME name)
  file(RELATIVE_PATH target ${package} ${entry})
  file(CREATE_LINK ${target} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS gprof_python DESTINATION gprof COMPONENT python)
  install(TARGETS gprofctl DESTINATION gprof/bin COMPONENT python)
  # A wheel holds no links, so the library is there once, under the name that loaders ask for.
  install(PROGRAMS $<TARGET_FILE:gprof>
    DESTINATION gprof/lib RENAME $<TARGET_SONAME_FILE_NAME:gprof> COMPONENT python)
  install(DIRECTORY ${GPROF_LIB_DIR}/gprof
    DESTINATION gprof/lib USE_SOURCE_PERMISSIONS COMPONENT python)
endif()
