/* A program that links gprof, and neither starts it nor uses a driver. */
#include "run.h"

SCRATCH_SUITE(first_use);

#define UNSTARTED HOST("run_unstarted")
#define PLUGIN_FIRST "timeout -s KILL 60 " HOST("run_plugin_first") " "

Test(first_use, any_sort_of_annotation_starts_the_recording_and_is_in_it)
{
    const struct {
        const char *sort;
        gprof_record_kind kind;
    } cases[] = {{"range", GPROF_RECORD_RANGE}, {"named", GPROF_RECORD_RANGE},
                 {"step", GPROF_RECORD_STEP},   {"span", GPROF_RECORD_SPAN},
                 {"mark", GPROF_RECORD_MARK},   {"pool", GPROF_RECORD_ALLOC},
                 {"device", GPROF_RECORD_ALLOC}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        run_for(0, "rm -f t.gprof; " RUN "-o t.gprof " UNSTARTED " %s", cases[i].sort);
        cr_assert_eq(count_records(read_trace("t.gprof"), cases[i].kind, NULL), 1, "%s",
                     cases[i].sort);
    }
}

Test(first_use, the_first_tensor_that_the_host_hands_over_is_dumped)
{
    run_for(0, RUN "-o t.gprof --dump host " UNSTARTED " tensor");
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_DUMP, "first"), 1);
}

Test(first_use, threads_that_set_off_together_lose_no_range)
{
    run_for(0, RUN "-o shared.gprof " UNSTARTED " team");
    run_for(0, RUN "-o static.gprof " HOST("run_unstarted_static") " team");
    assert_count(count_records(read_trace("shared.gprof"), GPROF_RECORD_RANGE, "first"), 400);
    assert_count(count_records(read_trace("static.gprof"), GPROF_RECORD_RANGE, "first"), 400);
}

Test(first_use, the_first_annotation_may_come_on_a_small_stack)
{
    run_for(0, RUN "-o t.gprof " UNSTARTED " small");
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_RANGE, "first"), 100);
}

Test(first_use, a_window_of_steps_can_hold_the_first)
{
    run_for(0, RUN "-o t.gprof --steps 0 " UNSTARTED " step");
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_STEP, NULL), 1);
}

Test(first_use, a_plugins_own_copy_leaves_the_process_to_the_programs)
{
    run_for(0, RUN "-o t.gprof " PLUGIN_FIRST HOST("libannotating_plugin.so"));
    assert_count(ranges_in("t.gprof"), 1);
}

Test(first_use, a_constructor_may_wait_for_the_thread_that_annotates_first)
{
    run_for(0, PLUGIN_FIRST HOST("libthreading_plugin.so"));
    run_for(0, RUN "-o t.gprof " PLUGIN_FIRST HOST("libthreading_plugin.so"));
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_RANGE, "warm-up"), 1);
}

Test(first_use, nothing_starts_without_run_or_without_an_annotation)
{
    run_for(0, "GPROF_PROFILING=all " UNSTARTED " team");
    assert_contains(run_for(0, RUN UNSTARTED).err, "no trace was written");
    assert_count(count_files("*"), 0);
}
