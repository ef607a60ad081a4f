/* Traces are analysed side by side and merged, and a long one's work is shared out among lanes.
 * The answer must be the same on any number of threads, and must add up over the traces. */
#include "truth/stage/program.h"

SCRATCH_SUITE(threads);

#define RANKS 5

static const cJSON *on_any_threads(const char *arguments)
{
    const ran alone = run(GPROFCTL " report --json --threads 1 %s", arguments);
    cr_assert_eq(alone.status, 0, "%s", alone.err);
    for (int count = 2; count <= 16; count *= 8) {
        const ran shared = run(GPROFCTL " report --json --threads %d %s", count, arguments);
        cr_assert_eq(shared.status, 0, "%s", shared.err);
        cr_assert(strcmp(shared.out, alone.out) == 0, "%d threads give another answer for %s",
                  count, arguments);
    }
    return parse_json(alone.out);
}

static void run_ranks(truth_shape shape)
{
    for (unsigned rank = 0; rank < RANKS; rank++) {
        shape.run = rank;
        shape.steps += 3;
        shape.setting.config = text_of("{\"rank\": %u}", rank);
        truth_forget(truth_run(&shape, text_of("%u.gprof", rank)));
    }
}

Test(threads, one_trace_of_any_shape)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.steps = 300;
        shape.stall = (truth_periodic){.every = 37, .amount = 30 * MS};
        shape.setting.config = seed % 3 ? NULL : "{\"overhead_percent\": 1}";
        truth_forget(truth_run(&shape, "t.gprof"));
        const cJSON *report = on_any_threads(seed % 2 ? "t.gprof" : "--from 5ms t.gprof");
        cr_assert_gt(truth_number(report, "totals.records"), 1024, "no lane got a thread");
    }
}

static void run_short_steps(const void *count)
{
    for (unsigned step = 0; step < *(const unsigned *)count; step++) {
        truth_step_begin(NULL, true, false);
        truth_range_begin("op", NULL);
        truth_launch("kernel", 30 * US);
        truth_range_end();
        truth_wait();
        truth_host(step == 9000 ? 5 * MS : 20 * US);
        truth_step_end();
    }
}

Test(threads, steps_retire_while_the_lanes_are_at_work)
{
    const unsigned count = 19000;
    truth_play("t.gprof", NULL, run_short_steps, &count);
    const cJSON *report = on_any_threads("t.gprof");
    cr_assert_eq(truth_number(report, "step_summary.count"), count);
    cr_assert_eq(truth_number(report, "step_summary.launches"), 1);
    cr_assert_eq(truth_number(report, "step_summary.outliers.0.step"), 9000);
    cr_assert_eq(truth_number(report, "ops.0.device_ns"), 30.0 * US * count);
}

Test(threads, a_pipe_is_read_only_once)
{
    const unsigned count = 2000;
    truth_play("a.gprof", NULL, run_short_steps, &count);
    truth_play("b.gprof", NULL, run_short_steps, &count);
    const ran result =
        run("cat a.gprof | " GPROFCTL " report --json --threads 16 /dev/stdin b.gprof");
    cr_assert_eq(result.status, 0, "%s", result.err);
    cr_assert_eq(truth_number(parse_json(result.out), "totals.launches"), 2 * count);
}

static void assert_sum(const cJSON *all, const cJSON *const each[RANKS], const char *list,
                       const char *key)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, json_at(all, list))
    {
        const char *name = json_at(row, "name")->valuestring;
        double sum = 0;
        for (size_t rank = 0; rank < RANKS; rank++) {
            const cJSON *own = truth_item(each[rank], list, "name", name);
            sum += own ? cJSON_GetObjectItem(own, key)->valuedouble : 0;
        }
        cr_assert_eq(cJSON_GetObjectItem(row, key)->valuedouble, sum, "%s %s %s", list, name, key);
    }
}

Test(threads, ranks_add_up)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.ranges = true;
        shape.upload_ns = 50 * US;
        run_ranks(shape);
        const cJSON *all = on_any_threads("?.gprof");
        const cJSON *each[RANKS];
        for (unsigned rank = 0; rank < RANKS; rank++) {
            each[rank] = truth_report(text_of("%u.gprof", rank));
        }
        static const char *const lists[] = {"kernels", "ops", "transfers"};
        for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
            cr_assert_gt(cJSON_GetArraySize(json_at(all, lists[i])), 0);
            assert_sum(all, each, lists[i], "count");
            assert_sum(all, each, lists[i], "total_ns");
        }
        cr_assert_eq(cJSON_GetArraySize(json_at(all, "tree")),
                     cJSON_GetArraySize(json_at(each[0], "tree")));
        on_any_threads("--steps 5-12 ?.gprof");
    }
}

Test(threads, ranks_share_their_kinds_of_step)
{
    for (int named = 0; named < 2; named++) {
        truth_shape shape = truth_plain();
        shape.named = named;
        shape.prefill = 8;
        shape.prefill_by = 4;
        run_ranks(shape);
        const cJSON *all = truth_report("?.gprof");
        const cJSON *longest = truth_report("4.gprof");
        cr_assert_eq(cJSON_GetArraySize(json_at(all, "step_kinds")), 2);
        const cJSON *kind = NULL;
        cJSON_ArrayForEach(kind, json_at(longest, "step_kinds"))
        {
            const cJSON *same =
                truth_item(all, "step_kinds", "name", json_at(kind, "name")->valuestring);
            cr_assert_not_null(same);
            cr_assert_eq(truth_number(same, "count"), truth_number(kind, "count"));
        }
    }
}

/* There are more than are read at once if their steps are inferred. */
Test(threads, many_traces_are_all_read_whether_marked_or_not)
{
    truth_shape shape = truth_plain();
    truth_forget(truth_run(&shape, "marked"));
    shape.marked = false;
    truth_forget(truth_run(&shape, "unmarked"));
    run("for i in 0 1 2 3 4 5 6 7 8 9; do cp marked m$i.gprof; cp unmarked u$i.gprof; done");
    static const char *const orders[] = {"m?.gprof u?.gprof", "u?.gprof m?.gprof"};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        const cJSON *report = on_any_threads(orders[i]);
        cr_assert_eq(cJSON_GetArraySize(json_at(report, "traces")), 20);
        cr_assert(cJSON_IsTrue(json_at(report, "step_summary.inferred")));
    }
}

static void launch_kernels_of_its_own(const void *rank)
{
    for (unsigned i = 0; i < 9000; i++) {
        truth_launch_variant("kernel", 1 + i + 9000 * *(const unsigned *)rank, 10 * US);
        truth_wait();
    }
}

Test(threads, a_table_that_only_all_the_traces_fill_is_a_doubt)
{
    for (unsigned rank = 0; rank < 2; rank++) {
        truth_play(text_of("%u.gprof", rank), NULL, launch_kernels_of_its_own, &rank);
    }
    const ran result = run(GPROFCTL " report ?.gprof");
    assert_contains(result.out, "18,000 kernel launches");
    assert_contains(result.out, "kernels after the first 16384 are summed as (other)");
    assert_contains(result.out, "than a table of the report keeps apart");
}

static void run_ops_of_its_own(const void *rank)
{
    for (unsigned step = 0; step < 10; step++) {
        truth_step_begin(NULL, true, false);
        for (unsigned i = 0; i < 900; i++) {
            const unsigned number = 9000 * *(const unsigned *)rank + 900 * step + i;
            truth_range_begin(text_of("op%u", number * 5 / 9), NULL);
            truth_launch_variant("kernel", 1 + number, 10 * US);
            truth_range_end();
        }
        truth_wait();
        truth_step_end();
    }
}

Test(threads, rows_that_the_merge_sums_as_other_have_no_time_for_each_step)
{
    for (unsigned rank = 0; rank < 2; rank++) {
        truth_play(text_of("%u.gprof", rank), NULL, run_ops_of_its_own, &rank);
    }
    const cJSON *report = truth_report("?.gprof");
    const cJSON *op = truth_item(report, "ops", "name", "(other)");
    cr_assert(cJSON_IsNull(json_at(op, "self_per_step")));
    cr_assert(cJSON_IsNull(json_at(op, "device_per_step")));
    cr_assert(cJSON_IsNull(json_at(truth_item(report, "kernels", "name", "(other)"), "per_step")));
    cr_assert_eq(truth_number(truth_item(report, "kernels", "name", "kernel"), "per_step.count"),
                 1);
}
