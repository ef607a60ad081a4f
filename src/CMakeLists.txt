pkg_check_modules(GPROF_NEEDS REQUIRED IMPORTED_TARGET GLOBAL libcjson libzstd)

gprof_sources(sources core switch subscribers reader sinks backends/custom)
add_library(gprof_objects OBJECT configure.c gprof.c holders.c modules.c ${sources})
gprof_target_defaults(gprof_objects)
target_compile_options(gprof_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(gprof_objects
  PUBLIC PkgConfig::GPROF_NEEDS Threads::Threads ${CMAKE_DL_LIBS} m)

# Both are always built: the small libraries load the shared one into programs that link neither.
add_library(gprof SHARED $<TARGET_OBJECTS:gprof_objects>)
add_library(gprof_static STATIC $<TARGET_OBJECTS:gprof_objects>)
foreach(library gprof gprof_static)
  set_target_properties(${library} PROPERTIES
    OUTPUT_NAME gprof
    LIBRARY_OUTPUT_DIRECTORY ${GPROF_LIB_DIR}
    ARCHIVE_OUTPUT_DIRECTORY ${GPROF_LIB_DIR})
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library}
    PRIVATE ${GPROF_NEEDS_LINK_LIBRARIES} -pthread ${CMAKE_DL_LIBS} m)
endforeach()

set(symbols ${PROJECT_SOURCE_DIR}/cmake/libgprof.map)
set_target_properties(gprof PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME shared LINK_DEPENDS ${symbols})
target_link_options(gprof PRIVATE -Wl,-z,nodelete -Wl,--version-script=${symbols})

# A host that only annotates must still hold the part by which `gprofctl run` finds its copy.
set_target_properties(gprof_static PROPERTIES EXPORT_NAME static)
target_link_options(gprof_static INTERFACE -Wl,-u,gprof_init)

add_library(gprof::shared ALIAS gprof)
add_library(gprof::static ALIAS gprof_static)
if(GPROF_STATIC)
  add_library(gprof::gprof ALIAS gprof_static)
else()
  add_library(gprof::gprof ALIAS gprof)
endif()

if(GPROF_CLI)
  pkg_check_modules(GPROF_CLI_NEEDS REQUIRED IMPORTED_TARGET GLOBAL libdw ncursesw libprotobuf-c)
  # The exports and analyses are a library, so that tests can feed them records.
  gprof_sources(sources offline export analysis)
  add_library(gprof_offline STATIC ${sources})
  gprof_target_defaults(gprof_offline)
  target_link_libraries(gprof_offline
    PUBLIC PkgConfig::GPROF_NEEDS PkgConfig::GPROF_CLI_NEEDS iberty m)
  include(export/formats.cmake)
  include(analysis/html.cmake)

  gprof_sources(sources cli)
  list(FILTER sources EXCLUDE REGEX "/src/cli/(opencl|hsa|cuda)/")
  add_executable(gprofctl ${sources})
  gprof_target_defaults(gprofctl)
  set_target_properties(gprofctl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPROF_BIN_DIR})
  target_link_libraries(gprofctl PRIVATE gprof_objects gprof_offline)
  add_dependencies(gprofctl gprof)

  file(RELATIVE_PATH shims ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gprof)
  set_source_files_properties(cli/routes.c
    PROPERTIES COMPILE_DEFINITIONS GPROF_SHIMS_FROM_BIN="${shims}")
endif()

include(markers/markers.cmake)
if(GPROF_OPENCL)
  include(backends/opencl/backend.cmake)
endif()
if(GPROF_CUDA)
  include(backends/cuda/backend.cmake)
endif()
if(GPROF_HSA)
  include(backends/hsa/backend.cmake)
endif()
