/* Kinds, slow steps, phases, start-up and the choice of steps, in programs built for each. */
#include "truth/stage/program.h"

#include <gprof/annotate.h>
#include <stdio.h>

SCRATCH_SUITE(figures);

static const cJSON *report_of(void (*script)(const void *), const void *argument)
{
    truth_play("a.gprof", NULL, script, argument);
    return truth_report("a.gprof");
}

static const char *text_at(const cJSON *root, const char *path)
{
    return json_at(root, path)->valuestring;
}

static double phase_ns(const cJSON *report, const char *name)
{
    const cJSON *phase = truth_item(report, "step_summary.phases", "name", name);
    return phase ? truth_number(phase, "host_ns") : 0;
}

/* Both kinds launch the same, and step 33 is a slow one that is still quicker than any prefill. */
static void two_kinds(const void *argument)
{
    for (unsigned step = 0; step < 60; step++) {
        const bool is_prefill = step % 10 == 0;
        truth_step_begin(is_prefill ? "prefill" : "decode", true, argument != NULL);
        for (unsigned i = 0; i < (is_prefill ? 16 : 2); i++) {
            truth_launch("matmul", step == 33 ? 3 * MS : MS);
        }
        truth_wait();
        truth_step_end();
    }
}

Test(figures, a_step_is_slow_only_against_its_own_kind)
{
    for (int is_named = 0; is_named < 2; is_named++) {
        const cJSON *report = report_of(two_kinds, is_named ? "" : NULL);
        const char *name = is_named ? "decode" : "matmul (small)";
        const cJSON *decode = truth_item(report, "step_kinds", "name", name);
        cr_assert_not_null(decode);
        assert_count(truth_number(decode, "count"), 54);
        cr_assert_eq(cJSON_IsTrue(json_at(decode, "declared")), is_named);
        assert_count(truth_number(report, "step_summary.warm_up.count"), 0);
        assert_count(truth_number(report, "step_summary.outlier_count"), 1);
        assert_count(truth_number(decode, "outliers.0.step"), 33);
        cr_assert_str_eq(text_at(report, "step_summary.outliers.0.kind"), name);
        assert_contains(text_at(decode, "outliers.0.why"), "+4.00 ms in kernel matmul");
    }
}

static void vary_one_kernel(const void *argument)
{
    for (unsigned step = 0; step < 40; step++) {
        truth_step_begin("step", true, false);
        for (unsigned i = 0; i < 20; i++) {
            char name[32];
            snprintf(name, sizeof name, "kernel%u", i);
            truth_launch(name, 100 * US);
        }
        truth_launch(step % 2
                         ? "void lib::copy<4, lib::Aligned<float, 16>, lib::Stride<1, 2, 3> >(int)"
                         : "copy",
                     step % 2 ? *(const uint64_t *)argument : 10 * US);
        truth_wait();
        truth_step_end();
    }
}

Test(figures, another_variant_of_a_kernel_makes_another_kind_only_if_it_changes_the_work)
{
    const cJSON *report = report_of(vary_one_kernel, &(uint64_t){8 * US});
    assert_count(cJSON_GetArraySize(json_at(report, "step_kinds")), 1);
    report = report_of(vary_one_kernel, &(uint64_t){MS});
    assert_count(cJSON_GetArraySize(json_at(report, "step_kinds")), 2);
    cr_assert_leq(strlen(text_at(report, "step_kinds.0.name")), 40);
}

static void many_kinds(const void *unused)
{
    (void)unused;
    for (unsigned step = 0; step < 100; step++) {
        char kind[32];
        snprintf(kind, sizeof kind, "request %u", step);
        gprof_step_begin_kind(step, kind);
        truth_host(MS);
    }
    gprof_step_end();
}

Test(figures, kinds_past_the_limit_are_summed_and_that_is_said)
{
    const cJSON *report = report_of(many_kinds, NULL);
    assert_count(truth_number(truth_item(report, "step_kinds", "name", "(other)"), "count"), 69);
    cr_assert_not_null(truth_item(report, "quality.doubts", "code", "too_many_kinds"));
}

static void stall_between_steps(const void *unused)
{
    (void)unused;
    for (unsigned step = 0; step < 64; step++) {
        truth_host(step % 8 == 7 ? 20 * MS : 10 * US);
        truth_step_begin("step", true, false);
        truth_launch("model", MS);
        truth_wait();
        truth_step_end();
    }
}

Test(figures, a_stall_between_steps_makes_a_slow_step)
{
    const cJSON *report = report_of(stall_between_steps, NULL);
    assert_count(truth_number(report, "step_summary.outlier_count"), 8);
    assert_contains(text_at(report, "step_summary.outliers.0.why"), "+20.0 ms before the step");
}

Test(figures, a_host_that_waits_seldom_or_never_goes_at_the_devices_pace)
{
    for (unsigned every = 0; every <= 5; every += 5) {
        truth_shape shape = truth_plain();
        shape.wait_every = every;
        const truth *played = truth_run(&shape, "a.gprof");
        const double pace_ns = truth_pace_ns(played, 1);
        const cJSON *report = truth_report("a.gprof");
        cr_assert(cJSON_IsTrue(json_at(report, "step_summary.runs_ahead")));
        cr_assert_float_eq(truth_number(report, "step_summary.period.p50_ns"), pace_ns,
                           pace_ns / 50);
        assert_count(truth_number(report, "step_summary.outlier_count"), 0);
        cr_assert_float_eq(
            truth_number(truth_report("a.gprof --steps 12-13,27"), "step_summary.pace_ns"), pace_ns,
            pace_ns / 50);
    }
}

Test(figures, the_error_of_the_mean_shrinks_with_more_steps)
{
    truth_shape shape = truth_plain();
    shape.drift = 0.05;
    for (shape.steps = 50; shape.steps <= 800; shape.steps *= 16) {
        truth_run(&shape, "a.gprof");
        const cJSON *period = json_at(truth_report("a.gprof"), "step_summary.period");
        const double stddev_ns = 0.05 * truth_number(period, "mean_ns");
        const double error_ns = stddev_ns / sqrt(shape.steps);
        cr_assert_float_eq(truth_number(period, "stddev_ns"), stddev_ns, 0.3 * stddev_ns);
        cr_assert_float_eq(truth_number(period, "error_ns"), error_ns, 0.5 * error_ns);
    }
}

Test(figures, a_workers_kernels_have_the_phase_and_loaders_have_none_of_the_step)
{
    truth_shape shape = truth_plain();
    shape.trains = shape.worker = true;
    shape.loaders = 2;
    const truth *played = truth_run(&shape, "a.gprof");
    double backward_ns = 0;
    for (const truth_command *at = played->commands; at < played->commands + played->command_count;
         at++) {
        const double ns = (double)(at->device_time.end_ns - at->device_time.start_ns);
        backward_ns += at->step == 5 && at->phase == GPROF_PHASE_BACKWARD ? ns : 0;
    }
    const cJSON *report = truth_report("a.gprof");
    const cJSON *backward = truth_item(report, "step_summary.phases", "name", "backward");
    cr_assert_gt(backward_ns, 0);
    assert_count(truth_number(backward, "device_ns"), backward_ns);
    assert_count(phase_ns(report, "data"), shape.prepare_ns);
}

static void upload_behind_the_last_kernel(const void *unused)
{
    (void)unused;
    for (unsigned step = 0; step < 30; step++) {
        truth_step_begin("step", true, false);
        truth_phase_begin(GPROF_PHASE_DATA);
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, 4, 100 * US, true);
        truth_range_end();
        truth_phase_begin(GPROF_PHASE_FORWARD);
        truth_launch("model", 10 * MS);
        truth_range_end();
        truth_step_end();
    }
    truth_wait();
}

Test(figures, a_wait_is_charged_to_the_phase_whose_kernel_it_waits_for)
{
    truth_play("a.gprof", NULL, upload_behind_the_last_kernel, NULL);
    const cJSON *report = truth_report("a.gprof --steps 0-");
    cr_assert_float_eq(phase_ns(report, "data"), 112.0 * US, 5.0 * US);
    cr_assert_float_eq(phase_ns(report, "forward"), 10.0 * MS, 0.4 * MS);
}

static void load_a_batch(const void *unused)
{
    (void)unused;
    truth_phase_begin(GPROF_PHASE_DATA);
    truth_host(3 * MS);
    truth_range_end();
}

static void load_on_a_thread(const void *is_awaited)
{
    for (unsigned step = 0; step < 20; step++) {
        truth_step_begin("step", true, false);
        truth_thread *loader = truth_spawn(load_a_batch, NULL);
        if (is_awaited) {
            truth_join(loader);
        }
        truth_launch("model", 5 * MS);
        truth_wait();
        if (!is_awaited) {
            truth_join(loader);
        }
        truth_step_end();
    }
}

Test(figures, another_threads_phase_counts_only_if_the_step_waits_for_it)
{
    cr_assert_float_eq(phase_ns(report_of(load_on_a_thread, ""), "data"), 3.0 * MS, 10.0 * US);
    cr_assert_float_eq(phase_ns(report_of(load_on_a_thread, NULL), "data"), 0, 10.0 * US);
}

/* It builds in its first and fourth steps, as a compiler does that watches a few before it fuses.
 */
static void warm_up_twice(const void *unused)
{
    (void)unused;
    truth_transfer(GPROF_DIRECTION_TO_DEVICE, 1 << 20, 70 * MS, true);
    for (unsigned step = 0; step < 30; step++) {
        truth_step_begin("step", true, false);
        if (step == 0 || step == 3) {
            truth_stalled(GPROF_STALL_BUILD, 200 * MS);
        }
        truth_launch("model", MS);
        truth_wait();
        truth_step_end();
    }
}

Test(figures, start_up_lasts_until_the_last_early_build)
{
    const truth *played = truth_play("a.gprof", NULL, warm_up_twice, NULL);
    const cJSON *start_up = json_at(truth_report("a.gprof"), "start_up");
    assert_count(truth_number(start_up, "steps"), 4);
    assert_count(truth_number(start_up, "total_ns"),
                 played->steps[3].host.end_ns - played->commands[0].enqueue_ns);
    assert_count(truth_number(start_up, "builds.total_ns"), 400 * MS);
    assert_count(truth_number(start_up, "loading.bytes"), 1 << 20);

    const cJSON *first = truth_report("a.gprof --steps 0");
    assert_count(truth_number(first, "step_summary.steady.count"), 1);
    cr_assert_gt(truth_number(first, "step_summary.pace_ns"), 200.0 * MS);
}

Test(figures, chosen_steps_or_times_give_the_figures_of_those_alone)
{
    for (int is_marked = 0; is_marked < 2; is_marked++) {
        truth_shape shape = truth_plain();
        shape.marked = is_marked;
        const truth *played = truth_run(&shape, "a.gprof");
        const truth_step *steps = played->steps;
        const uint64_t pace_ns = steps[9].done_ns - steps[8].done_ns;
        char times[96];
        snprintf(times, sizeof times, "a.gprof --from @%llu --to @%llu",
                 (unsigned long long)steps[10].host.start_ns,
                 (unsigned long long)steps[19].host.end_ns);
        const char *const choices[] = {"a.gprof --steps 10-19", "a.gprof --steps 5-9,30-34", times};
        for (size_t i = 0; i < 3; i++) {
            const cJSON *report = truth_report(choices[i]);
            assert_count(truth_number(report, "step_summary.steady.count"), 10);
            assert_count(truth_number(report, "step_summary.pace_ns"), pace_ns);
            assert_count(truth_number(report, "totals.launches"), 60);
            assert_count(truth_number(report, "memory.peak_bytes"), played->peak_bytes[0]);
            cr_assert_lt(truth_number(report, "idle.idle_ns"), (double)pace_ns);
        }
        assert_count(round(truth_number(truth_report(times), "totals.wall_ns") / (double)pace_ns),
                     10);
    }
}

Test(figures, a_choice_that_holds_nothing_or_makes_no_sense_is_refused)
{
    const truth_shape shape = truth_plain();
    truth_run(&shape, "a.gprof");
    const ran empty = run(GPROFCTL " report a.gprof --steps 900");
    assert_count(empty.status, 1);
    assert_contains(empty.err, "nothing in a.gprof lies in the chosen steps or times");
    assert_count(run(GPROFCTL " report a.gprof --from 2s --to 1s").status, 2);
    assert_contains(run(GPROFCTL " report a.gprof --from 2").err, "write a number and a unit");
}
