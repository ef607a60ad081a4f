#include "samples.h"

SCRATCH_SUITE(embedding);

Test(embedding, minimal_records_its_steps_and_ranges)
{
    cr_assert_str_empty(run_for(0, "%s/minimal && mv gprof-*.gprof t.gprof", samples()).err);
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 3);
    assert_count(count_records(all, GPROF_RECORD_RANGE, "sum_series"), 3);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "sum_series", 2)->step, 2);
    cr_assert(end_of(all)->complete);
}

Test(embedding, configured_records_only_what_its_config_says)
{
    cr_assert_str_eq(run_for(0, "%s/configured", samples()).out, "1.414213562\n");
    assert_count(count_files("*"), 0);

    run_for(0, "GPROF_CONFIG=" GPROF_SOURCE_DIR "/samples/config/gprof.json %s/configured",
            samples());
    run_for(0, "mv runs/*.gprof t.gprof");
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, "refine_root"), 3);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "refine_root", 0)->step, 3);
}

Test(embedding, sink_gets_every_range_and_makes_no_file)
{
    const ran result = run_for(0, "%s/sink", samples());
    assert_contains(result.out, "fill: 100 calls");
    assert_contains(result.out, "sort: 100 calls");
    assert_contains(result.out, "lost: 0\n");
    assert_count(count_files("*"), 0);
}

Test(embedding, device_has_each_layers_kernel_timed)
{
    cr_assert_str_eq(
        run_for(0,
                "GPROF_OUTPUT=t.gprof GPROF_PROFILING=training_trace,host,device,memory %s/device",
                samples())
            .out,
        "2\n");
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "scale"), 80);
    const gprof_record *last = find_record(all, GPROF_RECORD_KERNEL, "scale", 79);
    assert_count(last->flags, GPROF_FLAG_TIMED);
    assert_count(last->step, 19);
    cr_assert_str_eq(last->op, "layer3");
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
    cr_assert(end_of(all)->complete);
}
