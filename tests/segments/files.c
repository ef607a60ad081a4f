/* The segments' names and sizes, their removal, and a kill in the middle of a rotation. */
#include "segments.h"

#include <signal.h>
#include <time.h>

CORE_SUITE(files);

static uint64_t bytes_in(const char *pattern, uint64_t *largest)
{
    glob_t found = {0};
    uint64_t bytes = 0;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat file;
        cr_assert_eq(stat(found.gl_pathv[i], &file), 0);
        bytes += (uint64_t)file.st_size;
        *largest = (uint64_t)file.st_size > *largest ? (uint64_t)file.st_size : *largest;
    }
    globfree(&found);
    return bytes;
}

Test(files, a_burst_is_spread_over_segments_of_the_chosen_size)
{
    start_with(GPROF_PROFILING_HOST,
               "{\"recording\": {\"segment_bytes\": 50000, \"wait_ms\": 60000}}");
    make_ranges(300000);
    assert_ok(gprof_shutdown());
    uint64_t largest = 0;
    cr_assert_gt(bytes_in("trace*.gprof", &largest), 50000);
    cr_assert_leq(largest, 50000 + 2 * 16384);
    assert_count(count_files("*"), count_files("trace*.gprof"));
    assert_count(number_at(report_of("*.gprof"), "ops.0.count"), 300000);
}

Test(files, only_this_process_s_own_oldest_segments_are_removed)
{
    write_file("trace.000003.gprof", "another's");
    start_with(GPROF_PROFILING_HOST,
               "{\"recording\": {\"keep_bytes\": 200000, \"wait_ms\": 60000}}");
    while (access("trace.000002.gprof", F_OK) != 0) {
        make_ranges(1000);
        assert_ok(gprof_flush());
    }
    cr_assert_eq(rename(TRACE, "saved"), 0);
    write_file(TRACE, "the user's");
    for (size_t i = 0; i < 100 || access("trace.000002.gprof", F_OK) == 0; i++) {
        make_ranges(5000);
        assert_ok(gprof_flush());
    }
    assert_ok(gprof_shutdown());
    uint64_t largest = 0;
    const uint64_t kept = bytes_in("trace.0*.gprof", &largest) - strlen("another's");
    cr_assert(kept <= 200000 && kept > 100000, "%zu bytes", (size_t)kept);
    cr_assert_str_eq(read_file(TRACE, NULL), "the user's");
    cr_assert_str_eq(read_file("trace.000003.gprof", NULL), "another's");
    cr_assert(end_of(read_trace("saved"))->complete);
}

Test(files, a_segment_that_cannot_be_made_loses_nothing)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"segment_bytes\": 1}}");
    cr_assert_eq(mkdir("trace.000002.gprof", 0700), 0);
    make_ranges(10000);
    assert_ok(gprof_flush());
    make_ranges(10);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 10010);
    cr_assert(end_of(all)->complete);
}

Test(files, a_path_can_hold_the_time_in_utc)
{
    setenv("TZ", "XYZ-9", 1);
    const time_t before = time(NULL);
    assert_ok(gprof_configure_json("{\"output\": \"at-%t.gprof\", \"profiling\": \"host\"}"));
    make_ranges(1);
    assert_ok(gprof_shutdown());
    size_t found = 0;
    for (time_t second = before; second <= time(NULL) + 1; second++) {
        char name[64];
        strftime(name, sizeof name, "at-%Y%m%dT%H%M%SZ.gprof", gmtime(&second));
        found += count_files(name);
    }
    assert_count(found, 1);
}

Test(files, set_rotates_a_running_process)
{
    const ran server = run_for(0, "%s" SERVER " 100 rotate '" GPROFCTL " set $PPID --rotate'",
                               recording_to("t.gprof", ""));
    assert_contains(server.out, "profiling");
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_STEP, NULL), 51);
    assert_count(count_records(read_trace("t.000002.gprof"), GPROF_RECORD_STEP, NULL), 49);
    assert_count(count_files("t.*"), 2);

    assert_ok(gprof_configure_json("{\"output\": null, \"control\": true}"));
    assert_contains(run_for(1, GPROFCTL " set %d --rotate", getpid()).err, "no trace file");
}

/* The first two deaths are around the new segment's naming, the next two around that of the rings,
 * and the last comes afterwards. */
Test(files, a_kill_at_any_step_of_a_rotation_loses_and_doubles_nothing)
{
    for (int call = 1; call <= 5; call++) {
        run_for(128 + SIGKILL, "rm -rf moved t.*; %s" SERVER " 300 kill %d",
                recording_to("t.gprof", ""), call);
        assert_count(count_files("moved/t.gprof"), call > 1);
        const cJSON *report = report_of("$(find . -name '*.gprof')");
        assert_count(cJSON_GetArraySize(json_at(report, "traces")), 1);
        assert_count(number_at(report, "totals.launches"), 300);
        assert_count(number_at(report, "step_summary.count"), 300);
        assert_count(cJSON_GetArraySize(json_at(report, "quality.doubts")), 1);
        cr_assert_str_eq(json_at(report, "quality.doubts.0.code")->valuestring, "not_closed");
        if (call > 1) {
            const records *alone = read_trace("moved/t.gprof");
            assert_count(count_records(alone, GPROF_RECORD_STEP, NULL), 0);
            assert_count(count_records(alone, GPROF_RECORD_MARK, "after"), call == 5);
            assert_count(count_records(alone, GPROF_RECORD_NOTE, "cut_short"), 0);
        }
    }
}

Test(files, the_rings_follow_the_trace_to_another_disk)
{
    char away[] = "/dev/shm/gprof-test-XXXXXX";
    cr_assert(mkdtemp(away));
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"flush_ms\": 3600000}}");
    make_ranges(3);
    move_to(text_of("%s/t.gprof", away));
    make_ranges(4);
    const size_t rings_there = count_files(text_of("%s/t.gprof.rings", away));
    const size_t rings_here = count_files("*.rings");
    assert_ok(gprof_shutdown());
    const cJSON *report = report_of(text_of(TRACE " %s/t.gprof", away));
    run("rm -r %s", away);
    cr_assert(rings_there == 1 && rings_here == 0);
    assert_count(number_at(report, "ops.0.count"), 7);
}
