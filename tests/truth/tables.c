/* What the text's tables put first, and how they name it. */
#include "truth/stage/stage.h"

#include <string.h>

SCRATCH_SUITE(tables);

#define LONG_NAME "void library::(anonymous namespace)::gather<float>(float const*, long, long)"

static void run_two_ops(const void *unused)
{
    (void)unused;
    for (unsigned step = 0; step < 20; step++) {
        truth_step_begin(NULL, true, false);
        truth_stalled(GPROF_STALL_BUILD, step == 0 ? 50 * MS : 0);
        truth_range_begin("on_host", NULL);
        truth_host(3 * MS);
        truth_range_end();
        truth_range_begin("on_device", NULL);
        truth_launch("kernel", MS);
        truth_range_end();
        truth_wait();
        truth_step_end();
    }
}

Test(tables, ops_on_the_host_go_by_their_own_total_with_start_up_too)
{
    truth_play("t.gprof", NULL, run_two_ops, NULL);
    const char *table =
        strstr(run(GPROFCTL " report -s ops t.gprof").out, "Ops on the host, with start-up");
    cr_assert_not_null(table);
    const char *longest = strstr(table, "on_host");
    cr_assert_not_null(longest);
    assert_contains(longest, "on_device");
}

static void run_rank(const void *kernel_ns)
{
    for (unsigned step = 0; step < 30; step++) {
        truth_step_begin(NULL, true, false);
        truth_host(MS);
        truth_launch(LONG_NAME, *(const uint64_t *)kernel_ns * (step == 20 ? 5 : 1));
        truth_wait();
        truth_step_end();
        truth_host(3 * MS);
    }
    truth_launch(LONG_NAME, 1000 * MS);
    truth_die();
}

Test(tables, a_rank_has_its_period_and_a_kernel_its_brief_name)
{
    for (unsigned rank = 0; rank < 2; rank++) {
        const truth_setting setting = {.config = text_of("{\"rank\": %u}", rank)};
        truth_play(text_of("%u.gprof", rank), &setting, run_rank, &(uint64_t){(4 + rank) * MS});
    }
    const cJSON *report = truth_report("?.gprof");
    cr_assert_float_eq(truth_number(report, "traces.0.pace_ns") -
                           truth_number(report, "traces.0.step_mean_ns"),
                       3 * MS, 0.2 * MS);
    cr_assert_float_eq(truth_number(report, "traces.0.pace_ns"),
                       truth_number(truth_report("0.gprof"), "step_summary.pace_ns"), 1);
    cr_assert_str_eq(json_at(report, "in_flight.0.name")->valuestring, LONG_NAME);
    cr_assert_str_eq(json_at(report, "in_flight.0.label")->valuestring, "gather<float>");
    assert_contains(json_at(report, "step_summary.outliers.0.why")->valuestring,
                    "in kernel gather<float>");
    assert_contains(json_at(report, "stragglers.0.where")->valuestring, "in kernel gather<float>");
    const char *text = run(GPROFCTL " report -s faults,ranks ?.gprof").out;
    cr_assert_null(strstr(text, "void library"), "%s", text);
}
