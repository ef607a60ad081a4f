#include "core.h"

#include <signal.h>
#include <sys/resource.h>

CORE_SUITE(recording);

static void *make_many_ranges(void *unused)
{
    (void)unused;
    make_ranges(50000);
    return NULL;
}

Test(recording, threads_that_wait_for_tiny_rings_lose_nothing)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"buffer_kib\": 128, \"wait_ms\": 60000}}");
    in_threads(4, make_many_ranges, NULL);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 200000);
    cr_assert(end_of(all)->complete);
}

static pthread_barrier_t all_have_recorded;

static void *record_and_linger(void *unused)
{
    (void)unused;
    make_ranges(100);
    pthread_barrier_wait(&all_have_recorded);
    return NULL;
}

Test(recording, more_threads_than_pages_take_turns_and_lose_nothing)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"buffer_kib\": 64, \"wait_ms\": 60000}}");
    pthread_barrier_init(&all_have_recorded, NULL, 10);
    in_threads(10, record_and_linger, NULL);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 1000);
    assert_count(end_of(all)->lost, 0);
    cr_assert(end_of(all)->complete);
}

Test(recording, dropping_at_once_counts_what_it_drops)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"buffer_kib\": 64, \"wait_ms\": 0}}");
    in_threads(3, make_many_ranges, NULL);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL) + end_of(all)->lost, 150000);
}

Test(recording, a_file_size_limit_loses_records_but_not_the_host)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, limit.rlim_max});
    make_ranges(100);
    assert_ok(gprof_flush());
    make_ranges(400000);
    cr_assert_eq(gprof_flush(), GPROF_ERROR_IO);
    assert_contains(gprof_last_error(), "File too large");
    setrlimit(RLIMIT_FSIZE, &limit);
    gprof_mark("after", NULL);
    cr_assert_eq(gprof_shutdown(), GPROF_ERROR_IO);

    const records *all = read_trace(TRACE);
    cr_assert_gt(end_of(all)->lost, 0);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL) + end_of(all)->lost, 400100);
    assert_count(count_records(all, GPROF_RECORD_MARK, "after"), 1);
    cr_assert_str_eq(find_record(all, GPROF_RECORD_LOSS, NULL, 0)->name, "write_failed");
}

static void record_and_die(void)
{
    const gprof_options options = {
        .size = sizeof options, .output = TRACE, .profiling = GPROF_PROFILING_HOST};
    gprof_init(&options);
    make_ranges(30000);
    gprof_flush();
    make_ranges(12345);
    gprof_range_begin("named after the last flush");
    raise(SIGKILL);
}

Test(recording, every_committed_record_survives_a_kill_even_if_the_files_are_renamed)
{
    assert_count(run_forked(record_and_die), 128 + SIGKILL);
    cr_assert_eq(rename(TRACE, "moved.gprof"), 0);
    const records *all = read_trace("moved.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 42345);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "named after the last flush", 0)->flags,
                 GPROF_FLAG_UNFINISHED);
    find_record(all, GPROF_RECORD_NOTE, "not_closed", 0);
    cr_assert_not(end_of(all)->closed);
    cr_assert_not(end_of(all)->complete);

    cr_assert_eq(unlink(TRACE ".rings"), 0);
    all = read_trace("moved.gprof");
    cr_assert_geq(count_records(all, GPROF_RECORD_RANGE, "work"), 30000);
    find_record(all, GPROF_RECORD_NOTE, "cut_short", 0);
}

Test(recording, a_descriptor_that_the_host_reuses_is_left_alone)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"flush_ms\": 3600000}}");
    const char *found = run("ls -l /proc/%d/fd | awk '/gprof$/ {print $9}'", getpid()).out;
    FILE *own = fopen("own", "we");
    cr_assert_gt(dup2(fileno(own), (int)strtol(found, NULL, 10)), 2);
    make_ranges(10);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 10);
    fclose(own);
    cr_assert_str_empty(read_file("own", NULL));
}

static const char *context_switches_of_our_threads(void)
{
    return run("cd /proc/%d/task; grep -l '^Name:.gprof-' */status | xargs grep ^voluntary_ctxt",
               getpid())
        .out;
}

Test(recording, no_thread_wakes_once_all_is_off_until_a_late_record_comes)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"flush_ms\": 1}}");
    const records *live = collect(NULL);
    const gprof_range late = gprof_range_begin("late");
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_ALL));

    bool is_asleep = false;
    for (int tries = 0; tries < 100 && !is_asleep; tries++) {
        const char *before = context_switches_of_our_threads();
        assert_contains(before, "voluntary");
        usleep(200000);
        is_asleep = strcmp(before, context_switches_of_our_threads()) == 0;
    }
    cr_assert(is_asleep);

    const char *asleep = context_switches_of_our_threads();
    gprof_range_end(late);
    assert_eventually(strcmp(asleep, context_switches_of_our_threads()) != 0);
    assert_ok(gprof_shutdown());
    assert_count(count_records(live, GPROF_RECORD_RANGE, "late"), 1);
}
