/* What the metrics say, of work whose true figures are known. */
#include "helpers.h"

#include <math.h>

CORE_SUITE(figures);

#define NEVER 3600000
#define assert_near(actual, expected, share)                                        \
    do {                                                                            \
        const double got = (actual);                                                \
        cr_assert_leq(fabs(got / (expected)-1), share, "%s is %.9f", #actual, got); \
    } while (0)

Test(figures, kernels_ops_devices_counters_and_faults_are_exact)
{
    start_metrics(1, "");
    gprof_counter *tokens = NULL;
    const gprof_counter_info info = {
        .size = sizeof info, .category = "server", .name = "tokens", .kind = GPROF_COUNTER_DELTA};
    assert_ok(gprof_counter_register(&info, &tokens));
    gprof_device_alloc(device, 4096, 1000, 0);
    for (int i = 0; i < 500; i++) {
        launch("loose", 2 * US);
        GPROF_SCOPE("attention");
        launch("gemm", 10 * US);
        gprof_counter_add(tokens, 3);
    }
    gprof_device_faulted(device,
                         &(gprof_device_fault){.size = sizeof(gprof_device_fault), .name = "lost"});
    const char *text = last_metrics();
    assert_count(sum_of(text, "launches_total", ""), 1000);
    assert_count(sum_of(text, "kernel_launches_total", "kernel=\"gemm\""), 500);
    assert_count(sum_of(text, "op_launches_total", "op=\"attention\""), 500);
    assert_near(sum_of(text, "kernel_seconds_total", "kernel=\"gemm\""), 0.005, 1e-6);
    assert_near(sum_of(text, "op_seconds_total", "op=\"attention\""), 0.005, 1e-6);
    assert_near(sum_of(text, "op_seconds_total", "op=\"(other)\""), 0.001, 1e-6);
    assert_near(sum_of(text, "device_busy_seconds_total", "name=\"made up\""), 0.006, 1e-6);
    assert_count(sum_of(text, "device_memory_bytes", ""), 1000);
    assert_count(sum_of(text, "host_total", "category=\"server\",name=\"tokens\""), 1500);
    assert_count(sum_of(text, "faults_total", ""), 1);
    assert_count(sum_of(text, "timed_commands_total", ""), 1000);
}

Test(figures, work_that_never_ends_is_in_flight_and_then_a_hang)
{
    start_metrics(5, ", \"dump\": {\"lite_exception\": true}, \"dumps\": {\"hang_ms\": 20}");
    gprof_device_queue stuck = 0;
    assert_ok(gprof_device_queue_create(device, 0, &stuck));
    const gprof_device_work work = {
        .size = sizeof work,
        .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, "endless", 0)};
    gprof_submission submission;
    gprof_device_submit(stuck, &work, &submission);
    gprof_device_submitted(0);
    assert_eventually(launches_in(METRICS) == 1 &&
                      sum_of(read_file(METRICS, NULL), "hangs_total", "") == 1);
    assert_count(sum_of(read_file(METRICS, NULL), "in_flight_commands", ""), 1);
    assert_ok(gprof_shutdown());
}

Test(figures, steps_are_told_apart_by_what_they_launch)
{
    start_metrics(NEVER, "");
    for (uint64_t step = 0; step < 100; step++) {
        gprof_step_begin(step);
        launch("embed", US);
        if (step % 10 == 9) {
            launch("prefill", 3000 * US);
        }
        gprof_step_end();
    }
    const char *text = last_metrics();
    assert_count(sum_of(text, "step_seconds_count", "kind=\"embed\""), 90);
    assert_count(sum_of(text, "step_seconds_count", "kind=\"prefill\""), 10);
    assert_count(sum_of(text, "step_seconds_bucket", "kind=\"prefill\",le=\"0.0025\""), 0);
    assert_count(sum_of(text, "step_seconds_bucket", "kind=\"prefill\",le=\"+Inf\""), 10);
    cr_assert_geq(sum_of(text, "step_seconds_sum", "kind=\"prefill\""), 0.029);
}

Test(figures, a_kind_that_the_host_names_rules_over_what_its_steps_launch)
{
    start_metrics(NEVER, "");
    for (uint64_t step = 0; step < 100; step++) {
        gprof_step_begin_kind(step, step < 10 ? "prompt" : step < 95 ? "token" : NULL);
        launch(step % 2 && step < 95 ? "odd" : "even", US);
        gprof_step_end();
    }
    const char *text = last_metrics();
    assert_count(sum_of(text, "step_seconds_count", "kind=\"prompt\""), 10);
    assert_count(sum_of(text, "step_seconds_count", "kind=\"token\""), 85);
    assert_count(sum_of(text, "step_seconds_count", "kind=\"even\""), 5);
}

Test(figures, spans_with_endless_names_and_no_end_leave_room_for_the_rest)
{
    start_metrics(NEVER, "");
    for (int i = 0; i < 40000; i++) {
        char name[32];
        snprintf(name, sizeof name, i % 100 ? "request %d" : "x%d", i);
        gprof_span_end(gprof_span_begin(name));
        gprof_span_begin("never ends");
    }
    for (int i = 0; i < 3; i++) {
        const gprof_span span = gprof_span_begin("late");
        usleep(3000);
        gprof_span_end(span);
    }
    const char *text = last_metrics();
    cr_assert_leq(series_of(text, "span_seconds_count", ""), 33);
    assert_count(sum_of(text, "span_seconds_count", ""), 40003);
    assert_count(sum_of(text, "span_seconds_count", "span=\"request #\""), 39600);
    assert_count(sum_of(text, "span_seconds_bucket", "span=\"late\",le=\"0.0025\""), 0);
    cr_assert_gt(sum_of(text, "lost_spans_total", ""), 0);
}

Test(figures, endless_kernels_give_few_series_that_never_fall_and_a_late_heavy_one_is_listed)
{
    start_metrics(1, "");
    double launches = 0;
    double other = 0;
    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < 1000; i++) {
            char name[32];
            snprintf(name, sizeof name, "jit_%d_%d", round, i);
            launch(name, US << (round / 2));
        }
        launches += 1000;
        assert_eventually(launches_in(METRICS) == launches);
        const char *text = read_file(METRICS, NULL);
        cr_assert_leq(series_of(text, "kernel_launches_total", ""), 33);
        cr_assert_geq(sum_of(text, "kernel_launches_total", "(other)"), other);
        other = sum_of(text, "kernel_launches_total", "(other)");
    }
    launch("heavy", 5000 * US);
    assert_near(sum_of(last_metrics(), "kernel_seconds_total", "\"heavy\""), 0.005, 1e-6);
}

Test(figures, a_kernel_has_its_name_after_the_table_of_names_has_filled)
{
    start_metrics(NEVER, "");
    for (int i = 0; i < 5000; i++) {
        char name[1000];
        snprintf(name, sizeof name, "%0990d", i);
        gprof_device_command_register(device, GPROF_RECORD_KERNEL, name, 0);
    }
    launch("compiled_last", US);
    assert_count(sum_of(last_metrics(), "kernel_launches_total", "\"compiled_last\""), 1);
}

Test(figures, names_stay_text_and_never_share_a_series)
{
    start_metrics(NEVER, "");
    char long_names[2][600] = {0};
    for (int i = 0; i < 2; i++) {
        memset(long_names[i], 'x', 590);
        long_names[i][590] = (char)('a' + i);
        launch(long_names[i], US);
    }
    launch("a\"} 1\nevil{b=\"\\é", US);
    launch("bad\xff", US);
    launch("bad\xfe", US);
    launch("(other)", US);
    const char *text = last_metrics();
    assert_contains(text, "kernel=\"a\\\"} 1\\nevil{b=\\\"\\\\é\"} 1\n");
    cr_assert_null(strpbrk(text, "\xff\xfe"));
    assert_count(series_of(text, "kernel_launches_total", ""), 7);
    cr_assert_str_eq(run("sed 's/ [^ ]*$//' " METRICS " | grep -v '^#' | sort | uniq -d").out, "");
}

static void check_estimates_under_a_budget(const char *more)
{
    start_metrics(NEVER, text_of(", \"overhead_percent\": 1%s", more));
    for (int i = 0; i < 30000; i++) {
        GPROF_SCOPE("op");
        launch("tiny", 2 * US);
    }
    const char *text = last_metrics();
    const double timed = sum_of(text, "timed_commands_total", "");
    cr_assert_lt(timed, 15000);
    assert_count(timed + sum_of(text, "sampled_out_commands_total", ""), 30000);
    assert_count(sum_of(text, "kernel_launches_total", "\"tiny\""), 30000);
    assert_near(sum_of(text, "kernel_seconds_total", "\"tiny\""), 0.06, 1e-3);
    assert_near(sum_of(text, "op_seconds_total", "\"op\""), 0.06, 1e-3);
    assert_near(sum_of(text, "device_busy_seconds_total", ""), 0.06, 1e-3);
}

Test(figures, the_budget_holds_for_metrics_alone)
{
    check_estimates_under_a_budget("");
}

Test(figures, the_budget_is_shared_with_a_flight_recorder)
{
    check_estimates_under_a_budget(
        ", \"profiling\": {\"task_time\": true}, \"flight\": {\"keep_ms\": 100}");
}
