#include "core.h"

CORE_SUITE(lifecycle);

Test(lifecycle, shutdown_is_counted_against_init_and_later_calls_are_harmless)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    assert_ok(gprof_init(NULL));
    assert_ok(gprof_shutdown());
    make_ranges(2);
    const gprof_range open = gprof_range_begin("open at the end");
    assert_ok(gprof_shutdown());

    gprof_range_end(open);
    make_ranges(5);
    assert_ok(gprof_flush());
    assert_ok(gprof_shutdown());
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_ALL));
    assert_count(gprof_profiling_flags(), 0);
    const records *all = read_trace(TRACE);
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 2);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "open at the end", 0)->flags,
                 GPROF_FLAG_UNFINISHED);
    assert_count(count_files("*"), 1);
}

Test(lifecycle, options_of_other_versions_work_unless_they_set_what_we_lack)
{
    struct {
        gprof_options known;
        uint64_t later;
    } newer = {.known.size = sizeof newer, .later = 1};
    cr_assert_eq(gprof_init(&newer.known), GPROF_ERROR_ARGUMENT);
    newer.later = 0;
    assert_ok(gprof_init(&newer.known));
    assert_ok(gprof_shutdown());

    const gprof_options older = {.size = offsetof(gprof_options, profiling), .profiling = 0xdead};
    assert_ok(gprof_init(&older));
    assert_count(gprof_profiling_flags(), 0);
}

Test(lifecycle, a_process_that_records_nothing_leaves_no_file)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    assert_ok(gprof_shutdown());
    assert_count(count_files("*"), 0);
}

static void record_in_exit_handler(void)
{
    make_ranges(10);
}

static void exit_without_shutdown(void)
{
    atexit(record_in_exit_handler);
    start_with(GPROF_PROFILING_HOST, NULL);
    gprof_add_file_sink(GPROF_FILE_JSONL, "records.jsonl", NULL);
    make_ranges(1);
    exit(7);
}

Test(lifecycle, exit_completes_the_trace_after_the_hosts_own_handlers)
{
    assert_count(run_forked(exit_without_shutdown), 7);
    const records *all = read_trace(TRACE);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 11);
    cr_assert(end_of(all)->complete);
    cr_assert_str_eq(run("grep -c '\"kind\":\"range\"' records.jsonl").out, "11\n");
}

static void do_nothing(void)
{
}

static void make_three_ranges(void)
{
    make_ranges(3);
}

Test(lifecycle, a_forked_child_has_a_file_only_if_it_records)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    assert_ok(gprof_add_file_sink(GPROF_FILE_JSONL, "records.jsonl", NULL));
    make_ranges(1);
    assert_count(run_forked(do_nothing), 0);
    assert_count(count_files("trace-*"), 0);
    assert_count(run_forked(make_three_ranges), 0);
    make_ranges(1);

    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 2);
    cr_assert_str_eq(run("grep -c '\"kind\":\"range\"' records.jsonl").out, "2\n");
    assert_count(count_files("trace-*"), 1);
    const records *child = read_trace(run("printf %%s trace-*").out);
    assert_count(count_records(child, GPROF_RECORD_RANGE, NULL), 3);
    cr_assert_neq(child->items[0].pid, (uint32_t)getpid());
    cr_assert(end_of(child)->complete);
}

Test(lifecycle, many_cycles_leave_no_thread_descriptor_or_file_behind)
{
    size_t descriptors = 0;
    size_t threads = 0;
    for (int cycle = 0; cycle < 100; cycle++) {
        start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"buffer_kib\": 64}}");
        collect(NULL);
        make_ranges(1);
        assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 1);
        cr_assert_eq(unlink(TRACE), 0);
        if (cycle == 0) {
            descriptors = count_files("/proc/self/fd/*");
            threads = count_files("/proc/self/task/*");
        }
    }
    assert_count(count_files("/proc/self/fd/*"), descriptors);
    assert_eventually(count_files("/proc/self/task/*") <= threads);
    assert_count(count_files("*"), 0);
}

static void keep_warning(gprof_log_level level, const char *message, void *user)
{
    /* A call back into gprof would hang if a lock were held. */
    if (level == GPROF_LOG_WARNING && gprof_disable_dump(GPROF_DUMP_ALL) == GPROF_OK) {
        *(char **)user = text_of("%s", message);
    }
}

Test(lifecycle, the_log_callback_gets_notes_under_no_lock)
{
    static char *warning;
    gprof_set_log_callback(keep_warning, &warning);
    start_with(0, NULL);
    gprof_pool_reset(gprof_pool_create("missed"));
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_MEMORY));
    cr_assert_not_null(warning);
    assert_contains(warning, "partial");
}
