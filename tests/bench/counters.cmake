if(TARGET gprofctl)
  add_dependencies(bench_counters gprofctl)
endif()
