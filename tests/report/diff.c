/* Comparing two runs. */
#include "analysis/diff.h"
#include "model.h"

typedef struct run_shape {
    uint64_t kernel_ns;
    uint64_t jitter_ns; /* the kernel takes up to this much longer */
    uint64_t kernel_id;
    uint64_t wait_every;
    uint64_t steps;
    uint64_t bytes;
} run_shape;

static cJSON *report_on(run_shape shape)
{
    begin_report();
    emit((gprof_record){
        .kind = GPROF_RECORD_ALLOC, .bytes = shape.bytes, .memory.live_bytes = shape.bytes});
    for (uint64_t step = 0; step < (shape.steps ? shape.steps : 100); step++) {
        begin_step(step);
        healthy_work();
        begin_op("attention", 0);
        launch_as((gprof_record){.name = "scores", .command.kernel_id = shape.kernel_id},
                  shape.kernel_ns + shape.jitter_ns * (step * 7 % 10) / 10);
        end_op();
        if ((step + 1) % GPROF_MAX(shape.wait_every, 1) == 0) {
            wait_for_device();
        }
        end_step();
    }
    return end_report();
}

static const cJSON *compare_judging(run_shape a, run_shape b, uint32_t judged)
{
    cJSON *document = gprof_diff(report_on(a), report_on(b), &(gprof_diff_options){0.05, judged});
    const char *text = keep(cJSON_PrintUnformatted(document));
    cJSON_Delete(document);
    return parse_json(text);
}

static const cJSON *compare(run_shape a, run_shape b)
{
    return compare_judging(a, b, UINT32_MAX);
}

static void assert_verdict(const cJSON *diff, const char *name, const char *verdict)
{
    const cJSON *change = item_of(diff, "changes", "name", name);
    cr_assert(change, "no row for %s", name);
    cr_assert_str_eq(json_at(change, "verdict")->valuestring, verdict);
}

Test(diff, a_slower_kernel_shows_in_the_kernel_its_op_and_the_step)
{
    const cJSON *diff = compare((run_shape){.kernel_ns = MS}, (run_shape){.kernel_ns = 2 * MS});
    assert_verdict(diff, "scores", "slower");
    assert_verdict(diff, "attention", "slower");
    assert_verdict(diff, "a step", "slower");
    assert_verdict(diff, "matmul", "same");
    assert_count(number_at(item_of(diff, "changes", "name", "scores"), "b"), 2 * MS);
    assert_count(number_at(diff, "regressions"), 3);
}

Test(diff, a_gain_is_no_regression_and_neither_is_a_kind_that_is_not_judged)
{
    const run_shape slow = {.kernel_ns = 2 * MS};
    const run_shape fast = {.kernel_ns = MS};
    assert_verdict(compare(slow, fast), "scores", "faster");
    assert_count(number_at(compare(slow, fast), "regressions"), 0);
    assert_count(number_at(compare_judging(fast, slow, 1 << gprof_diff_step), "regressions"), 1);
}

Test(diff, a_change_within_the_noise_or_with_too_few_steps_is_no_regression)
{
    const cJSON *noisy = compare((run_shape){.kernel_ns = MS, .jitter_ns = 2 * MS},
                                 (run_shape){.kernel_ns = 1300 * US, .jitter_ns = 2 * MS});
    assert_verdict(noisy, "scores", "within noise");
    assert_count(number_at(noisy, "regressions"), 0);
    const cJSON *brief = compare((run_shape){.kernel_ns = MS, .steps = 2},
                                 (run_shape){.kernel_ns = 2 * MS, .steps = 2});
    assert_verdict(brief, "scores", "too few samples");
}

Test(diff, an_edited_kernel_is_paired_by_its_name)
{
    assert_verdict(compare((run_shape){.kernel_ns = MS, .kernel_id = 1},
                           (run_shape){.kernel_ns = 2 * MS, .kernel_id = 2}),
                   "scores", "slower");
}

Test(diff, a_host_that_only_runs_ahead_is_not_called_faster)
{
    const cJSON *diff =
        compare((run_shape){.kernel_ns = MS}, (run_shape){.kernel_ns = MS, .wait_every = 10});
    assert_verdict(diff, "a step", "same");
}

Test(diff, a_higher_peak_is_a_regression)
{
    const cJSON *diff = compare((run_shape){.kernel_ns = MS, .bytes = 1000},
                                (run_shape){.kernel_ns = MS, .bytes = 1100});
    assert_verdict(diff, "from the driver", "larger");
    assert_count(number_at(diff, "regressions"), 1);
}
