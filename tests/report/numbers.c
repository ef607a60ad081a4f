/* The report's sums, percentiles and estimates. */
#include "model.h"

#include <math.h>

static void assert_near(double actual, double expected, double share)
{
    cr_assert_leq(fabs(actual - expected), share * expected, "%g is not near %g", actual, expected);
}

Test(numbers, kernels_have_exact_sums_and_close_percentiles)
{
    begin_report();
    for (uint64_t i = 1; i <= 1000; i++) {
        launch("ramp", i * US);
    }
    launch("other", 500500 * US);
    const cJSON *report = end_report();
    const cJSON *ramp = item_of(report, "kernels", "name", "ramp");
    assert_count(number_at(ramp, "count"), 1000);
    assert_count(number_at(ramp, "total_ns"), 500500 * US);
    assert_count(number_at(ramp, "max_ns"), 1000 * US);
    assert_near(number_at(ramp, "share"), 0.5, 1e-6);
    assert_near(number_at(ramp, "p50_ns"), 500 * US, 0.032);
    assert_near(number_at(ramp, "p99_ns"), 990 * US, 0.032);
    cr_assert_str_eq(json_at(report, "slowest.0.name")->valuestring, "other");
    assert_count(number_at(report, "slowest.1.duration_ns"), 1000 * US);
    assert_count(number_at(report, "queues.0.kernel_ns"), 2 * 500500 * US);
}

Test(numbers, kernels_of_one_name_are_told_apart_by_id)
{
    begin_report();
    launch_as((gprof_record){.name = "E_4", .command.kernel_id = 1}, 5 * US);
    launch_as((gprof_record){.name = "E_4", .command.kernel_id = 2}, 7 * US);
    assert_count(cJSON_GetArraySize(json_at(end_report(), "kernels")), 2);
}

Test(numbers, rates_come_from_device_time)
{
    begin_report();
    begin_op("matmul", 4000000);
    launch("gemm", 2 * MS);
    end_op();
    transfer(GPROF_DIRECTION_TO_HOST, 3000000, MS, false);
    const cJSON *report = end_report();
    assert_count(number_at(report, "ops.0.flops_per_s"), 2000000000);
    assert_count(number_at(report, "kernels.0.flops_per_s"), 2000000000);
    assert_count(number_at(report, "transfers.0.bytes_per_s"), 3000000000);
}

Test(numbers, a_mapping_has_no_bandwidth)
{
    begin_report();
    emit((gprof_record){.kind = GPROF_RECORD_COPY,
                        .name = "map",
                        .flags = GPROF_FLAG_TIMED | GPROF_FLAG_MAY_NOT_MOVE,
                        .bytes = 1 << 30,
                        .start_ns = now(),
                        .end_ns = now() + US});
    const cJSON *report = end_report();
    assert_count(number_at(report, "transfers.0.bytes"), 1 << 30);
    cr_assert(cJSON_IsNull(json_at(report, "transfers.0.bytes_per_s")));
}

/* The budget times every large launch and few of the small ones, which run at a lower rate. */
Test(numbers, rates_and_the_tree_carry_a_budgets_weights)
{
    begin_report();
    for (int i = 0; i < 5000; i++) {
        const bool is_large = i % 1000 == 0;
        const bool is_drawn = i % 50 == 1;
        begin_op("matmul", is_large ? 10000000 : 100);
        launch_as((gprof_record){.name = "gemm",
                                 .flags = is_large || is_drawn ? 0 : GPROF_FLAG_SAMPLED_OUT,
                                 .command.weight = is_drawn ? 50 : is_large},
                  is_large ? MS : 10 * US);
        end_op();
    }
    const cJSON *report = end_report();
    const double true_ns = 5 * MS + 4995 * (10 * US);
    const double rate = 1e9 * (5e7 + 4995 * 100) / true_ns;
    assert_near(number_at(report, "kernels.0.flops_per_s"), rate, 1e-6);
    assert_near(number_at(report, "ops.0.flops_per_s"), rate, 1e-6);
    assert_near(number_at(report, "tree.0.device_ns"), true_ns, 1e-6);
    cr_assert(cJSON_IsTrue(json_at(report, "kernels.0.rates_estimated")));
    cr_assert(cJSON_IsTrue(json_at(report, "tree.0.estimated")));
}

Test(numbers, a_sampled_total_is_marked_and_lies_within_its_error)
{
    begin_report();
    uint64_t state = 7;
    double true_ns = 0;
    for (int i = 0; i < 50000; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        const uint64_t ns = (5 + (state >> 20) % 30) * US;
        const bool is_drawn = (state >> 40) % 50 == 0;
        true_ns += (double)ns;
        launch_as((gprof_record){.name = "tiny",
                                 .flags = is_drawn ? 0 : GPROF_FLAG_SAMPLED_OUT,
                                 .command.weight = is_drawn ? 50 : 0},
                  ns);
    }
    const cJSON *report = end_report();
    const double error_ns = number_at(report, "kernels.0.error_ns");
    assert_count(number_at(report, "kernels.0.count"), 50000);
    cr_assert(cJSON_IsTrue(json_at(report, "kernels.0.estimated")));
    cr_assert(error_ns > 0 && error_ns < 0.05 * true_ns);
    cr_assert_leq(fabs(number_at(report, "kernels.0.total_ns") - true_ns), error_ns);
    cr_assert(item_of(report, "quality.doubts", "code", "estimated"));
    assert_count(number_at(report, "idle.idle_ns"), 0);
}

Test(numbers, warm_up_is_set_apart_and_an_outlier_is_explained)
{
    begin_report();
    for (uint64_t step = 0; step < 40; step++) {
        begin_step(step);
        if (step < 2) {
            stall(GPROF_STALL_BUILD, 100 * MS);
        }
        healthy_work();
        launch("sort", step == 25 ? 9 * MS : 100 * US);
        wait_for_device();
        end_step();
    }
    const cJSON *summary = json_at(end_report(), "step_summary");
    assert_count(number_at(summary, "warm_up.count"), 2);
    assert_count(number_at(summary, "steady.p50_ns"), 1100 * US + ENQUEUE_NS + WAKE_NS);
    assert_count(cJSON_GetArraySize(json_at(summary, "outliers")), 1);
    assert_count(number_at(summary, "outliers.0.step"), 25);
    assert_contains(json_at(summary, "outliers.0.why")->valuestring, "sort");
    cr_assert(cJSON_IsFalse(json_at(summary, "runs_ahead")));
}

Test(numbers, lost_records_withhold_idle_time)
{
    begin_report();
    launch("first", MS);
    work_on_host(50 * MS);
    launch("second", MS);
    emit((gprof_record){.kind = GPROF_RECORD_END, .end = {.closed = 1, .lost = 9}});
    const cJSON *report = end_report();
    cr_assert(cJSON_IsFalse(json_at(report, "quality.complete")));
    cr_assert(cJSON_IsFalse(json_at(report, "idle.known")));
    cr_assert(item_of(report, "quality.doubts", "code", "lost"));
}

Test(numbers, a_dumps_own_waits_get_a_doubt_and_no_advice_on_time)
{
    begin_report();
    emit((gprof_record){.kind = GPROF_RECORD_SWITCH, .switches.dump = GPROF_DUMP_OVERFLOW});
    for (int i = 0; i < 100; i++) {
        launch("checked", 100 * US);
        work_on_host(MS);
    }
    const cJSON *report = end_report();
    cr_assert(item_of(report, "quality.doubts", "code", "dump_waits"));
    cr_assert_null(json_at(report, "advice")->child);
}

static void emit_replay(uint64_t correlation, bool is_timed, bool comes_first)
{
    const gprof_record replay = {.kind = GPROF_RECORD_COMMAND,
                                 .name = "replay",
                                 .flags = is_timed ? GPROF_FLAG_TIMED : 0,
                                 .correlation = correlation};
    for (int i = 0; i < 4; i++) {
        emit(i == (comes_first ? 0 : 3) ? replay
                                        : (gprof_record){.kind = GPROF_RECORD_KERNEL,
                                                         .name = "inside",
                                                         .flags = GPROF_FLAG_REPLAYED,
                                                         .command.parent = correlation});
    }
}

Test(numbers, replayed_kernels_cast_doubt_only_if_their_replay_was_not_timed)
{
    begin_report();
    for (uint64_t i = 1; i <= 3000; i++) {
        emit_replay(i, true, i % 2);
    }
    cr_assert_null(item_of(end_report(), "quality.doubts", "code", "untimed"));

    begin_report();
    emit_replay(1, true, true);
    emit_replay(2, false, true);
    emit_replay(3, false, false);
    begin_rank(1); /* another process has correlations of its own */
    emit_replay(1, false, true);
    emit_replay(2, true, false);
    const cJSON *doubt = item_of(end_report(), "quality.doubts", "code", "untimed");
    assert_contains(json_at(doubt, "message")->valuestring, "9 commands are counted but not timed");
}
