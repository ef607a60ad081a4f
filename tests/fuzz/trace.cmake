target_sources(fuzz_trace PRIVATE ${PROJECT_SOURCE_DIR}/src/cli/feed.c)
target_link_libraries(fuzz_trace PRIVATE gprof_offline gprof_static)
