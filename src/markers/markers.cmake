gprof_sources(sources markers)
list(FILTER sources EXCLUDE REGEX "/markers/shim/")
target_sources(gprof_objects PRIVATE ${sources})

# The library carries a copy of the small one, for hosts that have no installation beside them.
gprof_add_shim(gprof_markers markers/shim/tool.c)
target_link_options(gprof_markers PRIVATE -Wl,-soname,libgprof_markers.so -s)
add_dependencies(gprof_objects gprof_markers)
set(tool ${GPROF_LIB_DIR}/gprof/libgprof_markers.so)
set_source_files_properties(markers/offer.c PROPERTIES
  COMPILE_DEFINITIONS GPROF_MARKERS_TOOL_FILE="${tool}"
  OBJECT_DEPENDS ${tool})
