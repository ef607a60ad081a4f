gprof_add_tests(core SOURCES
  annotations.c config.c flight.c holders.c lifecycle.c pools.c reader.c recording.c
  refusals.c sinks.c switches.c)
gprof_add_tests(core_internals INTERNAL SOURCES allocations.c budget.c commands.c frames.c json.c
  skim.c wire.c)
gprof_add_tests(core_patience INTERNAL SOURCES patience.c)
target_link_options(test_core_patience PRIVATE
  LINKER:--wrap=gprof_now_ns,--wrap=gprof_await,--wrap=gprof_lock_by)
