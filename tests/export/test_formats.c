/* What each format holds. */
#include "export/checks.h"

SCRATCH_SUITE(formats);

Test(formats, jsonl_gives_each_kind_its_fields)
{
    output_of("RANK=3 GPROF_OUTPUT=t.gprof " ANNOTATED "steps 2 2");
    const char *text = output_of(EXPORT "t.gprof --format jsonl");
    const cJSON *ranges = lines_of(text, "range");
    assert_count(cJSON_GetArraySize(ranges), 8);
    cr_assert_str_eq(json_at(ranges, "4.name")->valuestring, "conv");
    cr_assert_str_eq(json_at(ranges, "4.phase")->valuestring, "forward");
    assert_count(number_at(ranges, "4.step"), 1);
    assert_count(number_at(ranges, "4.rank"), 3);
    assert_count(number_at(ranges, "4.parent"), number_at(ranges, "5.id"));

    const records *all = read_trace("t.gprof");
    const gprof_record *conv = find_record(all, GPROF_RECORD_RANGE, "conv", 2);
    assert_count(number_at(ranges, "4.start_ns"), conv->start_ns);
    assert_count(number_at(ranges, "4.end_ns"), conv->end_ns);
    assert_count(number_at(ranges, "4.tid"), conv->tid);

    const cJSON *allocations = lines_of(text, "alloc");
    assert_count(number_at(allocations, "0.bytes"), 4096);
    cr_assert_str_eq(json_at(allocations, "0.pool")->valuestring, "tensors");
    cr_assert_eq(strncmp(json_at(allocations, "0.address")->valuestring, "0x", 2), 0);
    cr_assert_not(cJSON_HasObjectItem(json_at(lines_of(text, "reserve"), "0"), "step"));
    cr_assert(cJSON_IsTrue(json_at(lines_of(text, "end"), "0.complete")));
    assert_count(strtoul(output_of(EXPORT "t.gprof -f jsonl | wc -l"), NULL, 10), all->count);
}

Test(formats, timelines_name_their_tracks)
{
    output_of("RANK=3 GPROF_OUTPUT=t.gprof " ANNOTATED "steps 3 6");
    const cJSON *seen = check_timelines("t.gprof");
    const char *tracks = json_at(seen, "tracks")->valuestring;
    assert_contains(json_at(seen, "processes.0")->valuestring, "rank 3: ");
    assert_contains(tracks, "\nSteps");
    assert_contains(tracks, "\nSpans");
    assert_contains(tracks, "\nexport_annotate");
    assert_contains(tracks, "(tensors)");
    assert_count(number_at(seen, "slices.conv"), 6);
    assert_count(number_at(seen, "slices.step 2"), 1);
}

Test(formats, equal_times_and_late_records_keep_their_slices_and_arrows)
{
    output_of(HOST("export_tangle") " 300");
    const cJSON *seen = parse_json(output_of(TIMELINES "tangle.jsonl tangle.json tangle.pftrace"));
    const char *tracks = json_at(seen, "tracks")->valuestring;
    assert_contains(tracks, "Queue 2, lane 3");
    assert_contains(tracks, "model: loss");
    cr_assert_not(strstr(tracks, "Queue 1, lane"), "an in-order queue needs one lane:\n%s", tracks);
    cr_assert_gt(number_at(seen, "arrows_from.launch_call"), 3000);
    cr_assert_gt(number_at(seen, "arrows_from.enqueue"), 1000);
    assert_count(cJSON_GetArraySize(json_at(seen, "processes")), 2);
}

Test(formats, perfetto_nests_more_ranges_than_it_holds_in_memory)
{
    output_of("GPROF_OUTPUT=t.gprof " ANNOTATED "steps 4 5000");
    output_of(EXPORT "t.gprof -f jsonl -o a.jsonl && " EXPORT "t.gprof -f perfetto -o a.pftrace");
    assert_count(number_at(parse_json(output_of(TIMELINES "a.jsonl a.pftrace")), "slices.forward"),
                 4);
}

Test(formats, a_killed_trace_says_that_it_is_incomplete)
{
    assert_count(run("GPROF_OUTPUT=t.gprof " ANNOTATED "killed").status, 137);
    const cJSON *seen = check_timelines("t.gprof");
    assert_count(number_at(seen, "slices.last"), 1);
    assert_count(number_at(seen, "slices.this trace is incomplete"), 1);
    const ran result = run(EXPORT "t.gprof --format jsonl");
    assert_contains(result.err, "t.gprof is incomplete");
    cr_assert(cJSON_IsFalse(json_at(lines_of(result.out, "end"), "0.complete")));
    assert_contains(result.out, "\"unfinished\":true");
}

Test(formats, a_worker_that_left_by_exit_is_not_called_incomplete)
{
    output_of("GPROF_OUTPUT=t-%%p.gprof " ANNOTATED "worker");
    const ran result = run(EXPORT "t-*.gprof --format chrome");
    assert_contains(result.out, "as workers do with _exit()");
    cr_assert_null(strstr(result.out, "incomplete"));
    cr_assert_str_eq(result.err, "");
}

Test(formats, hostile_names_stay_text_under_a_decimal_comma)
{
    output_of("localedef -i de_DE -f ISO-8859-1 ./de_DE");
    const char *point =
        output_of("LOCPATH=$PWD LC_ALL=de_DE GPROF_OUTPUT=t.gprof " ANNOTATED "hostile");
    cr_assert_str_eq(point, ",\n");
    assert_count(number_at(parse_json(output_of(TIMELINES "- live.json")), "slices.%s%n"), 2);
    check_timelines("t.gprof");
    output_of(EXPORT "t.gprof -f csv -o csv && " EXPORT "t.gprof -f tables -o fleet");
    output_of(FORMATS
              "hostile_names live.jsonl a.jsonl csv/range.csv fleet/range/rank=0/part-0.json.gz");
    output_of("LOCPATH=$PWD LC_ALL=de_DE " EXPORT "t.gprof -f chrome | cmp - a.json");
}

Test(formats, a_forked_child_adds_nothing_to_live_files)
{
    output_of("GPROF_OUTPUT=t.gprof " ANNOTATED "forks");
    const cJSON *seen = parse_json(output_of(TIMELINES "- live.json"));
    assert_count(cJSON_GetArraySize(lines_of(read_file("live.jsonl", NULL), "step")), 20);
    assert_count(number_at(seen, "slices.step 0"), 20);
}

Test(formats, tables_hold_what_jsonl_does)
{
    output_of("for r in 0 5 5; do RANK=$r GPROF_OUTPUT=%p.gprof " ANNOTATED "steps 3 4; done");
    output_of(EXPORT "*.gprof -f jsonl >a.jsonl && " EXPORT "*.gprof -f csv >wide.csv");
    output_of(EXPORT "*.gprof -f csv -o new/csv && " EXPORT "*.gprof -f tables -o fleet");
    output_of(FORMATS "same_csv a.jsonl new/csv wide.csv");
    output_of(FORMATS "same_tables a.jsonl fleet");
    assert_count(count_files("fleet/step/rank=5/part-*.json.gz"), 2);
    assert_count(count_files("fleet/kernel/rank=*/part-0.json.gz"), 2);
    output_of(EXPORT "*.gprof -f csv --kinds step -o one.csv && cmp one.csv new/csv/step.csv");
}

Test(formats, tables_take_new_ranks_but_no_rank_twice)
{
    output_of("for r in 0 1; do RANK=$r GPROF_OUTPUT=%r.gprof " ANNOTATED "steps 1 2; done");
    output_of(EXPORT "0.gprof -f tables -o fleet && " EXPORT "1.gprof -f tables -o fleet");
    const ran again = run(EXPORT "1.gprof -f tables -o fleet");
    assert_count(again.status, 1);
    assert_contains(again.err, "an earlier export wrote this rank");
    assert_count(count_files("fleet/step/rank=*/*"), 2);
}
