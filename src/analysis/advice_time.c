/* The rules about time that rest on other parts' figures: polling, kernels' shapes, ranks and slow
 * steps. */
#include "analysis/advice.h"
#include "analysis/format.h"

#include <math.h>
#include <stdlib.h>

#define TOP_KERNELS 3

static void check_polling(cJSON *document)
{
    /* A loop that sleeps between its polls makes far fewer in its time. */
    enum {
        LEAST_POLLS = 1000,
        LEAST_PER_COMMAND = 50,
        LONGEST_POLL_NS = 20000
    };
    const cJSON *item = gprof_json_at(document, "workload.polls");
    const double count = gprof_json_number(item, "count");
    const double ns = gprof_json_number(item, "total_ns");
    const double time_ns = gprof_json_number(document, "workload.time_ns");
    const double commands = gprof_json_number(document, "workload.launches") +
                            gprof_json_number(document, "workload.copies");
    if (count < fmax(LEAST_POLLS, LEAST_PER_COMMAND * commands) || ns > count * LONGEST_POLL_NS ||
        ns < 0.05 * time_ns) {
        return;
    }
    char *where = NULL;
    gprof_append_place(&where, " in op ", item);
    gprof_add_finding(document,
                      &(gprof_finding){"busy_polling", "warning",
                                       "Wait for the event or signal, or set a callback. The "
                                       "saving is a CPU core's time.",
                                       .saves_ns = ns, .of_ns = time_ns, .source = item},
                      "The host polled %s times in a tight loop, for %s%s.", GPROF_AS_COUNT(count),
                      GPROF_AS_NS(ns), where);
    free(where);
}

static void check_shape(cJSON *document, const cJSON *kernel)
{
    /* A shorter launch is bound by its cost, whatever its shape. */
    enum {
        SHORTEST_NS = 50000
    };
    const cJSON *shape = gprof_json_at(kernel, "shape");
    const double wave = gprof_json_number(shape, "wave_size");
    if (wave == 0 || gprof_json_number(kernel, "mean_ns") < SHORTEST_NS) {
        return;
    }
    const char *name = gprof_json_text(kernel, gprof_json_text(kernel, "label") ? "label" : "name");
    const double items = gprof_json_number(shape, "items");
    const double lanes = wave * gprof_json_number(shape, "compute_units");
    const double small_ns = gprof_json_number(shape, "small_grid_ns");
    const double unused_ns = gprof_json_number(shape, "unused_lanes_ns");
    const double group = gprof_json_number(shape, "group_size");
    const double run_ns = gprof_json_number(document, "workload.time_ns") -
                          gprof_json_number(document, "workload.steps") *
                              gprof_json_number(document, "step_summary.own_ns");
    const double steady =
        gprof_json_number(kernel, "steady.total_ns") / gprof_json_number(kernel, "total_ns");
    if (items < lanes && steady * small_ns >= 0.05 * run_ns && small_ns > 0) {
        gprof_add_finding(document,
                          &(gprof_finding){"small_grid", "warning",
                                           "Split its work among more work-items, or batch it.",
                                           .cost_ns = steady * small_ns * (1 - items / lanes),
                                           .saves_ns = steady * small_ns, .of_ns = run_ns,
                                           .source = shape},
                          "Kernel %s takes %s with %s %s, too few to give each of the "
                          "GPU's %s lanes one.",
                          name, GPROF_AS_NS(steady * small_ns),
                          GPROF_COUNTED(items, "work-item", "work-items"), GPROF_AS_COUNT(lanes));
    } else if (fmod(group, wave) != 0 && unused_ns > 0 && steady * unused_ns >= 0.03 * run_ns) {
        gprof_add_finding(document,
                          &(gprof_finding){"work_group_size", "warning",
                                           "Make the work-group size a multiple of the wave's, or "
                                           "let the driver choose it.",
                                           .saves_ns = steady * unused_ns, .of_ns = run_ns,
                                           .source = shape},
                          "Kernel %s has work-groups of %s on a GPU that runs %s work-items in "
                          "step, so lanes go unused.",
                          name, GPROF_AS_COUNT(group), GPROF_AS_COUNT(wave));
    }
}

const cJSON *gprof_straggler_of(const cJSON *document)
{
    const cJSON *worst = gprof_json_at(document, "stragglers")->child;
    return gprof_json_is(worst, "is_cause") && gprof_json_number(worst, "share") >= 0.1 ? worst
                                                                                        : NULL;
}

/* The finding that the straggler's own host is late, if that is mostly what it is behind by. */
static cJSON *same_cause_as(const cJSON *document, const cJSON *straggler)
{
    cJSON *late = gprof_json_find(gprof_json_at(document, "advice"), "rule", "late_host");
    const bool is_same =
        late && !gprof_json_text(straggler, "kernel") &&
        cJSON_Compare(gprof_json_at(late, "evidence.op"), gprof_json_at(straggler, "op"), true) &&
        2 * gprof_json_number(straggler, "lost_ns") >= gprof_json_number(late, "cost_ns");
    return is_same ? late : NULL;
}

static void check_straggler(cJSON *document)
{
    const cJSON *worst = gprof_straggler_of(document);
    if (!worst) {
        return;
    }
    const double steps = gprof_json_number(worst, "steps");
    const double compared = gprof_json_number(worst, "of_steps");
    const double share = gprof_json_number(worst, "share");
    const double lost_ns = gprof_json_number(worst, "lost_ns");
    cJSON *late = same_cause_as(document, worst);
    if (late) {
        cJSON_ReplaceItemInObject(late, "part_of", cJSON_CreateString("straggler"));
    }
    gprof_add_finding(
        document,
        &(gprof_finding){"straggler", "warning",
                         "Even out the ranks' work, or look at that rank's host and "
                         "device.",
                         .cost_ns = fmax(lost_ns, gprof_json_number(late, "cost_ns")),
                         .saves_ns = fmax(lost_ns, gprof_json_number(late, "saves_ns")),
                         .of_ns = lost_ns / share, .source = worst},
        "Rank %.0f on %s was the last in %s of %s steps. It was behind by: %s.%s",
        gprof_json_number(worst, "rank"), gprof_json_text(worst, "host"), GPROF_AS_COUNT(steps),
        GPROF_AS_COUNT(compared), gprof_json_text(worst, "where"),
        late ? " Its device had nothing queued meanwhile." : "");
}

/* Without a device there is no idle time by which to find a stall, but the slow steps show it. */
static void check_slow_steps(cJSON *document)
{
    const cJSON *summary = gprof_json_at(document, "step_summary");
    const cJSON *slowest = cJSON_GetArrayItem(gprof_json_at(summary, "outliers"), 0);
    const double count = gprof_json_number(summary, "outlier_count");
    const double extra_ns = gprof_json_number(summary, "outlier_extra_ns");
    const double share = extra_ns / gprof_json_number(document, "workload.time_ns");
    if (gprof_json_number(document, "totals.launches") > 0 || gprof_straggler_of(document) ||
        count < 2 || !(share >= 0.1) || extra_ns < 1e6) {
        return;
    }
    gprof_add_finding(document,
                      &(gprof_finding){"slow_steps", "note",
                                       "If they have no more to do than the others, shorten that "
                                       "part or move it to another thread.",
                                       .source = slowest, .kind = gprof_json_text(slowest, "kind")},
                      "%s slow steps took about %s longer than usual ones, which is %s of the "
                      "steady time. The slowest is step %.0f: %s.",
                      GPROF_AS_COUNT(count), GPROF_AS_NS(extra_ns), GPROF_AS_SHARE(share),
                      gprof_json_number(slowest, "step"), gprof_json_text(slowest, "why"));
}

/* Nor is there a late host. Whatever the loop spends on fetching its data, it does not compute. */
static void check_data(cJSON *document)
{
    const cJSON *data =
        gprof_json_find(gprof_json_at(document, "step_summary.phases"), "name", "data");
    const double each_ns =
        gprof_json_number(data, "host_ns") + gprof_json_number(data, "before_ns");
    const double ns = each_ns * gprof_json_number(document, "workload.steps");
    const double time_ns = gprof_json_number(document, "workload.time_ns");
    if (gprof_json_number(document, "totals.launches") > 0 || gprof_straggler_of(document) ||
        ns < 0.1 * time_ns || ns < 1e6) {
        return;
    }
    gprof_add_finding(document,
                      &(gprof_finding){"slow_data", "warning",
                                       "Load the next batch while this one is computed, as a "
                                       "loader with more workers does, or make loading cheaper.",
                                       .saves_ns = ns, .of_ns = time_ns, .source = data},
                      "The loop spends %s a step in the phase data.", GPROF_AS_NS(each_ns));
}

void gprof_advise_on_time(cJSON *document)
{
    check_polling(document);
    check_straggler(document);
    check_slow_steps(document);
    check_data(document);
    const cJSON *advice = gprof_json_at(document, "advice");
    const int limit = cJSON_GetArraySize(advice) + TOP_KERNELS;
    GPROF_JSON_EACH (kernel, gprof_json_at(document, "kernels")) {
        if (cJSON_GetArraySize(advice) < limit) {
            check_shape(document, kernel);
        }
    }
}
