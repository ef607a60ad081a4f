/* What belongs to the steady steps and what does not: late warm-up, the time after the last step,
 * waits for requests, and other programs. */
#include "truth/stage/random.h"
#include "truth/stage/stage.h"

#include <gprof/gprof.h>

SCRATCH_SUITE(set_apart);

/* From one step's read-back to the next's, with the stage's time to wake and to submit. */
#define STEP_NS (3 * MS + 17 * US)

static void run_model(const char *kernel)
{
    truth_launch("embed", MS);
    truth_launch(kernel, 2 * MS);
    truth_transfer(GPROF_DIRECTION_TO_HOST, 4, 5 * US, true);
}

static const cJSON *kind_in(const cJSON *report, const char *name)
{
    return truth_item(report, "step_kinds", "name", name);
}

static const char *text_report(const char *arguments)
{
    return run(GPROFCTL " report %s", arguments).out;
}

typedef struct training {
    bool marked;
    bool named;
    uint64_t build_ns;
    bool builds_each_round; /* of evaluation */
} training;

/* The last ten of each fifty steps evaluate, with a kernel of their own. */
static void train_and_evaluate(const void *argument)
{
    const training *self = argument;
    for (int step = 0; step < 200; step++) {
        const bool evaluates = step % 50 >= 40;
        truth_step_begin(evaluates ? "score" : "learn", self->marked, self->named);
        if (step == 0 || step == 40 || (self->builds_each_round && step % 50 == 40)) {
            truth_stalled(GPROF_STALL_BUILD, self->build_ns);
        }
        run_model(evaluates ? "score" : "learn");
        truth_step_end();
    }
}

Test(set_apart, a_kind_that_first_comes_late_has_its_own_warm_up)
{
    for (int i = 0; i < 3; i++) {
        truth_play("a.gprof", NULL, train_and_evaluate, &(training){i > 0, i > 1, 500 * MS, false});
        const cJSON *report = truth_report("a.gprof");
        assert_count(truth_number(kind_in(report, "score"), "steady.count"), 39);
        assert_count(truth_number(kind_in(report, "score"), "pace_ns"), STEP_NS);
        assert_count(truth_number(report, "step_summary.outlier_count"), 0);
        assert_count(truth_number(report, "start_up.builds.total_ns"), 1000 * MS);
        cr_assert_float_eq(truth_number(report, "start_up.late_steps.total_ns"), 500 * MS + STEP_NS,
                           100 * US);
        cr_assert_float_eq(truth_number(report, "start_up.total_ns"), 1000 * MS + 2 * STEP_NS,
                           100 * US);
        cr_assert_lt(truth_number(report, "idle.steady.share"), 0.01);
        cr_assert_null(json_at(report, "advice")->child);
    }
}

Test(set_apart, a_kind_that_goes_on_compiling_has_a_fault)
{
    truth_play("a.gprof", NULL, train_and_evaluate, &(training){true, true, 500 * MS, true});
    const cJSON *report = truth_report("a.gprof");
    assert_count(truth_number(report, "start_up.late_steps.count"), 0);
    assert_count(truth_number(truth_item(report, "advice", "rule", "build_in_step"), "cost_ns"),
                 2000 * MS);
}

Test(set_apart, a_cold_cache_in_late_warm_up_fails_no_gate)
{
    for (int i = 0; i < 3; i++) {
        truth_play("a.gprof", NULL, train_and_evaluate, &(training){i > 0, i > 1, 100 * US, false});
        truth_play("b.gprof", NULL, train_and_evaluate, &(training){i > 0, i > 1, 500 * MS, false});
        const ran diff = run(GPROFCTL " diff --json a.gprof b.gprof");
        cr_assert_eq(diff.status, 0, "%d: %.2000s", i, diff.out);
        cr_assert_geq(truth_number(parse_json(diff.out), "steps"), 190);
    }
}

static void save_at_the_end(const void *unused)
{
    (void)unused;
    for (int step = 0; step < 20; step++) {
        truth_step_begin(NULL, true, false);
        run_model("learn");
        truth_step_end();
    }
    truth_range_begin("save", NULL);
    truth_host(2 * SECOND);
    truth_range_end();
}

Test(set_apart, the_time_after_the_last_step_is_shown)
{
    truth_play("a.gprof", NULL, save_at_the_end, NULL);
    assert_count(truth_number(truth_report("a.gprof"), "start_up.after_ns"), 2 * SECOND);
    assert_contains(text_report("a.gprof"), "After the last step: 2.00 s");
}

typedef struct pauses {
    bool marked;
    bool trains;
    bool has_spans;
    unsigned least_ms;
    unsigned most_ms;
} pauses;

static void pause_before_each_step(const void *argument)
{
    const pauses *self = argument;
    uint64_t state = 1;
    for (int step = 0; step < 60; step++) {
        truth_host(truth_between(&state, self->least_ms, self->most_ms) * MS);
        const gprof_span request = self->has_spans ? gprof_span_begin("request") : 0;
        truth_step_begin(NULL, self->marked, false);
        truth_phase_begin(self->trains ? GPROF_PHASE_BACKWARD : GPROF_PHASE_FORWARD);
        run_model("attend");
        truth_range_end();
        truth_step_end();
        gprof_span_end(request);
    }
}

Test(set_apart, a_server_that_marks_nothing_is_not_blamed_for_its_waiting)
{
    truth_play("a.gprof", NULL, pause_before_each_step, &(pauses){.least_ms = 1, .most_ms = 80});
    const cJSON *report = truth_report("a.gprof");
    assert_count(cJSON_GetArraySize(json_at(report, "advice")), 1);
    cr_assert_str_eq(json_at(report, "advice.0.rule")->valuestring, "between_steps");
    /* The kind's rate is that of its work, and the summary's what the run achieved. */
    cr_assert_float_eq(truth_number(report, "step_kinds.0.steps_per_s"), 1e9 / STEP_NS, 1);
    cr_assert_lt(truth_number(report, "step_summary.steps_per_s"), 30);

    truth_play("a.gprof", NULL, pause_before_each_step, &(pauses){.least_ms = 40, .most_ms = 40});
    cr_assert_str_eq(json_at(truth_report("a.gprof"), "advice.0.rule")->valuestring, "late_host");
}

Test(set_apart, a_training_loops_gaps_count_however_they_vary)
{
    truth_play("a.gprof", NULL, pause_before_each_step,
               &(pauses){.marked = true, .trains = true, .least_ms = 1, .most_ms = 80});
    cr_assert(cJSON_IsTrue(json_at(truth_report("a.gprof"), "step_kinds.0.counts_gaps")));
}

Test(set_apart, requests_that_come_regularly_but_seldom_are_no_regression)
{
    pauses server = {.marked = true, .has_spans = true, .least_ms = 20, .most_ms = 20};
    truth_play("a.gprof", NULL, pause_before_each_step, &server);
    server.least_ms = server.most_ms = 60;
    truth_play("b.gprof", NULL, pause_before_each_step, &server);
    assert_contains(text_report("b.gprof"), "3.02 ms a step");
    const ran diff = run(GPROFCTL " diff a.gprof b.gprof");
    cr_assert_eq(diff.status, 0, "%s", diff.out);
}

/* Only the range around the loop begins in start-up. */
static void loop_on_the_cpu(const void *stall_ms)
{
    truth_range_begin("main", NULL);
    truth_host(SECOND);
    for (int step = 0; step < 49; step++) {
        truth_step_begin(NULL, true, false);
        truth_range_begin("infer", NULL);
        truth_host(10 * MS);
        truth_range_end();
        truth_range_begin("write", NULL);
        truth_host(MS + (step % 8 == 7 ? *(const uint64_t *)stall_ms * MS : 0));
        truth_range_end();
        truth_step_end();
    }
    truth_range_end();
}

Test(set_apart, a_stall_in_every_eighth_step_is_found_without_a_device)
{
    truth_play("a.gprof", NULL, loop_on_the_cpu, &(uint64_t){200});
    const cJSON *report = truth_report("a.gprof");
    assert_count(truth_number(report, "step_summary.outlier_extra_ns"), 6 * (200 * MS));
    cr_assert_str_eq(json_at(report, "advice.0.rule")->valuestring, "slow_steps");
    assert_contains(json_at(report, "advice.0.message")->valuestring, "+200 ms in op write");

    truth_play("a.gprof", NULL, loop_on_the_cpu, &(uint64_t){0});
    cr_assert_null(json_at(truth_report("a.gprof"), "advice")->child);
}

Test(set_apart, a_range_from_start_up_keeps_its_children_and_is_listed_once)
{
    truth_play("a.gprof", NULL, loop_on_the_cpu, &(uint64_t){0});
    const char *text = text_report("a.gprof");
    const char *parent = strstr(text, "\n  main ");
    cr_assert(parent && strstr(parent, "\n    infer "), "%s", text);
    cr_assert_null(strstr(text, "\nOps"), "%s", text);
}

static void load_then_loop(const void *unused)
{
    (void)unused;
    truth_range_begin("main", NULL);
    for (int step = -1; step < 40; step++) {
        truth_range_begin(step < 0 ? "load" : "read", NULL);
        truth_host(step < 0 ? 2 * SECOND : MS);
        truth_range_end();
        for (int i = 0; i < 2 && step >= 0; i++) {
            truth_range_begin(i ? "write" : "infer", NULL);
            truth_host(5 * MS);
            truth_range_end();
        }
    }
    truth_range_end();
}

Test(set_apart, a_range_around_inferred_steps_is_in_none_however_long_the_first)
{
    truth_play("a.gprof", NULL, load_then_loop, NULL);
    const cJSON *report = truth_report("a.gprof");
    assert_count(truth_number(truth_item(report, "tree", "name", "main"), "steady.total_ns"),
                 truth_number(report, "step_summary.period.total_ns"));
}

static void prepare_then_run(const void *unused)
{
    (void)unused;
    for (int step = 0; step < 40; step++) {
        truth_step_begin(NULL, true, false);
        truth_range_begin("model", NULL);
        truth_range_begin("model.load", NULL);
        truth_host(2 * MS);
        truth_range_end();
        truth_range_end();
        run_model("attend");
        truth_step_end();
    }
}

Test(set_apart, a_chosen_step_has_the_idle_time_before_its_first_command)
{
    truth_play("a.gprof", NULL, prepare_then_run, NULL);
    static const char *const choices[] = {"10", "10,20,30", "10-19"};
    for (size_t i = 0; i < 3; i++) {
        const cJSON *report = truth_report(text_of("a.gprof --steps %s", choices[i]));
        cr_assert_float_eq(truth_number(report, "idle.steady.share"), 0.4, 0.005, "%s", choices[i]);
        cr_assert_str_eq(json_at(report, "advice.0.rule")->valuestring, "late_host");
    }
    cr_assert_null(strstr(text_report("a.gprof --from 1ms --to 3ms"), "After the last step"));
}

Test(set_apart, host_work_after_a_needed_read_is_shown_as_late_work)
{
    truth_play("a.gprof", NULL, prepare_then_run, NULL);
    const char *text = text_report("a.gprof");
    assert_contains(text, "late after blocking read  model.load");
    cr_assert_null(strstr(text, "model/model.load"));
}

static void serve_own_model(const void *kernel)
{
    const bool is_second = strcmp(kernel, "detect") == 0;
    truth_use(0, is_second);
    for (int step = 0; step < 50; step++) {
        truth_host(is_second ? 2 * MS : 300 * US);
        run_model(kernel);
    }
}

static void serve_two_models(const void *unused)
{
    (void)unused;
    truth_thread *other = truth_spawn(serve_own_model, "detect");
    serve_own_model("speak");
    truth_join(other);
}

Test(set_apart, threads_that_run_a_model_each_have_their_own_steps)
{
    truth_play("a.gprof", NULL, serve_two_models, NULL);
    const cJSON *report = truth_report("a.gprof");
    assert_count(cJSON_GetArraySize(json_at(report, "step_kinds")), 2);
    assert_count(truth_number(kind_in(report, "detect"), "count"), 50);
    assert_count(truth_number(kind_in(report, "detect"), "pace_ns"), STEP_NS + 2 * MS);
    assert_count(truth_number(kind_in(report, "speak"), "pace_ns"), STEP_NS + 300 * US);
}

Test(set_apart, different_programs_get_no_common_pace)
{
    truth_play("a.gprof", NULL, prepare_then_run, NULL);
    const char *text = text_report("a.gprof " GPROF_SOURCE_DIR "/tests/compat/v1/training.gprof");
    assert_contains(text, "2 traces of different programs");
    assert_contains(text, "Steps of each program");
    assert_contains(text, "126 kernel launches");
    cr_assert_null(strstr(text, "in each of"), "%s", text);
    cr_assert_null(strstr(text, "\nSteps:"), "%s", text);
}
