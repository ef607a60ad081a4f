/* A run in which the overhead budget timed whole steps in turn, against the same run fully timed.
 */
#include "model.h"

#include <math.h>

#define STEPS 400

/* The host is late before each step and inside it. One step in `round` is timed. */
static const cJSON *report_with_rounds_of(uint64_t round, bool phases_differ)
{
    begin_report();
    for (uint64_t step = 0; step < STEPS; step++) {
        const uint64_t chosen = step / round % round;
        const bool is_timed = step % round == chosen;
        const bool follows = step > 0 && (step - 1) % round == (step - 1) / round % round;
        begin_step(step);
        work_on_host(2 * MS);
        for (int i = 0; i < 10; i++) {
            const bool closes_gap = follows && i == 0;
            launch_as((gprof_record){.name = "layer",
                                     .flags = is_timed || closes_gap ? 0 : GPROF_FLAG_SAMPLED_OUT,
                                     .command.weight = is_timed ? round : 1},
                      phases_differ && step % 2 == 0 ? 150 * US : 100 * US);
            work_on_host(i == 4 ? 1500 * US : 0);
        }
        wait_for_device();
        end_step();
    }
    return end_report();
}

Test(turns, timed_steps_stand_for_all_and_no_step_gets_anothers_time)
{
    static const char *const paths[] = {"workload.idle_ns",           "workload.late_host.total_ns",
                                        "workload.kernel_ns",         "step_summary.device.p50_ns",
                                        "step_summary.device.max_ns", "totals.kernel_ns"};
    const cJSON *whole = report_with_rounds_of(1, false);
    const cJSON *turns = report_with_rounds_of(20, false);
    cr_assert_null(cJSON_GetObjectItem(json_at(whole, "step_summary"), "budget"));
    for (size_t i = 0; i < GPROF_COUNT(paths); i++) {
        const double ratio = number_at(turns, paths[i]) / number_at(whole, paths[i]);
        cr_assert_lt(fabs(ratio - 1), 0.06, "%s is %g times the true figure", paths[i], ratio);
    }
    assert_count(number_at(turns, "step_summary.budget.timed_steps"), STEPS / 20);
    assert_count(number_at(turns, "step_summary.budget.untimed_pace_ns"),
                 number_at(whole, "step_summary.pace_ns"));
    cr_assert_str_eq(json_at(turns, "idle.causes.0.cause")->valuestring, "late_host");
}

/* Twenty steps give an error of about a tenth. Their 200 launches, as draws, would claim 3%. */
Test(turns, a_step_is_one_draw_to_the_error)
{
    const double true_ns = number_at(report_with_rounds_of(1, true), "kernels.0.total_ns");
    const cJSON *turns = report_with_rounds_of(20, true);
    const double error_ns = number_at(turns, "kernels.0.error_ns");
    cr_assert(error_ns > 0.06 * true_ns && error_ns < 0.15 * true_ns, "%g", error_ns / true_ns);
    cr_assert_leq(fabs(number_at(turns, "kernels.0.total_ns") - true_ns), error_ns);
}

Test(turns, untimed_steps_keep_their_pace_while_the_host_runs_ahead)
{
    begin_report();
    for (uint64_t step = 0; step <= 100; step++) {
        begin_step(step);
        work_on_host(MS);
        launch_as((gprof_record){.name = "model",
                                 .flags = step % 5 == 0 ? 0 : GPROF_FLAG_SAMPLED_OUT,
                                 .command.weight = step % 5 == 0 ? 5 : 1},
                  10 * MS);
        end_step();
    }
    wait_for_device();
    const cJSON *report = end_report();
    cr_assert_float_eq(number_at(report, "step_summary.period.p50_ns"), 10.0 * MS, 0.4 * MS);
    cr_assert_float_eq(number_at(report, "step_summary.period.max_ns"), 10.0 * MS, 1.1 * MS);
    cr_assert_float_eq(number_at(report, "step_summary.budget.timed_pace_ns"), 10.0 * MS, 0.4 * MS);
    cr_assert_float_eq(number_at(report, "step_summary.budget.untimed_pace_ns"), 10.0 * MS,
                       0.4 * MS);
}
