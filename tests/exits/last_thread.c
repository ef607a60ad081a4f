#include "core/base/common.h"
#include "exits.h"

CORE_SUITE(last_thread);

#define LAST_THREAD HOST("exits_last_thread")

static void assert_whole(const char *path)
{
    const records *all = read_trace(path);
    assert_count(count_records(all, GPROF_RECORD_RANGE, "last leg"), 1);
    cr_assert(end_of(all)->complete);
    assert_count(count_files("*.rings"), 0);
}

Test(last_thread, the_process_ends_with_the_hosts_last_thread_whichever_of_ours_run)
{
    const char *const configs[] = {
        "{\"profiling\": \"host\"}",
        "{\"profiling\": \"host\", \"control\": true, \"window\": {\"duration_ms\": 900000}}",
        ("{\"profiling\": \"all\", \"dump\": \"lite_exception\", \"dumps\": {\"hang_ms\": 900000},"
         " \"counters\": {\"server\": \"nobody.socket\"}}"),
    };
    for (size_t i = 0; i < 2 * GPROF_COUNT(configs); i++) {
        const ran host = run("GPROF_CONFIG_JSON='%s' " BOUNDED LAST_THREAD " %s", configs[i / 2],
                             i % 2 ? "alone" : "relay");
        assert_count(host.status, 0);
        cr_assert_str_eq(host.out, "exit handler, 0\n");
        assert_whole(TRACE);
        unlink(TRACE);
    }
}

Test(last_thread, sinks_get_everything_before_the_exit_handlers_that_are_older)
{
    const ran host = run("GPROF_PROFILING=host " BOUNDED LAST_THREAD " sinks");
    assert_count(host.status, 0);
    cr_assert_str_eq(host.out, "exit handler, 1\n");
    assert_contains(read_file("records.jsonl", NULL), "last leg");
}

Test(last_thread, it_ends_under_run_with_nothing_on)
{
    const ran host = run(BOUNDED GPROFCTL " run -q --profiling none -- " LAST_THREAD " relay");
    assert_count(host.status, 0);
    cr_assert_str_eq(host.out, "exit handler, 0\n");
}

Test(last_thread, a_forked_child_ends_likewise)
{
    assert_count(run("GPROF_PROFILING=host " BOUNDED LAST_THREAD " forked").status, 0);
    assert_whole(run("printf %%s trace-*").out);
}

Test(last_thread, a_signal_ends_an_exit_handler)
{
    assert_count(run("GPROF_PROFILING=host " BOUNDED LAST_THREAD " terminated").status, 143);
}

Test(last_thread, no_thread_of_ours_wakes_while_all_is_off)
{
    const ran host =
        run("GPROF_CONFIG_JSON='{\"profiling\": \"host\", \"control\": true}' " BOUNDED LAST_THREAD
            " quiet");
    assert_count(host.status, 0);
    assert_contains(host.out, "quiet");
}

Test(last_thread, a_main_thread_that_never_met_gprof_is_waited_for)
{
    const ran host = run("GPROF_PROFILING=host " BOUNDED HOST(
        "exits_loaded_late") " " GPROF_BUILD_DIR "/lib/libgprof.so");
    assert_count(host.status, 0);
    cr_assert_str_eq(host.out, "main lived on\n");
    cr_assert(end_of(read_trace(TRACE))->complete);
}
