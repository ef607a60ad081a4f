#include "samples.h"

SCRATCH_SUITE(training);

enum {
    STEPS = 100,
    KERNELS_A_STEP = 23,
    BATCH = 64,
    PARAMETERS = 6
};

static double loss_at(const char *output, int step)
{
    const char *label = text_of("step %4d  loss", step);
    assert_contains(output, label);
    return strtod(strstr(output, label) + strlen(label), NULL);
}

Test(training, the_loss_falls_and_neither_gprof_nor_the_mend_changes_it)
{
    const char *alone = run_for(0, "%s/train", samples()).out;
    assert_count(count_files("*"), 0);
    cr_assert_lt(loss_at(alone, STEPS - 1), loss_at(alone, 0) / 3);
    cr_assert_str_eq(run_for(0, "%s/train --profile t.gprof", samples()).out, alone);
    cr_assert_str_eq(run_for(0, "%s/train --batched-upload", samples()).out, alone);
}

Test(training, every_kernel_has_its_time_op_phase_and_step)
{
    cr_assert_str_empty(run_for(0, "%s/train --steps 3 --profile t.gprof", samples()).err);
    const records *all = read_trace("t.gprof");
    cr_assert(end_of(all)->complete);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 3 * KERNELS_A_STEP);

    size_t in_phase[GPROF_PHASE_UPDATE + 1] = {0};
    for (size_t i = 0; i < 3 * KERNELS_A_STEP; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, NULL, i);
        cr_assert(kernel->flags & GPROF_FLAG_TIMED);
        cr_assert_not_null(kernel->op);
        assert_count(kernel->step, i / KERNELS_A_STEP);
        in_phase[kernel->phase]++;
    }
    assert_count(in_phase[GPROF_PHASE_FORWARD], 3 * 7);
    assert_count(in_phase[GPROF_PHASE_BACKWARD], 3 * 10);
    assert_count(in_phase[GPROF_PHASE_UPDATE], 3 * PARAMETERS);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "linear", 0)->range.flops,
                 2 * BATCH * 64 * 128);
}

Test(training, the_pool_stops_growing_after_the_first_step_and_nothing_leaks)
{
    run_for(0, "%s/train --steps 3 --profile t.gprof", samples());
    const records *all = read_trace("t.gprof");
    const size_t blocks = count_records(all, GPROF_RECORD_RESERVE, NULL);
    assert_count(find_record(all, GPROF_RECORD_RESERVE, NULL, blocks - 1)->step, 0);
    assert_count(count_records(all, GPROF_RECORD_RELEASE, NULL), blocks);
    assert_count(count_records(all, GPROF_RECORD_ALLOC, "weight gradient"), 3 * 3);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
}

static size_t transfers(const char *options)
{
    run_for(0, "rm -f t.gprof && %s/train --steps 3 %s --profile t.gprof", samples(), options);
    return count_records(read_trace("t.gprof"), GPROF_RECORD_COPY, NULL);
}

/* Whether the report finds that depends on timing, so tests/interop/advice.sh checks it. */
Test(training, batching_makes_one_upload_of_a_steps_samples)
{
    assert_count(transfers("") - transfers("--batched-upload"), 3 * (BATCH - 1));
}
