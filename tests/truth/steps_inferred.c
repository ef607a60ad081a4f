/* What is taken for a step in a program that marks none, and what is not. */
#include "truth/stage/program.h"

#include <stdio.h>

SCRATCH_SUITE(inferred);

#define TOKENS 30
#define LAYERS 6

static const cJSON *report_of(void (*script)(const void *), const void *argument)
{
    truth_play("a.gprof", NULL, script, argument);
    return truth_report("a.gprof");
}

static void assert_steps(const cJSON *report, unsigned count, double launches)
{
    assert_count(truth_number(report, "step_summary.count"), count);
    cr_assert_eq(cJSON_IsTrue(json_at(report, "step_summary.inferred")), count != 0);
    if (launches != 0) {
        cr_assert_eq(truth_number(report, "step_summary.launches"), launches);
    }
}

static void launch_numbered(const char *stem, unsigned number, uint64_t ns)
{
    char name[32];
    snprintf(name, sizeof name, "%s%u", stem, number);
    truth_launch(name, ns);
}

static void read_back(void)
{
    truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 3 * US, true);
}

typedef struct decoder {
    bool has_head;
    bool waits_after_each_kernel;
    bool waits_after_each_layer;
    bool reads_in_the_middle;
    bool compiles_for_each_length;
    bool loads_first;
    bool reads_nothing;
    unsigned tokens;
} decoder;

static void run_layer(const decoder *model, unsigned token)
{
    static const char *const kernels[] = {"norm", "matmul", NULL, "add", "norm", "matmul", "gelu"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (kernels[i]) {
            truth_launch(kernels[i], 20 * US);
        } else {
            launch_numbered("scores", model->compiles_for_each_length ? token : 0, 20 * US);
        }
        if (model->waits_after_each_kernel) {
            truth_wait();
        }
    }
    if (model->waits_after_each_layer) {
        truth_wait();
    }
}

static void decode(const void *argument)
{
    const decoder *model = argument;
    for (unsigned i = 0; model->loads_first && i < 400; i++) {
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, 1 << 20, MS, false);
        truth_launch("cast", 5 * US);
        truth_wait();
    }
    for (unsigned token = 0; token < (model->tokens ? model->tokens : TOKENS); token++) {
        truth_host(100 * US);
        for (unsigned layer = 0; layer < LAYERS; layer++) {
            run_layer(model, token);
        }
        if (model->reads_in_the_middle) {
            read_back();
        }
        if (model->has_head) {
            truth_launch("logits", 50 * US);
            truth_launch("argmax", 5 * US);
        }
        if (model->reads_nothing) {
            truth_wait();
        } else {
            read_back();
        }
    }
}

Test(inferred, a_step_is_the_token_and_not_the_layer)
{
    static const decoder models[] = {
        {0},
        {.reads_nothing = true},
        {.has_head = true},
        {.waits_after_each_kernel = true},
        {.has_head = true, .waits_after_each_kernel = true},
        {.has_head = true, .waits_after_each_layer = true},
        {.has_head = true, .reads_in_the_middle = true},
        {.has_head = true, .compiles_for_each_length = true},
        {.has_head = true, .loads_first = true},
        {.reads_nothing = true, .loads_first = true},
    };
    for (size_t i = 0; i < sizeof models / sizeof *models; i++) {
        const cJSON *report = report_of(decode, &models[i]);
        cr_assert_eq(truth_number(report, "step_summary.count"), TOKENS, "model %zu: %g", i,
                     truth_number(report, "step_summary.count"));
        assert_steps(report, TOKENS, 7 * LAYERS + 2 * models[i].has_head);
        cr_assert_eq(cJSON_GetArraySize(json_at(report, "step_kinds")), 1, "model %zu", i);
        assert_count(truth_number(report, "step_summary.outlier_count"), 0);
        assert_count(truth_number(report, "start_up.loading.total_ns"),
                     400 * MS * models[i].loads_first);
    }
}

Test(inferred, a_run_longer_than_what_is_looked_at_or_held_back_has_all_its_steps)
{
    const cJSON *report = report_of(decode, &(decoder){.has_head = true, .tokens = 2500});
    assert_steps(report, 2500, 7 * LAYERS + 2);
    assert_count(truth_number(report, "step_summary.period.min_ns"),
                 truth_number(report, "step_summary.period.max_ns"));
    cr_assert_null(truth_item(report, "quality.doubts", "code", "steps_unsure"));
}

Test(inferred, too_few_tokens_are_not_cut_into_their_layers)
{
    for (unsigned tokens = 1; tokens <= 5; tokens++) {
        const cJSON *report = report_of(decode, &(decoder){.has_head = true, .tokens = tokens});
        assert_steps(report, tokens < 4 ? 0 : tokens, 0);
    }
}

/* Its optimizer fills its state with a kernel that each step also launches once. */
static void train_and_log(const void *argument)
{
    for (unsigned step = 0; step < 60; step++) {
        truth_host(200 * US);
        for (unsigned i = 0; i < 150; i++) {
            if (i == 50) {
                truth_launch("fill", US);
            }
            launch_numbered("kernel", i, 10 * US);
        }
        for (unsigned i = 0; step == 0 && i < 100; i++) {
            truth_launch("fill", US);
        }
        truth_launch("update", 10 * US);
        if (argument && step % 10 == 9) {
            read_back();
        }
    }
    truth_wait();
}

Test(inferred, a_training_loop_that_seldom_or_never_waits_has_its_steps)
{
    for (int logs = 0; logs < 2; logs++) {
        const cJSON *report = report_of(train_and_log, logs ? "" : NULL);
        assert_count(truth_number(report, "step_summary.launches"), 152);
        cr_assert_float_eq(truth_number(report, "step_summary.count"), 60, 1);
    }
}

static void wander(const void *argument)
{
    uint64_t state = *(const uint64_t *)argument;
    const unsigned names = (const unsigned[]){3, 6, 20, 5000}[state % 4];
    const double waits = (const double[]){0, 0.05, 0.2}[state % 3];
    for (unsigned i = 0; i < 600; i++) {
        truth_range_begin("op", NULL);
        launch_numbered("kernel", truth_between(&state, 1, names), 20 * US);
        truth_range_end();
        if (truth_chance(&state, waits)) {
            read_back();
        }
    }
    truth_wait();
}

Test(inferred, nothing_is_inferred_where_nothing_repeats)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        const cJSON *report = report_of(wander, &seed);
        cr_assert_eq(truth_number(report, "step_summary.count"), 0, "seed %d", (int)seed);
        cr_assert(cJSON_IsFalse(json_at(report, "step_summary.inferred")));
        cr_assert(cJSON_IsNull(json_at(report, "start_up.total_ns")));
    }
}

#define REQUESTS 90

static void serve(const void *argument)
{
    const unsigned queue = *(const unsigned *)argument;
    uint64_t state = queue;
    truth_use(0, queue);
    for (unsigned i = 0; i < REQUESTS; i++) {
        truth_host(truth_between(&state, 1, 20000) * US);
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, 4096, 10 * US, false);
        const char *model =
            (const char *[]){"detect", "embed", "rank"}[truth_between(&state, 0, 2)];
        for (unsigned part = 0; part < 4; part++) {
            truth_host(30 * US);
            launch_numbered(model, part, model[0] == 'd' ? 800 * US : 200 * US);
        }
        read_back();
    }
}

static void serve_on_threads(const void *argument)
{
    static const unsigned queues[] = {0, 1, 2};
    truth_thread *threads[3];
    for (unsigned i = 0; i < *(const unsigned *)argument; i++) {
        threads[i] = truth_spawn(serve, &queues[i]);
    }
    for (unsigned i = 0; i < *(const unsigned *)argument; i++) {
        truth_join(threads[i]);
    }
}

Test(inferred, a_servers_steps_are_its_requests_without_the_waits_for_them)
{
    for (unsigned threads = 1; threads <= 3; threads += 2) {
        const cJSON *report = report_of(serve_on_threads, &threads);
        assert_steps(report, threads * REQUESTS, 4);
        assert_count(cJSON_GetArraySize(json_at(report, "step_kinds")), 3);
        assert_count(truth_number(report, "step_summary.outlier_count"), 0);
        const cJSON *detect = truth_item(report, "step_kinds", "name", "detect0");
        cr_assert_float_eq(truth_number(detect, "steady.p50_ns"), 3200.0 * US, 100.0 * US);
        cr_assert_float_eq(truth_number(report, "step_summary.steps_per_s"), threads * 88.0,
                           threads * 15.0);
    }
}

static void chat(const void *argument)
{
    uint64_t state = 1;
    for (unsigned request = 0; request < *(const unsigned *)argument; request++) {
        truth_host(truth_between(&state, 100, 2000) * MS);
        for (unsigned token = 0; token < 25; token++) {
            truth_host(100 * US);
            truth_launch("embed", 10 * US);
            for (unsigned layer = 0; layer < LAYERS; layer++) {
                truth_launch("norm", 10 * US);
                truth_launch(token ? "gemv" : "gemm", token ? 100 * US : 2 * MS);
                truth_launch("add", 10 * US);
            }
            read_back();
        }
    }
}

Test(inferred, the_wait_for_a_prompt_is_no_part_of_its_prefill)
{
    const cJSON *report = report_of(chat, &(unsigned){12});
    assert_steps(report, 12 * 25, 1 + 3 * LAYERS);
    const cJSON *prefill = truth_item(report, "step_kinds", "name", "gemm");
    assert_count(truth_number(prefill, "count"), 12);
    cr_assert_float_eq(truth_number(prefill, "steady.max_ns"), 12.25 * MS, 50.0 * US);
    cr_assert_float_eq(truth_number(prefill, "share"), 0.36, 0.02);
    assert_count(truth_number(report, "step_summary.outlier_count"), 0);
}

Test(inferred, a_lone_prefill_is_a_kind_that_only_start_up_has)
{
    const cJSON *report = report_of(chat, &(unsigned){1});
    assert_count(truth_number(truth_item(report, "step_kinds", "name", "gemm"), "warm_up.count"),
                 1);
    assert_count(truth_number(truth_item(report, "step_kinds", "name", "step"), "steady.count"),
                 24);
}

/* As XLA's: each candidate is built, timed twice, and its output checked and read back. */
static void tune(const void *argument)
{
    for (uint64_t candidate = 0; candidate < 8; candidate++) {
        truth_stalled(GPROF_STALL_BUILD, 30 * MS);
        for (int turn = 0; turn < 2; turn++) {
            truth_launch_variant(argument, candidate, 300 * US);
            truth_wait();
            truth_launch("check", 20 * US);
            read_back();
        }
    }
}

static void tune_and_run(const void *argument)
{
    truth_launch("iota", 5 * US);
    truth_join(truth_spawn(tune, "gemm"));
    truth_join(truth_spawn(tune, "reduce"));
    for (unsigned step = 0; step < *(const unsigned *)argument; step++) {
        truth_host(100 * US);
        truth_launch("gemm", 300 * US);
        truth_launch("tanh", 20 * US);
        truth_launch("reduce", 300 * US);
        read_back();
    }
    truth_join(truth_spawn(tune, "mean"));
    truth_launch("mean", 300 * US);
    truth_wait();
}

Test(inferred, a_compilers_trials_of_its_kernels_are_no_steps)
{
    assert_steps(report_of(tune_and_run, &(unsigned){1}), 0, 0);
    const cJSON *report = report_of(tune_and_run, &(unsigned){12});
    assert_steps(report, 12, 3);
    cr_assert_lt(truth_number(report, "step_summary.period.max_ns"), (double)MS);
    cr_assert_gt(truth_number(report, "start_up.total_ns"), 16 * 30.0 * MS);
}

static void serve_one_kernel(const void *unused)
{
    (void)unused;
    for (unsigned request = 0; request < 40; request++) {
        if (request < 4) {
            truth_stalled(GPROF_STALL_BUILD, 30 * MS);
        }
        truth_host(MS);
        truth_launch("model", 300 * US);
        read_back();
    }
}

static void serve_on_a_worker(const void *unused)
{
    truth_join(truth_spawn(serve_one_kernel, unused));
}

Test(inferred, a_worker_that_waits_for_each_launch_but_stops_building_has_steps)
{
    assert_steps(report_of(serve_on_a_worker, NULL), 40, 1);
}

/* After its loop and a long pause, it launches a little more or it does not, and then cleans up. */
static void run_and_clean_up(const void *launches_more)
{
    for (unsigned step = 0; step < 30; step++) {
        truth_host(500 * US);
        truth_transfer(GPROF_DIRECTION_TO_DEVICE, 4096, 10 * US, false);
        for (unsigned i = 0; i < 10; i++) {
            launch_numbered("kernel", i, 100 * US);
        }
        if (!launches_more) {
            read_back();
        }
    }
    truth_host(200 * MS);
    if (launches_more) {
        truth_launch("mean", 10 * US);
    }
    read_back();
    truth_wait();
}

Test(inferred, what_follows_the_loop_is_no_part_of_its_last_step)
{
    for (int launches_more = 0; launches_more < 2; launches_more++) {
        const cJSON *report = report_of(run_and_clean_up, launches_more ? "" : NULL);
        assert_steps(report, 30, 10);
        cr_assert_lt(truth_number(report, "step_summary.period.max_ns"), 2.0 * MS);
    }
}

static void simulate(const void *unused)
{
    (void)unused;
    static const char *const stages[] = {"setup", "forces", "move", "forces", "output"};
    truth_range_begin("main", NULL);
    for (unsigned i = 0; i < 1 + 4 * 50; i++) {
        truth_range_begin(stages[i ? 1 + (i - 1) % 4 : 0], NULL);
        truth_host(i == 0 ? SECOND : i == 4 * 30 + 2 ? 21 * MS : MS);
        truth_range_end();
    }
    truth_range_end();
}

Test(inferred, a_host_with_no_device_has_the_steps_that_its_ranges_show)
{
    const cJSON *report = report_of(simulate, NULL);
    assert_steps(report, 50, 0);
    assert_count(truth_number(report, "step_summary.period.p50_ns"), 4 * MS);
    assert_count(truth_number(report, "step_summary.outliers.0.step"), 30);
    assert_contains(json_at(report, "step_summary.outliers.0.why")->valuestring, "in op move");
    cr_assert_geq(truth_number(report, "start_up.total_ns"), (double)SECOND);
}

Test(inferred, the_steps_at_a_hole_are_left_out_of_the_steady_figures)
{
    truth_shape shape = truth_plain();
    shape.marked = false;
    shape.hole_from = 10;
    shape.hole_steps = 8;
    const truth *played = truth_run(&shape, "a.gprof");
    const cJSON *report = truth_report("a.gprof");
    assert_steps(report, 32, 6);
    assert_count(truth_number(report, "step_summary.period.max_ns"),
                 played->steps[5].done_ns - played->steps[4].done_ns);
}
