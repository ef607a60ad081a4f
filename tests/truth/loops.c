/* Training loops as scripts write them: the batch is fetched before the step begins. */
#include "truth/stage/program.h"

#include <gprof/annotate.h>
#include <gprof/pool.h>
#include <gprof/switches.h>

SCRATCH_SUITE(loops);

typedef struct loop {
    uint64_t fetch_ns;
    bool has_device;
} loop;

static void spend(gprof_phase phase, uint64_t ns)
{
    truth_phase_begin(phase);
    truth_host(ns);
    truth_range_end();
}

/* Each step takes two batches, and fetches only the second itself. */
static void accumulate(const void *argument)
{
    const loop *self = argument;
    for (int step = 0; step < 20; step++) {
        spend(GPROF_PHASE_DATA, self->fetch_ns);
        truth_host(MS);
        truth_step_begin("step", true, false);
        spend(GPROF_PHASE_FORWARD, 4 * MS);
        spend(GPROF_PHASE_DATA, self->fetch_ns);
        spend(GPROF_PHASE_FORWARD, 4 * MS);
        if (self->has_device) {
            truth_launch("model", MS);
        }
        truth_step_end();
    }
    truth_wait();
}

static const cJSON *report_of(void (*script)(const void *), const void *argument)
{
    truth_play("a.gprof", NULL, script, argument);
    return truth_report("a.gprof --steps 1-");
}

Test(loops, a_phase_between_steps_is_in_the_table_of_phases)
{
    truth_play("a.gprof", NULL, accumulate, &(loop){.fetch_ns = 20 * MS});
    const cJSON *report = truth_report("a.gprof");
    const cJSON *data = truth_item(report, "step_summary.phases", "name", "data");
    const cJSON *other = truth_item(report, "step_summary.phases", "name", "other");
    const double steps = truth_number(report, "step_summary.steady.count");
    const double gaps = steps < 20 ? steps : 19; /* the first step has none */
    assert_count(truth_number(data, "host_ns"), 20 * MS);
    cr_assert_float_eq(truth_number(data, "before_ns") * steps, gaps * 20 * MS, steps);
    cr_assert_float_eq(truth_number(other, "before_ns") * steps, gaps * MS, steps);
    cr_assert_float_eq(truth_number(data, "share_with_gaps"), 40.0 / 49, 0.005);
    assert_contains(run(GPROFCTL " report a.gprof").out, "host, a step  between steps  share\n");
}

Test(loops, slow_data_is_found_where_no_idle_device_shows_it)
{
    const cJSON *report = report_of(accumulate, &(loop){.fetch_ns = 20 * MS});
    const cJSON *finding = truth_item(report, "advice", "rule", "slow_data");
    cr_assert_not_null(finding);
    cr_assert_float_eq(truth_number(finding, "share"), 40.0 / 49, 0.03);

    report = report_of(accumulate, &(loop){.fetch_ns = 100 * US});
    cr_assert_null(truth_item(report, "advice", "rule", "slow_data"));
    report = report_of(accumulate, &(loop){.fetch_ns = 20 * MS, .has_device = true});
    cr_assert_null(truth_item(report, "advice", "rule", "slow_data"));
}

/* The weights and a step's activations are each far larger than all that it keeps. */
static void keep_outputs(const void *unused)
{
    (void)unused;
    static const char block;
    const gprof_pool pool = gprof_pool_create("tensors");
    gprof_pool_alloc(pool, &block, 0, 1 << 30, "weights");
    for (uint64_t step = 0; step < 20; step++) {
        truth_step_begin("step", true, false);
        truth_range_begin("body", NULL);
        gprof_pool_alloc(pool, &block, 1, 1 << 28, "tensor");
        truth_host(MS);
        truth_range_end();
        truth_range_begin("head", NULL);
        gprof_pool_alloc(pool, &block, 2 + step, 1024, "tensor");
        truth_range_end();
        gprof_pool_free(pool, &block, 1);
        truth_step_end();
    }
    gprof_pool_reset(pool);
}

Test(loops, memory_that_grows_is_traced_to_its_op)
{
    const cJSON *finding =
        truth_item(report_of(keep_outputs, NULL), "advice", "rule", "memory_growth");
    assert_count(truth_number(finding, "evidence.grower.bytes"), 18 * 1024);
    assert_contains(json_at(finding, "message")->valuestring, "is \"tensor\" from op head.");
}

/* The upload belongs to no step either, and the device finishes it while the next is under way. */
static void fetch_and_upload(const void *unused)
{
    (void)unused;
    for (int step = 0; step < 20; step++) {
        spend(GPROF_PHASE_DATA, 90 * MS);
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, 1 << 20, MS, false);
        truth_step_begin("step", true, false);
        truth_launch("model", 9 * MS);
        truth_wait();
        truth_step_end();
    }
}

Test(loops, chosen_steps_come_with_the_gap_before_each)
{
    const truth *played = truth_play("a.gprof", NULL, fetch_and_upload, NULL);
    const cJSON *report = truth_report("a.gprof --steps 5-7,12");
    assert_count(truth_number(report, "step_summary.pace_ns"), truth_pace_ns(played, 1));
    assert_count(truth_number(report, "totals.copies"), 4);
    assert_count(truth_number(truth_item(report, "ops", "name", "data"), "count"), 4);
    assert_contains(json_at(report, "advice.0.message")->valuestring, "in op data");

    const char *timeline = GPROFCTL " export a.gprof -f chrome --steps 5-7,12";
    cr_assert_str_eq(run("%s | grep -o '\"name\":\"data\"' | wc -l", timeline).out, "4\n");
    cr_assert_eq(run(GPROFCTL " report a.gprof --steps 20").status, 1);
}

/* The longest inputs come first, and only the very first step is cold. */
static void embed_by_length(const void *unused)
{
    (void)unused;
    for (uint64_t step = 0; step < 30; step++) {
        const uint64_t length = 200 - 6 * step;
        truth_step_begin("step", true, false);
        truth_host(step == 0 ? SECOND : 0);
        truth_launch_sized("model", 1024 * length, 50 * US * length);
        truth_wait();
        truth_step_end();
    }
}

Test(loops, a_step_with_more_to_do_is_no_warm_up)
{
    const truth_setting setting = {.profiling =
                                       GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_DEVICE};
    truth_play("a.gprof", &setting, embed_by_length, NULL);
    assert_count(truth_number(truth_report("a.gprof"), "start_up.steps"), 1);
}

/* After each step comes a kernel of no step, as for a moving average of the weights. */
static void fetch_and_average(const void *extra_ns)
{
    for (int step = 0; step < 40; step++) {
        spend(GPROF_PHASE_DATA, 2 * MS + *(const uint64_t *)extra_ns);
        truth_step_begin("step", true, false);
        truth_launch("model", 9 * MS);
        truth_wait();
        truth_step_end();
        truth_launch("average", MS + *(const uint64_t *)extra_ns);
    }
    truth_wait();
}

Test(loops, diff_names_what_got_slower_between_steps)
{
    truth_play("a.gprof", NULL, fetch_and_average, &(uint64_t){0});
    truth_play("b.gprof", NULL, fetch_and_average, &(uint64_t){5 * MS});
    const cJSON *diff = parse_json(run(GPROFCTL " diff a.gprof b.gprof --json").out);
    const char *const names[] = {"data", "average"};
    for (size_t i = 0; i < 2; i++) {
        const cJSON *row = truth_item(diff, "changes", "name", names[i]);
        cr_assert(cJSON_IsTrue(json_at(row, "regression")), "%s", names[i]);
        cr_assert_float_eq(truth_number(row, "size"), 5.0 * MS, 0.2 * MS, "%s", names[i]);
    }
}
