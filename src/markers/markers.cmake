gprof_sources(sources markers)
list(FILTER sources EXCLUDE REGEX "/markers/shim/")
target_sources(gprof_objects PRIVATE ${sources})

gprof_add_companion(gprof_markers markers/shim/tool.c
  markers/offer.c GPROF_MARKERS_TOOL_FILE)
