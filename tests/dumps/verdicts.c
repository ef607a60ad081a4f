/* What gprofctl says of the check for NaN and Inf, and how `replay` settles a suspect. */
#include "dumps/kernels.h"

#include <math.h>

SCRATCH_SUITE(verdicts);

static const cJSON *finish_checks(void)
{
    finish_dumps();
    return json_at(parse_json(run(GPROFCTL " report --json trace.gprof").out), "checks");
}

static void assert_settled(size_t dump, int status, const char *words)
{
    const ran replayed = run(GPROFCTL " replay '%s'", dump_path(dump));
    cr_assert_eq(replayed.status, status, "%s%s", replayed.out, replayed.err);
    assert_contains(replayed.out, words);
}

static cl_mem floats_of(const float values[ITEMS])
{
    return cl_new_buffer(&cl, ITEMS * sizeof *values, values);
}

Test(verdicts, the_chain_runs_from_the_maker_to_the_last_victim_past_a_mask)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem masked = new_floats(0, 0);
    cl_mem roots = new_floats(0, 0);
    cl_mem shifted = new_floats(0, 0);
    launch_map("mask", masked, new_floats(0, 1), 6, ITEMS);
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 0.5e38f, ITEMS);
    GPROF_SCOPE("layer3");
    const gprof_range range = gprof_range_begin("mlp");
    launch_map("root", roots, masked, 2, 4);
    gprof_range_end(range);
    launch_map("shift", shifted, roots, 1, ITEMS);
    launch_map("scale", new_floats(0, 0), shifted, 1, ITEMS);

    const cJSON *checks = finish_checks();
    assert_number(checks, "checked", 5);
    assert_text(checks, "masks.0.name", "mask");
    assert_text(checks, "chains.0.verdict", "made");
    assert_text(checks, "chains.0.links.0.name", "root");
    assert_text(checks, "chains.0.links.0.ranges", "layer3/mlp");
    assert_text(checks, "chains.0.links.1.verdict", "carried");
    assert_text(checks, "chains.1.links.0.name", "scale");
    const char *text = run(GPROFCTL " report trace.gprof").out;
    assert_contains(text, "1. Kernel root in layer3/mlp made 1 NaN in out");
    assert_contains(text, "last scale in layer3 (carried): 1 NaN in out");
}

Test(verdicts, replay_tells_a_maker_from_a_carrier)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    launch_map("root", new_floats(0, 0), floats_of((float[]){0, 1, 9, 1, 0, 0, 0, INFINITY}), 2, 4);
    launch_map("difference", new_floats(0, 0), floats_of((float[]){NAN, 1, 2, 3, 4, 5, 6, 7}), 0,
               ITEMS);
    assert_text(read_manifest(0), "overflow.verdict", "suspect");
    assert_settled(0, 0, "Settled: it is a maker. From finite inputs it writes 1 NaN");
    assert_settled(1, 0, "Settled: it is a carrier");
}

Test(verdicts, zero_times_a_leftover_nan_is_found_and_padding_is_cleared)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    const float stale[ITEMS] = {NAN, 7, 7, NAN, 7, 7, 7, 7};
    launch_map("blend", floats_of(stale), new_floats(1, 1), 0, ITEMS);
    launch_map("blend", new_floats(NAN, 0), new_floats(1, 1), 0, ITEMS);
    launch_map("evens", floats_of((float[]){7, NAN, 7, NAN, 7, NAN, 7, NAN}), new_floats(1, 1), 0,
               ITEMS / 2);
    assert_count(count_dumps(), 3);
    assert_number(read_manifest(0), "overflow.nan", 2);
    assert_settled(0, 0, "reads its output before writing it, and so carries on 2 NaN");
    assert_settled(1, 0, "carries on 8 NaN");
    assert_settled(2, 0, "it is innocent");
}

Test(verdicts, an_unchecked_input_means_first_seen)
{
    start_opencl(GPROF_DUMP_OVERFLOW, "");
    cl_mem brains = new_floats(0, 0);
    launch_map("to_bfloat", brains, new_floats(0, 1), 1e38f, ITEMS);
    launch_map("from_bfloat", new_floats(0, 0), brains, 0, ITEMS);
    const cJSON *checks = finish_checks();
    assert_number(checks, "launches", 2);
    assert_number(checks, "checked", 0);
    assert_number(checks, "unchecked.0.count", 2);
    assert_contains(json_at(checks, "unchecked.0.reason")->valuestring, "ushort=fp16");
    assert_text(checks, "chains.0.verdict", "first_seen");
    assert_settled(0, 1, "Cannot tell");
}

Test(verdicts, types_say_what_buffers_hold_and_the_most_particular_rule_wins)
{
    start_opencl(GPROF_DUMP_OVERFLOW,
                 "'types': ['to_real.out=fp32', 'ushort = BF16', 'real=fp64', 'unheard=e4m3']");
    cl_mem brains = new_floats(0, 0);
    launch_map("to_bfloat", brains, new_floats(0, 1), 1e38f, ITEMS);
    launch_map("from_bfloat", new_floats(0, 0), brains, 0, ITEMS);
    launch_map("to_real", new_floats(0, 0), new_floats(0, 1), 1e38f, ITEMS);
    assert_text(read_manifest(0), "tensors.0.dtype", "bfloat16");
    cr_assert_eq(gprof_configure_json("{\"dumps\": {\"types\": \"ushort=fp17\"}}"),
                 GPROF_ERROR_CONFIG);
    assert_contains(gprof_last_error(), "ushort=fp17");
    assert_text(read_manifest(count_dumps() - 1), "tensors.0.dtype", "float32");

    const cJSON *checks = finish_checks();
    assert_number(checks, "checked", 3);
    assert_text(checks, "chains.0.verdict", "made");
    assert_text(checks, "chains.0.links.0.name", "to_bfloat");
    assert_text(checks, "chains.0.links.1.name", "from_bfloat");
    assert_contains(run(GPROFCTL " report trace.gprof").out,
                    "\"unheard=e4m3\" in dumps.types matched no");
}

Test(verdicts, filters_count_as_reasons_and_are_said_to_match_nothing)
{
    start_opencl(GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION | GPROF_DUMP_DATA,
                 "'check_kernels': ['shift', 'scael'], 'steps': '9'");
    launch_map("shift", new_floats(0, 0), new_floats(0, 1), 1, ITEMS);
    launch_map("scale", new_floats(0, 0), new_floats(0, 1), 1e38f, ITEMS);
    finish_dumps();
    const char *text = run(GPROFCTL " report trace.gprof").out;
    assert_contains(text, "checked 1 of 2 launches");
    assert_contains(text, "cannot tell");
    assert_contains(text, "1 not checked (scale): dumps.check_kernels leaves it out");
    assert_contains(text, "\"scael\" in dumps.check_kernels matched no kernel or op");
    assert_contains(text, "dumps.steps matched no step");
    cr_assert_null(strstr(text, "\"shift\" in"));
}

Test(verdicts, the_summary_of_run_gives_the_coverage_and_the_cause)
{
    const ran result = run(GPROFCTL " run -o t.gprof --dump overflow -- " GPROF_BUILD_DIR
                                    "/samples/train --rate 1e30 --steps 2");
    assert_contains(result.err, " launches for NaN and Inf");
    assert_contains(result.err, "Kernel linear in ");
}
