/* Exports of real launches. */
#include "export/checks.h"

#define LAUNCHES(switches)                                                            \
    "GPROF_OUTPUT=t.gprof GPROF_PROFILING=training_trace,host,device,memory" switches \
    " " HOST("export_launches")

SCRATCH_SUITE(opencl);

static bool any_overlap(const records *all, const char *name)
{
    const size_t count = count_records(all, GPROF_RECORD_KERNEL, name);
    for (size_t i = 0; i < count; i++) {
        const gprof_record *a = find_record(all, GPROF_RECORD_KERNEL, name, i);
        for (size_t j = 0; j < i; j++) {
            const gprof_record *b = find_record(all, GPROF_RECORD_KERNEL, name, j);
            if (a->start_ns < b->end_ns && b->start_ns < a->end_ns) {
                return true;
            }
        }
    }
    return false;
}

Test(opencl, overlapping_kernels_get_lanes_and_arrows)
{
    output_of(LAUNCHES("") " 10");
    const cJSON *seen = check_timelines("t.gprof");
    assert_count(number_at(seen, "slices.add"), 50);
    assert_count(number_at(seen, "slices.spin"), 40);
    assert_count(number_at(seen, "arrows_from.enqueue"), 100);
    if (!any_overlap(read_trace("t.gprof"), "spin")) {
        cr_skip_test("the driver ran no two kernels at once");
    }
    assert_contains(json_at(seen, "tracks")->valuestring, ", lane 2");
}

Test(opencl, arrows_begin_at_the_calls_when_those_are_recorded)
{
    output_of(LAUNCHES(",api") " 3");
    const cJSON *seen = check_timelines("t.gprof");
    assert_count(cJSON_GetArraySize(json_at(seen, "arrows_from")), 2);
    assert_count(number_at(seen, "arrows_from.clEnqueueNDRangeKernel"), 27);
    assert_count(number_at(seen, "arrows_from.clEnqueueReadBuffer"), 3);
}

Test(opencl, calls_carry_their_arguments_and_stacks_in_every_table)
{
    output_of("RANK=1 GPROF_CONFIG_JSON='{\"api\": {\"stacks\": true}}' " LAUNCHES(",api") " 1");
    const char *text = output_of(
        EXPORT
        "t.gprof -f jsonl | grep -e '\"clEnqueueNDRangeKernel\"' -e '^{\"kind\":\"kernel\"'");
    const cJSON *call = json_at(lines_of(text, "api"), "0");
    const cJSON *kernel = json_at(lines_of(text, "kernel"), "0");
    cr_assert_str_eq(json_at(call, "result")->valuestring, "CL_SUCCESS");
    assert_count(number_at(call, "args.global_work_size.0"), 64);
    assert_count(number_at(call, "count"), 1);
    assert_count(number_at(call, "correlation"), number_at(kernel, "correlation"));
    assert_count(number_at(kernel, "global_size.0"), 64);
    cr_assert_str_eq(json_at(kernel, "op")->valuestring, "in_order");
    assert_contains(text, "\"function\":\"cl_launch\"");

    output_of(EXPORT "t.gprof -f jsonl >a.jsonl && " EXPORT "t.gprof -f csv >wide.csv");
    output_of(EXPORT "t.gprof -f csv -o csv && " EXPORT "t.gprof -f tables -o fleet");
    output_of(FORMATS "same_csv a.jsonl csv wide.csv && " FORMATS "same_tables a.jsonl fleet");
}
