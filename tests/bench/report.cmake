add_executable(bench_synthesize helpers/synthesize.c)
gprof_target_defaults(bench_synthesize)
set_target_properties(bench_synthesize PROPERTIES
  OUTPUT_NAME synthesize
  RUNTIME_OUTPUT_DIRECTORY ${bench_dir}/helpers)
target_link_libraries(bench_synthesize PRIVATE gprof)
add_dependencies(bench_report bench_synthesize)
