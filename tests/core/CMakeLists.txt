gprof_add_tests(core SOURCES
  annotations.c config.c flight.c holders.c lifecycle.c pools.c reader.c recording.c
  refusals.c sinks.c switches.c)
gprof_add_tests(core_internals INTERNAL SOURCES allocations.c budget.c commands.c json.c skim.c
  wire.c)
