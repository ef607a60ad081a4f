target_sources(fuzz_trace PRIVATE
  ${PROJECT_SOURCE_DIR}/src/cli/feed.c ${PROJECT_SOURCE_DIR}/src/cli/piped.c)
target_link_libraries(fuzz_trace PRIVATE gprof_offline gprof_static)
