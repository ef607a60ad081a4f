/* Steps, marked or inferred, against the truth of programs that are drawn from a seed. */
#include "truth/stage/program.h"

#include <stdio.h>
#include <stdlib.h>

SCRATCH_SUITE(steps);

#define SEEDS (getenv("TRUTH_SEEDS") ? strtoull(getenv("TRUTH_SEEDS"), NULL, 10) : 40)

static bool is_near(double value, double wanted, double share)
{
    return fabs(value - wanted) <= share * wanted;
}

static int first_steady(const cJSON *report)
{
    return (int)truth_number(report, "step_summary.warm_up.count");
}

static void check_kind(const truth *played, const cJSON *report, const cJSON *kind,
                       const char *name)
{
    double count = 0;
    double ns = 0;
    for (int i = first_steady(report); i < played->step_count; i++) {
        const truth_step *step = &played->steps[i];
        if (strcmp(step->kind, name) == 0) {
            count++;
            ns += (double)(step->done_ns - (i ? step[-1].done_ns : step->host.start_ns));
        }
    }
    cr_assert_not_null(kind, "%s of %s", name, played->path);
    cr_assert_eq(truth_number(kind, "steady.count"), count, "%s of %s", name, played->path);
    cr_assert(is_near(truth_number(kind, "pace_ns"), ns / count, 1e-4), "%s", played->path);
    cr_assert(is_near(truth_number(kind, "steps_per_s"), 1e9 * count / ns, 1e-4), "%s",
              played->path);
}

static const truth *run_seed(const truth_shape *shape, char path[32])
{
    snprintf(path, 32, "seed%d.gprof", (int)shape->seed);
    return truth_run(shape, path);
}

Test(steps, marked_steps_have_their_true_kinds_pace_and_start_up)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.marked = true;
        char path[32];
        const truth *played = run_seed(&shape, path);
        const cJSON *report = truth_report(path);
        cr_assert(cJSON_IsFalse(json_at(report, "step_summary.inferred")));
        assert_count(truth_number(report, "step_summary.count"), shape.steps);
        cr_assert(first_steady(report) >= (shape.build_ns != 0) && first_steady(report) <= 3,
                  "%s: %d", path, first_steady(report));
        cr_assert_eq(cJSON_GetArraySize(json_at(report, "step_kinds")), shape.prefill ? 2 : 1, "%s",
                     path);
        const char *decode = shape.named ? "decode" : shape.prefill ? "decode_scores" : "step";
        check_kind(played, report, truth_item(report, "step_kinds", "name", decode), "decode");
        if (shape.prefill) {
            const char *prefill = shape.named ? "prefill" : "prefill_scores";
            check_kind(played, report, truth_item(report, "step_kinds", "name", prefill),
                       "prefill");
        }
        assert_count(truth_number(report, "start_up.builds.total_ns"), shape.build_ns);
        cr_assert_geq(truth_number(report, "start_up.loading.total_ns"),
                      (double)(shape.load_ns * shape.devices));
        cr_assert_geq(truth_number(report, "start_up.total_ns"),
                      (double)(shape.load_ns + shape.build_ns));
        truth_forget(played);
    }
}

/* A row of equal layers with nothing between its steps shows no sign of where those end. */
static bool shows_its_steps(const truth_shape *shape)
{
    const bool is_one_layer = shape->layers == 1 && !shape->trains;
    return shape->wait_every == 1 || shape->upload_ns ||
           (shape->wait_every == 0 ? shape->ranges || shape->trains || is_one_layer
                                   : shape->ranges && shape->layers > 1);
}

Test(steps, inferred_steps_are_the_true_ones)
{
    int checked = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.marked = false;
        if (!shows_its_steps(&shape)) {
            continue;
        }
        char path[32];
        const truth *played = run_seed(&shape, path);
        const cJSON *report = truth_report(path);
        const double count = truth_number(report, "step_summary.count");
        cr_expect(cJSON_IsTrue(json_at(report, "step_summary.inferred")), "%s", path);
        cr_expect_eq(count, shape.steps, "%s: %g steps of %u", path, count, shape.steps);
        if (count == shape.steps) {
            cr_expect_eq(cJSON_GetArraySize(json_at(report, "step_kinds")), shape.prefill ? 2 : 1,
                         "%s", path);
            cr_expect(is_near(truth_number(report, "step_summary.pace_ns"),
                              truth_pace_ns(played, first_steady(report)), 0.01),
                      "%s", path);
            cr_expect_leq(first_steady(report), 3, "%s", path);
        }
        truth_forget(played);
        checked++;
    }
    cr_assert_geq(checked, 20);
}
