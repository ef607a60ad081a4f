# What every target of ours shares. The build tree is laid out as an installation is: bin/, lib/
# and, for the small libraries, lib/gprof/.

find_package(Threads REQUIRED)

set(GPROF_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(GPROF_LIB_DIR ${PROJECT_BINARY_DIR}/lib)

function(gprof_target_defaults target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=300)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  # A host project with no build type still gets a fast profiler.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow $<$<BOOL:${GPROF_WERROR}>:-Werror> $<$<CONFIG:>:-O2>)
endfunction()

# Every C file under these folders of the current one, so that a new file needs no line here.
function(gprof_sources variable)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# A small library that a loader or ROCr loads. It lies in the folder gprof/ beside libgprof.
function(gprof_add_shim target)
  add_library(${target} MODULE ${ARGN} ${PROJECT_SOURCE_DIR}/src/core/base/instance.c)
  gprof_target_defaults(${target})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPROF_LIB_DIR}/gprof)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE -Wl,-z,nodelete)
  add_dependencies(gprof ${target})
  add_dependencies(gprof_static ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gprof)
endfunction()

# A small library of which libgprof carries a copy, for hosts that have no installation beside them.
# The source file `carrier` finds its path in `macro`.
function(gprof_add_companion target source carrier macro)
  gprof_add_shim(${target} ${source})
  target_link_options(${target} PRIVATE -Wl,-soname,lib${target}.so -s)
  add_dependencies(gprof_objects ${target})
  set(file ${GPROF_LIB_DIR}/gprof/lib${target}.so)
  set_source_files_properties(${carrier} PROPERTIES
    COMPILE_DEFINITIONS ${macro}="${file}"
    OBJECT_DEPENDS ${file})
endfunction()
