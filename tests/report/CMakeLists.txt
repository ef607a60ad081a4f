if(NOT GPROF_CLI)
  return()
endif()

gprof_add_tests(analysis INTERNAL SOURCES
  model.c advice.c limits.c numbers.c own_cost.c start_up.c turns.c
  LIBRARIES gprof_offline)

gprof_add_tests(report_threads SOURCES threads.c)

gprof_add_host(report_failing SOURCES hosts/failing.c LIBRARIES gprof)
add_library(report_early SHARED hosts/early.c)
gprof_target_defaults(report_early)
target_link_libraries(report_early PRIVATE gprof)
gprof_add_host(report_failing_early SOURCES hosts/failing.c LIBRARIES report_early gprof)
target_link_options(report_failing_early PRIVATE LINKER:--no-as-needed)
gprof_add_tests(report_exit_status SOURCES exit_status.c)

if(GPROF_OPENCL)
  gprof_add_host(report_flaws SOURCES hosts/flaws.c LIBRARIES gprof gprof_opencl_fixture)
  gprof_add_tests(report SOURCES verbs.c)
endif()
