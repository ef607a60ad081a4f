/* `diff` as a gate, on pairs of runs whose difference is known. */
#include "truth/stage/program.h"

#include <stdlib.h>

SCRATCH_SUITE(diff);

/* GPROF_TEST_PAIRS asks for more than a quick run can afford. */
static uint64_t pair_count(uint64_t usual)
{
    const char *wanted = getenv("GPROF_TEST_PAIRS");
    return wanted ? strtoull(wanted, NULL, 10) : usual;
}

static const cJSON *diff_of(const char *arguments)
{
    const ran result = run(GPROFCTL " diff --json %s", arguments);
    cr_assert(*result.out, "%s", result.err);
    const cJSON *document = parse_json(result.out);
    const bool passes = strcmp(json_at(document, "verdict")->valuestring, "pass") == 0;
    assert_count(result.status, !passes);
    return document;
}

/* Returns how much longer B took than A in all, as a share. */
static double run_both(truth_shape a, truth_shape b)
{
    b.run = a.run + 1;
    const truth *first = truth_run(&a, "a.gprof");
    const truth *second = truth_run(&b, "b.gprof");
    const double change = (double)(second->run.end_ns - second->run.start_ns) /
                          (double)(first->run.end_ns - first->run.start_ns);
    truth_forget(first);
    truth_forget(second);
    return change - 1;
}

static const cJSON *compare(truth_shape a, truth_shape b, const char *options)
{
    run_both(a, b);
    return diff_of(text_of("a.gprof b.gprof %s", options));
}

static bool has(const cJSON *object, const char *key, const char *text)
{
    return strcmp(json_at(object, key)->valuestring, text) == 0;
}

static const cJSON *row_of(const cJSON *diff, const char *label, const char *measure)
{
    for (const cJSON *row = json_at(diff, "changes")->child; row; row = row->next) {
        if (has(row, "label", label) && has(row, "measure", measure)) {
            return row;
        }
    }
    cr_assert_fail("no row for %s, %s", label, measure);
    return NULL;
}

#define assert_verdict(object, expected)                  \
    cr_assert(has(object, "verdict", expected), "%.900s", \
              (char *)keep(cJSON_PrintUnformatted(object)))

static void assert_objects(const cJSON *diff, const char *reason)
{
    assert_verdict(diff, "cannot tell");
    assert_contains((char *)keep(cJSON_Print(json_at(diff, "cannot_tell"))), reason);
}

static truth_shape slower(truth_shape shape, const char *what, double by)
{
    shape.slow = what;
    shape.slow_by = by;
    return shape;
}

Test(diff, at_most_one_pair_of_like_runs_in_a_hundred_fails)
{
    const uint64_t pairs = pair_count(100);
    uint64_t failed = 0;
    for (uint64_t seed = 0; seed < pairs; seed++) {
        const cJSON *diff = compare(truth_draw(seed), truth_draw(seed), "");
        if (!has(diff, "verdict", "pass")) {
            cr_log_warn("seed %d:\n%s", (int)seed, run(GPROFCTL " diff a.gprof b.gprof").out);
            failed++;
        }
    }
    cr_log_info("%d of %d pairs of like runs failed", (int)failed, (int)pairs);
    cr_assert_leq(failed * 100, pairs);
}

/* Plants a slowdown of the seed's choosing, and raises it until the run takes a tenth longer. */
static void plant(uint64_t seed)
{
    static const char *const places[] = {"everything", "kernels", "matmul",  "prepare", "prefill",
                                         "write",      "stall",   "rebuild", "load"};
    truth_shape a = truth_draw(seed);
    uint64_t state = ~seed;
    const char *place = places[truth_between(&state, 0, 8)];
    a.upload_ns = strcmp(place, "write") == 0 ? a.kernel_ns : a.upload_ns;
    place = strcmp(place, "prefill") == 0 && !a.prefill ? "norm" : place;
    a.load_ns /= 100; /* or only a vast slowdown of the steps would come to a tenth of the run */
    a.build_ns /= 100;
    truth_shape b = slower(a, place, 0.1);
    b.variant = truth_chance(&state, 0.5);
    const unsigned every = truth_between(&state, 3, 16);
    for (;;) {
        const truth_periodic fault = {every, (uint64_t)(b.slow_by * 4 * (double)a.kernel_ns)};
        b.stall = strcmp(place, "stall") == 0 ? fault : b.stall;
        b.rebuild = strcmp(place, "rebuild") == 0 ? fault : b.rebuild;
        b.load_ns = a.load_ns + (strcmp(place, "load") == 0 ? fault.amount : 0);
        const double change = run_both(a, b);
        if (change >= 0.1) {
            return;
        }
        b.slow_by *= fmin(0.11 / fmax(change, 0.001), 8);
    }
}

Test(diff, no_run_that_takes_a_tenth_longer_passes)
{
    const uint64_t pairs = pair_count(24);
    uint64_t named = 0;
    for (uint64_t seed = 1000; seed < 1000 + pairs; seed++) {
        plant(seed);
        const cJSON *diff = diff_of("a.gprof b.gprof");
        cr_expect(!has(diff, "verdict", "pass"), "seed %d:\n%s", (int)seed,
                  run(GPROFCTL " diff a.gprof b.gprof").out);
        named += has(diff, "verdict", "regression");
    }
    cr_log_info("%d of %d slowdowns were called regressions", (int)named, (int)pairs);
    cr_assert_geq(named * 3, pairs * 2, "it says \"cannot tell\" too often");
}

Test(diff, a_slower_kernel_shows_in_the_kernel_its_path_and_the_step)
{
    const cJSON *diff = compare(truth_plain(), slower(truth_plain(), "matmul", 1), "");
    assert_verdict(row_of(diff, "a step", "wall, mean"), "slower");
    assert_verdict(row_of(diff, "matmul", "device"), "slower");
    cr_assert_float_eq(truth_number(row_of(diff, "matmul", "device"), "change"), 1, 1e-4);
    assert_verdict(row_of(diff, "model/layer1/mlp", "device"), "slower");
    assert_verdict(row_of(diff, "every mlp", "device"), "slower");
    assert_verdict(row_of(diff, "norm", "device"), "same");
    assert_verdict(row_of(diff, "model/layer1/attention", "device"), "same");

    assert_verdict(diff_of("a.gprof b.gprof --fail-on memory"), "pass");
    assert_verdict(diff_of("a.gprof b.gprof --threshold 150"), "pass");
    assert_objects(diff_of("a.gprof b.gprof --fail-on span"), "share nothing");
    const cJSON *gain = diff_of("b.gprof a.gprof");
    assert_verdict(row_of(gain, "matmul", "device"), "faster");
    assert_verdict(gain, "pass");
}

static void launch_variants(const void *is_edited)
{
    for (int step = 0; step < 30; step++) {
        truth_step_begin(NULL, true, false);
        for (uint64_t variant = 1; variant <= 3; variant++) {
            truth_launch_variant("gemm", is_edited ? variant + 10 : variant,
                                 variant * (is_edited ? 150 : 100) * US);
        }
        truth_wait();
        truth_step_end();
    }
}

Test(diff, edited_kernels_that_share_a_name_are_compared_together)
{
    truth_play("a.gprof", NULL, launch_variants, NULL);
    truth_play("b.gprof", NULL, launch_variants, "edited");
    const cJSON *gemm = row_of(diff_of("a.gprof b.gprof"), "gemm", "device");
    assert_verdict(gemm, "slower");
    assert_count(truth_number(gemm, "a"), 600 * US);
    assert_count(truth_number(gemm, "b"), 900 * US);
}

Test(diff, noise_shrinks_with_more_steps_and_grows_when_steps_drift_together)
{
    truth_shape shape = truth_plain();
    shape.layers = 1;
    shape.drift = 0.1;
    double noise[3] = {0};
    for (shape.run = 0; shape.run < 8; shape.run += 2) {
        for (size_t i = 0; i < 3; i++) {
            shape.steps = i == 0 ? 50 : 400;
            shape.memory = i == 2 ? 0.9 : 0;
            noise[i] +=
                truth_number(row_of(compare(shape, shape, ""), "a step", "wall, mean"), "noise");
        }
    }
    cr_assert_lt(noise[1], noise[0] / 2);
    cr_assert_gt(noise[2], noise[1] * 3);
}

Test(diff, noise_that_could_hide_a_slowdown_is_no_pass)
{
    truth_shape shape = truth_plain();
    shape.steps = 12;
    shape.drift = 0.3;
    for (shape.run = 0; shape.run < 8; shape.run += 2) {
        cr_assert(!has(compare(shape, slower(shape, "everything", 0.3), ""), "verdict", "pass"));
    }
    assert_contains(run(GPROFCTL " diff a.gprof b.gprof").out, "noise leaves room for");
}

Test(diff, a_kind_is_compared_with_its_like_whatever_the_mix)
{
    truth_shape a = truth_plain();
    a.named = true;
    a.steps = 200;
    a.prefill = 20;
    a.prefill_by = 5;
    truth_shape b = a;
    b.prefill = 5;
    assert_verdict(compare(a, b, ""), "pass");

    const cJSON *diff = compare(a, slower(a, "prefill", 0.15), "--fail-on step");
    assert_verdict(row_of(diff, "a step", "wall, mean"), "same");
    assert_verdict(row_of(diff, "prefill", "wall, mean"), "slower");
    assert_verdict(row_of(diff, "decode", "wall, mean"), "same");
    assert_verdict(diff, "regression");
}

Test(diff, a_longer_tail_is_found_where_the_mean_hardly_moves)
{
    truth_shape a = truth_plain();
    a.layers = 1;
    a.steps = 900;
    truth_shape b = a;
    b.stall = (truth_periodic){50, 500 * US};
    const cJSON *diff = compare(a, b, "");
    assert_verdict(row_of(diff, "a step", "wall, mean"), "same");
    assert_verdict(row_of(diff, "a step", "p50"), "same");
    assert_verdict(row_of(diff, "a step", "p99"), "slower");
    assert_verdict(diff, "regression");
}

Test(diff, a_host_that_never_waits_goes_at_the_pace_of_its_device)
{
    truth_shape ahead = truth_plain();
    ahead.wait_every = 0;
    assert_verdict(row_of(compare(truth_plain(), ahead, ""), "a step", "wall, mean"), "same");
    assert_verdict(compare(ahead, slower(ahead, "kernels", 9), "--fail-on step"), "regression");
}

Test(diff, transfers_memory_and_start_up_have_rows_of_their_own)
{
    truth_shape a = truth_plain();
    a.upload_ns = 30 * US;
    a.build_ns = 10 * MS;
    truth_shape b = slower(a, "write", 1);
    assert_verdict(compare(a, b, "--fail-on step"), "pass");
    assert_verdict(diff_of("a.gprof b.gprof --fail-on transfer"), "regression");

    b = a;
    b.leak = (truth_periodic){1, 1 << 20};
    assert_verdict(row_of(compare(a, b, ""), "from the driver", "peak"), "larger");

    b = a;
    b.build_ns = 100 * MS;
    assert_verdict(compare(a, b, ""), "pass");
    assert_verdict(diff_of("a.gprof b.gprof --fail-on compile"), "regression");

    a.load_ns = 30 * MS;
    b.load_ns = 45 * MS;
    assert_objects(compare(a, b, ""), "start-up changed by");
    b.load_ns = 120 * MS;
    const cJSON *diff = compare(a, b, "--fail-on startup");
    assert_verdict(row_of(diff, "start-up", "wall"), "slower");
    assert_count(truth_number(row_of(diff, "start-up", "wall"), "size"), 90 * MS);
    assert_count(truth_number(diff, "regressions"), 1);
}

Test(diff, a_run_that_died_or_stopped_early_or_did_nothing_cannot_be_compared)
{
    truth_shape b = truth_plain();
    b.dies_in = 30;
    assert_objects(compare(truth_plain(), b, ""), "without closing");
    assert_objects(diff_of("b.gprof a.gprof"), "without closing");

    b = truth_plain();
    b.steps = 10;
    assert_objects(compare(truth_plain(), b, ""), "it ran 10 of the first run's 40 steps");
    assert_verdict(diff_of("a.gprof b.gprof --steps 0-9"), "pass");
    assert_objects(diff_of("a.gprof b.gprof --steps 20-30"), "no ");

    b = truth_plain();
    b.layers = 0;
    assert_objects(compare(truth_plain(), b, ""), "no kernel launch");
    cr_assert_null(strstr(run(GPROFCTL " diff a.gprof b.gprof").out, "0 regressions"));
}

/* Requests that come at leisure, and take so many milliseconds each. */
static void serve(const void *ms)
{
    for (int i = 0; i < 40; i++) {
        truth_host(200 * MS);
        const gprof_span request = gprof_span_begin("request");
        truth_host(*(const uint64_t *)ms * MS + i % 7 * US);
        gprof_span_end(request);
    }
}

Test(diff, a_slower_span_is_found_in_a_server_that_is_mostly_idle)
{
    truth_play("a.gprof", NULL, serve, &(uint64_t){2});
    truth_play("b.gprof", NULL, serve, &(uint64_t){3});
    const cJSON *diff = diff_of("a.gprof b.gprof");
    assert_verdict(row_of(diff, "the run", "wall"), "same");
    assert_verdict(row_of(diff, "request", "mean"), "slower");
    assert_verdict(diff, "regression");
}

static void work_once(const void *ms)
{
    truth_range_begin("work", NULL);
    truth_host(*(const uint64_t *)ms * MS);
    truth_range_end();
}

Test(diff, runs_with_no_steps_are_measured_once_each_unless_there_are_several)
{
    static const uint64_t lengths[] = {100, 101, 99, 120, 121, 119, 1000};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        truth_play(text_of("%d", (int)lengths[i]), NULL, work_once, &lengths[i]);
    }
    assert_verdict(diff_of("100 101"), "pass");
    assert_verdict(diff_of("100 1000"), "regression");
    assert_objects(diff_of("100 120"), "--against");
    assert_verdict(diff_of("99 100 101 --against 119 120 121"), "regression");
    assert_verdict(diff_of("99 100 101 --against 120"), "regression");
    assert_verdict(diff_of("119 120 121 --against 99 100 101"), "pass");
    assert_verdict(diff_of("99 119 100 --against 120 101 121"), "cannot tell");
    assert_count(run(GPROFCTL " diff 99 100 --against").status, 2);
}

typedef struct server {
    uint64_t seed;
    uint64_t most_wait_ms;
    uint64_t step_us;
} server;

static void serve_steps(const void *argument)
{
    server plan = *(const server *)argument;
    for (int i = 0; i < 60; i++) {
        truth_host(truth_between(&plan.seed, 0, (unsigned)plan.most_wait_ms) * MS);
        truth_step_begin(NULL, true, false);
        truth_host(plan.step_us * US);
        truth_step_end();
    }
}

Test(diff, gaps_that_may_be_waits_for_requests_neither_hide_a_slower_step_nor_count_as_one)
{
    truth_play("a.gprof", NULL, serve_steps, &(server){1, 20, 1000});
    truth_play("slower.gprof", NULL, serve_steps, &(server){2, 20, 1100});
    truth_play("quieter.gprof", NULL, serve_steps, &(server){3, 80, 1000});
    assert_verdict(row_of(diff_of("a.gprof slower.gprof"), "a step", "wall, mean"), "slower");
    assert_verdict(diff_of("a.gprof quieter.gprof --fail-on step"), "pass");
    assert_verdict(row_of(diff_of("a.gprof quieter.gprof"), "a gap", "wall, mean"), "slower");
}

static void upload_rows(const void *blocks)
{
    for (int step = 0; step < 20; step++) {
        truth_step_begin(NULL, true, false);
        truth_range_begin("load", NULL);
        for (int row = 0; row < 10; row++) {
            truth_transfer(GPROF_DIRECTION_TO_DEVICE, 4096, 5 * US, blocks || row == 9);
        }
        truth_range_end();
        truth_step_end();
    }
}

Test(diff, an_op_that_waits_more_is_named)
{
    truth_play("a.gprof", NULL, upload_rows, NULL);
    truth_play("b.gprof", NULL, upload_rows, "blocks");
    const cJSON *diff = diff_of("a.gprof b.gprof");
    assert_verdict(row_of(diff, "load", "waits"), "slower");
    assert_verdict(row_of(diff, "write", "device"), "same");
}

typedef struct loop {
    bool marked;
    int steps;
    uint64_t kernel_us;
    int working;  /* only so many of the first steps launch anything */
    int building; /* and so many build their program again */
} loop;

static void run_loop(const void *argument)
{
    const loop *self = argument;
    for (int step = 0; step < self->steps; step++) {
        truth_step_begin(NULL, self->marked, false);
        if (step < self->building) {
            truth_stalled(GPROF_STALL_BUILD, 30 * MS);
        }
        if (step < self->working) {
            truth_launch("attend", self->kernel_us * US);
            truth_launch("project", self->kernel_us * US);
        }
        truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 5 * US, true);
        truth_step_end();
    }
}

static const cJSON *compare_loops(loop a, loop b)
{
    truth_play("a.gprof", NULL, run_loop, &a);
    truth_play("b.gprof", NULL, run_loop, &b);
    return diff_of("a.gprof b.gprof");
}

Test(diff, a_run_that_stops_launching_midway_is_not_faster)
{
    assert_objects(compare_loops((loop){true, 60, 1000, 60, 0}, (loop){true, 60, 1000, 30, 0}),
                   "steady steps launch a kernel");
}

Test(diff, a_longer_run_does_not_pass_for_having_more_steps)
{
    const loop marked = {true, 60, 1000, 60, 0};
    const loop unmarked = {false, 60, 1000, 60, 0};
    assert_objects(compare_loops(marked, (loop){true, 120, 700, 120, 0}), "steps took");
    assert_objects(compare_loops(unmarked, (loop){false, 120, 1000, 120, 0}), "steps took");
    assert_verdict(diff_of("a.gprof b.gprof --steps 0-59"), "pass");
    assert_verdict(compare_loops(unmarked, (loop){false, 120, 400, 120, 0}), "pass");
    assert_verdict(compare_loops(marked, (loop){true, 120, 1000, 120, 0}), "pass");
}

Test(diff, building_the_same_kernels_again_is_no_start_up)
{
    const cJSON *diff =
        compare_loops((loop){true, 60, 1000, 60, 1}, (loop){true, 60, 1000, 60, 25});
    cr_assert(!has(diff, "verdict", "pass"));
    assert_count(truth_number(row_of(diff, "a step", "wall, mean"), "size"),
                 round(24.0 * 30 * MS / 59));
}

/* A loop on the host, slowed by a share that a neighbour on the machine changes every few steps. */
typedef struct neighbour {
    unsigned least_percent;
    unsigned most_percent;
    uint64_t stall_us; /* of the program's own, in every eighth step */
    uint64_t load_ms;
} neighbour;

static void work_beside(const void *argument)
{
    const neighbour *self = argument;
    uint64_t state = 1;
    uint64_t percent = 0;
    work_once(&self->load_ms);
    for (int step = 0; step < 96; step++) {
        if (step % 6 == 0) {
            percent = truth_between(&state, self->least_percent, self->most_percent);
        }
        truth_step_begin(NULL, true, false);
        truth_range_begin("compute", NULL);
        truth_host(MS + percent * MS / 100);
        truth_range_end();
        truth_host(step % 8 == 7 ? self->stall_us * US : 0);
        truth_step_end();
    }
}

static const cJSON *beside(neighbour b)
{
    truth_play("a.gprof", NULL, work_beside, &(neighbour){.load_ms = 20});
    truth_play("b.gprof", NULL, work_beside, &b);
    return diff_of("a.gprof b.gprof");
}

Test(diff, a_loss_no_larger_than_the_machine_is_seen_to_wander_is_not_proven)
{
    assert_objects(beside((neighbour){0, 30, .load_ms = 20}), "noise leaves room for anything");
    assert_verdict(beside((neighbour){0, 30, .load_ms = 60}), "cannot tell");
    assert_verdict(beside((neighbour){100, 130, .load_ms = 20}), "regression");
    assert_verdict(beside((neighbour){20, 20, .load_ms = 20}), "regression");
    assert_verdict(beside((neighbour){.stall_us = 1600, .load_ms = 20}), "regression");
    assert_verdict(beside((neighbour){.load_ms = 60}), "regression");
}

static void launch_after_work(const void *host_us)
{
    for (int step = 0; step < 40; step++) {
        truth_step_begin(NULL, true, false);
        truth_host(*(const uint64_t *)host_us * US);
        truth_launch("attend", MS);
        truth_wait();
        truth_step_end();
    }
}

Test(diff, commands_that_start_late_neither_prove_a_loss_nor_make_up_for_one)
{
    const truth_setting shared = {.enqueue_ns = 400 * US};
    truth_play("alone.gprof", NULL, launch_after_work, &(uint64_t){10});
    truth_play("shared.gprof", &shared, launch_after_work, &(uint64_t){10});
    truth_play("slower.gprof", NULL, launch_after_work, &(uint64_t){300});
    truth_play("both.gprof", &shared, launch_after_work, &(uint64_t){300});
    assert_objects(diff_of("alone.gprof shared.gprof"), "other programs use the device");
    assert_objects(diff_of("shared.gprof slower.gprof"), "other programs use the device");
    assert_verdict(diff_of("shared.gprof alone.gprof"), "pass");
    assert_verdict(diff_of("alone.gprof both.gprof"), "regression");
    assert_verdict(diff_of("shared.gprof both.gprof"), "regression");
}

/* A loader whose batches are ready for the first few steps, on a machine that wanders by a fifth.
 */
static void run_dry(const void *load_us)
{
    uint64_t state = *(const uint64_t *)load_us;
    for (int step = 0; step < 12; step++) {
        truth_step_begin(NULL, true, false);
        truth_range_begin("data", NULL);
        truth_host(step < 2 ? 10 * US : *(const uint64_t *)load_us * US);
        truth_range_end();
        truth_range_begin("compute", NULL);
        truth_host(truth_between(&state, 900, 1100) * US);
        truth_range_end();
        truth_step_end();
    }
}

Test(diff, a_slowdown_that_sets_in_after_some_steps_is_not_taken_for_the_machines_wander)
{
    truth_play("a.gprof", NULL, run_dry, &(uint64_t){10});
    truth_play("b.gprof", NULL, run_dry, &(uint64_t){2000});
    const cJSON *diff = diff_of("a.gprof b.gprof");
    assert_verdict(diff, "regression");
    assert_verdict(row_of(diff, "data", "host"), "slower");
}
