/* Segments that are given together, to each verb that reads traces. */
#include "segments.h"

#define STEPS 6000
#define SMALL ", \"segment_bytes\": 30000"

CORE_SUITE(runs);

static void serve(const char *output)
{
    run_for(0, "%s" SERVER " %d", recording_to(output, SMALL), STEPS);
}

static void assert_whole(const cJSON *report)
{
    assert_count(cJSON_GetArraySize(json_at(report, "traces")), 1);
    assert_count(number_at(report, "totals.launches"), STEPS);
    assert_count(number_at(report, "kernels.0.timed"), STEPS);
    assert_count(number_at(report, "step_summary.count"), STEPS);
    assert_count(number_at(report, "spans.0.count"), STEPS);
    assert_count(number_at(report, "memory.pools.0.allocations"), STEPS + 1);
    assert_count(number_at(report, "memory.leak_count"), 0);
    assert_count(cJSON_GetArraySize(json_at(report, "quality.doubts")), 0);
    cr_assert(cJSON_IsTrue(json_at(report, "quality.complete")));
}

Test(runs, segments_in_any_order_are_one_run)
{
    serve("t.gprof");
    cr_assert_geq(count_files("t.*.gprof"), 4);
    assert_whole(report_of("$(ls -r *.gprof)"));
    run_for(0, "cp t.000002.gprof copy.gprof");
    assert_whole(report_of("*.gprof t.gprof"));
    const ran exported = run_for(
        0, GPROFCTL " export -f jsonl --kinds range t.*gprof | grep -c '\"name\":\"serve\"'");
    cr_assert_str_eq(exported.out, "1\n");
    cr_assert_str_empty(exported.err);
}

Test(runs, each_segment_alone_has_its_share_and_no_leak)
{
    serve("t.gprof");
    glob_t found = {0};
    cr_assert_eq(glob("*.gprof", 0, NULL, &found), 0);
    size_t launches = 0;
    size_t layers = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const records *alone = read_trace(found.gl_pathv[i]);
        size_t size = 0;
        read_file(found.gl_pathv[i], &size);
        cr_assert_leq(size, 30000 + 3 * 16384, "%s", found.gl_pathv[i]);
        launches += count_records(alone, GPROF_RECORD_KERNEL, "matmul");
        layers += count_records(alone, GPROF_RECORD_RANGE, "layer");
        assert_count(count_records(alone, GPROF_RECORD_LEAK, NULL), 0);
        assert_count(count_records(alone, GPROF_RECORD_FREE, ""), 0);
        assert_count(count_records(alone, GPROF_RECORD_DEVICE, "Test NPU"), 1);
        cr_assert(end_of(alone)->complete, "%s", found.gl_pathv[i]);
    }
    assert_count(launches, STEPS);
    cr_assert(layers >= STEPS && layers < STEPS + found.gl_pathc);
    globfree(&found);
}

Test(runs, a_missing_segment_is_a_stated_hole)
{
    serve("t.gprof");
    const size_t gone = count_records(read_trace("t.000003.gprof"), GPROF_RECORD_KERNEL, NULL);
    cr_assert_eq(unlink("t.000003.gprof"), 0);
    const cJSON *report = report_of("*.gprof");
    assert_count(cJSON_GetArraySize(json_at(report, "traces")), 1);
    assert_contains(run_for(0, GPROFCTL " report *.gprof").out, "segment 3 of the run is missing");
    cr_assert(cJSON_IsFalse(json_at(report, "quality.complete")));
    cr_assert(cJSON_IsTrue(json_at(report, "memory.partial")));
    assert_count(number_at(report, "memory.leak_count"), 0);
    assert_count(cJSON_GetArraySize(json_at(report, "open")), 0);
    assert_count(cJSON_GetArraySize(json_at(report, "in_flight")), 0);
    cr_assert_leq(number_at(report, "memory.pools.0.peak_bytes"), 1024 + 8);
    assert_count(number_at(report, "memory.pools.0.holders.0.bytes"), 1024);
    assert_count(number_at(report, "kernels.0.timed"), STEPS - gone);
}

Test(runs, a_segment_that_was_copied_too_early_leaves_a_hole_too)
{
    serve("t.gprof");
    run_for(0, "truncate -s -5000 t.000002.gprof");
    assert_contains(run_for(0, GPROFCTL " report *.gprof").out, "missing before segment 3");
}

Test(runs, diff_takes_the_segments_of_two_processes)
{
    serve("a.gprof");
    serve("b.gprof");
    assert_count(cJSON_GetArraySize(json_at(report_of("a.* b.*"), "traces")), 2);
    const ran compared = run_for(0, GPROFCTL " diff --all --fail-on memory -t 50 a.* b.*");
    assert_contains(compared.out, "matmul");
    assert_contains(compared.out, "arena");
    assert_contains(run_for(2, GPROFCTL " diff a.*").err, "two processes");
}

Test(runs, run_sums_up_all_segments_and_replaces_those_of_an_earlier_run)
{
    const char *command = RUN "-o t.gprof --profiling " SWITCHES " --set recording.wait_ms=60000 "
                              "--set recording.segment_bytes=30000 " SERVER;
    run_for(0, "%s %d", command, 2 * STEPS);
    assert_contains(run_for(0, "%s %d", command, STEPS).err, "6,000");
    assert_whole(report_of("*.gprof"));
}
