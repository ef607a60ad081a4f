#include "core/base/lock.h"
#include "exits.h"

CORE_SUITE(in_handler);

static records *interrupt(const char *config, const char *scene, unsigned number)
{
    run("rm -f trace*");
    /* The leak checker would itself wait for the malloc() that was interrupted. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    const ran host = run(
        "GPROF_PROFILING=host GPROF_CONFIG_JSON='%s' " BOUNDED HOST("exits_in_handler") " %s %u",
        config, scene, number);
    cr_assert_eq(host.status, 7, "%s %u: status %d\n%s", scene, number, host.status, host.err);
    return read_trace(TRACE);
}

Test(in_handler, exit_ends_the_process_under_each_of_our_locks)
{
    for (unsigned lock = 0; lock < GPROF_LOCK_COUNT; lock++) {
        const records *all = interrupt("{}", "lock", lock);
        assert_count(count_records(all, GPROF_RECORD_MARK, "before"), 1);
        assert_count(count_records(all, GPROF_RECORD_MARK, "in an exit handler"), 1);
        cr_assert(end_of(all)->complete || lock == GPROF_LOCK_RECORDER, "lock %u", lock);
    }
}

Test(in_handler, a_step_that_is_stuck_on_anothers_lock_is_left_behind)
{
    cr_assert(end_of(interrupt("{\"window\": {\"paused\": true}}", "foreign", 0))->closed);
}

Test(in_handler, the_trace_is_complete_wherever_a_range_was_interrupted)
{
    for (unsigned us = 1000; us < 4000; us += 100) {
        cr_assert(end_of(interrupt("{}", "names", us))->complete);
    }
}

Test(in_handler, exit_ends_the_process_inside_malloc_and_inside_our_calls)
{
    for (unsigned us = 2000; us < 2003; us++) {
        assert_count(count_records(interrupt("{}", "malloc", us), GPROF_RECORD_MARK, "before"), 1);
        assert_count(count_records(interrupt("{}", "calls", us), GPROF_RECORD_MARK, "before"), 1);
    }
}

static void *cancel_inside(void *unused)
{
    pthread_cancel(pthread_self());
    /* Both open files, which is where a cancellation would strike. */
    gprof_configure_file("config.json");
    gprof_flush();
    pthread_testcancel();
    return unused;
}

Test(in_handler, a_cancelled_thread_leaves_nothing_held)
{
    write_file("config.json", "{\"profiling\": \"host\", \"output\": \"" TRACE "\"}");
    pthread_t thread;
    void *result = NULL;
    cr_assert_eq(pthread_create(&thread, NULL, cancel_inside, NULL), 0);
    pthread_join(thread, &result);
    cr_assert_eq(result, PTHREAD_CANCELED);
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST);
    make_ranges(1);
    cr_assert(end_of(finish())->complete);
}
