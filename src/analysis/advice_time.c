/* The rules about time. Each needs a habit that recurs and a cost that matters. */
#include "analysis/advice.h"
#include "analysis/format.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SAVING_NS 1e6
#define LEAST_WITHOUT_STEPS 8
#define TOP_KERNELS 3

typedef struct workload {
    double steps; /* steady ones; 0 if the program marks none */
    double time_ns;
    double commands;
} workload;

typedef struct habit {
    double count;
    double ns;
} habit;

/* A rule about the device's idle time, which holds past either pair of limits. */
typedef struct idle_rule {
    const char *rule;
    const char *path;
    struct {
        double per_step;
        double share;
    } limits[2];
    const char *what; /* follows a count */
    const char *action;
} idle_rule;

static const idle_rule idle_rules[] = {
    {"blocking_read",
     "workload.blocking_reads",
     {{1.5, 0.03}, {0.5, 0.15}},
     "blocking reads or maps left the device idle for",
     "Read without blocking and wait only when the value is needed, or read less often."},
    {"blocking_write",
     "workload.blocking_writes",
     {{1.5, 0.03}, {0.5, 0.10}},
     "blocking writes left the device idle for",
     "Write without blocking: an in-order queue already runs the write before later kernels. Keep "
     "the source unchanged until it has ended."},
    {"needless_wait",
     "workload.needless_waits",
     {{1.5, 0.03}, {0.5, 0.15}},
     "waits between commands of one in-order queue, with nothing read back, left the device idle "
     "for",
     "Remove these waits unless the host reads shared memory after them: the queue keeps the "
     "order."},
    {"late_host",
     "workload.late_host",
     {{0.5, 0.20}, {0.5, 0.20}},
     "long stretches of host work, with nothing queued, left the device idle for",
     "Queue the device's work before doing this, or move it to another thread or out of the loop."},
    {"tiny_kernels",
     "workload.tiny_kernels",
     {{16, 0.10}, {16, 0.10}},
     "launches in runs of kernels under 25 us were bound by the cost of launching, which took",
     "Fuse these kernels, give each more work, or record them once in a command buffer."},
    {"small_transfers",
     "workload.small_transfers",
     {{8, 0.05}, {8, 0.05}},
     "transfers under 16 KiB between host and device took",
     "Gather them into one transfer, or pass small values as kernel arguments."},
};

static habit habit_at(const cJSON *item)
{
    return (habit){gprof_json_number(item, "count"), gprof_json_number(item, "total_ns")};
}

/* ", mostly in op X (3.0 a step)." The caller frees it. */
static char *whereabouts(const cJSON *item, const workload *work)
{
    const char *op = gprof_json_text(item, "op");
    char *text = NULL;
    gprof_append(&text, "%s%s", op ? ", mostly in op " : "", op ? op : "");
    if (work->steps > 0) {
        gprof_append(&text, " (%.3g a step)", gprof_json_number(item, "count") / work->steps);
    }
    return text;
}

static void check_idle(cJSON *document, const workload *work, const idle_rule *rule)
{
    const cJSON *item = gprof_json_at(document, rule->path);
    const habit found = habit_at(item);
    const double saves_ns = found.ns / fmax(gprof_json_number(document, "idle.devices"), 1);
    bool holds = false;
    for (size_t i = 0; i < GPROF_COUNT(rule->limits); i++) {
        const double per_step = rule->limits[i].per_step;
        const double least = work->steps > 0 ? fmax(per_step * work->steps, 3)
                                             : LEAST_WITHOUT_STEPS * ceil(per_step);
        holds |= found.count >= least && saves_ns >= rule->limits[i].share * work->time_ns;
    }
    if (holds && saves_ns >= LEAST_SAVING_NS) {
        char *where = whereabouts(item, work);
        gprof_add_finding(
            document,
            &(gprof_finding){rule->rule, "warning", rule->action, saves_ns, work->time_ns, item},
            "%s %s %s%s.", GPROF_AS_COUNT(found.count), rule->what, GPROF_AS_NS(found.ns), where);
        free(where);
    }
}

static void check_builds(cJSON *document, const workload *work)
{
    const cJSON *item = gprof_json_at(document, "workload.builds");
    const habit found = habit_at(item);
    if (work->steps < 2 || found.count == 0) {
        return;
    }
    char *where = whereabouts(item, work);
    gprof_add_finding(document,
                      &(gprof_finding){"build_in_step", "warning",
                                       "Build each program once, before the loop, and keep it. If "
                                       "shapes change, pass them as arguments.",
                                       found.ns, work->time_ns, item},
                      "%s %s inside steady steps took %s%s.",
                      GPROF_COUNTED(found.count, "program build", "program builds"),
                      GPROF_AS_NS(found.ns), where);
    free(where);
}

static void check_allocations(cJSON *document, const workload *work)
{
    const cJSON *item = gprof_json_at(document, "workload.allocations");
    const habit found = habit_at(item);
    if (work->steps < 2 || found.count < fmax(work->steps / 2, 2)) {
        return;
    }
    char *where = whereabouts(item, work);
    gprof_add_finding(document,
                      &(gprof_finding){"allocation_in_step", "warning",
                                       "Allocate once and reuse the buffers, or take them from a "
                                       "pool. Many drivers pay again at a buffer's first use.",
                                       found.ns, work->time_ns, item},
                      "%s allocations from the driver inside steady steps took %s%s.",
                      GPROF_AS_COUNT(found.count), GPROF_AS_NS(found.ns), where);
    free(where);
}

static void check_polling(cJSON *document, const workload *work)
{
    /* A loop that sleeps between its polls makes far fewer in its time. */
    enum {
        LEAST_POLLS = 1000,
        LEAST_PER_COMMAND = 50,
        LONGEST_POLL_NS = 20000
    };
    const cJSON *item = gprof_json_at(document, "workload.polls");
    const habit found = habit_at(item);
    if (found.count < fmax(LEAST_POLLS, LEAST_PER_COMMAND * work->commands) ||
        found.ns > found.count * LONGEST_POLL_NS || found.ns < 0.05 * work->time_ns) {
        return;
    }
    gprof_add_finding(document,
                      &(gprof_finding){"busy_polling", "warning",
                                       "Wait for the event or signal, or set a callback. The "
                                       "saving is a CPU core's time.",
                                       found.ns, work->time_ns, item},
                      "The host polled %s times in a tight loop, for %s%s%s.",
                      GPROF_AS_COUNT(found.count), GPROF_AS_NS(found.ns), GPROF_IN_OP(item, "op"));
}

static void check_shape(cJSON *document, const cJSON *kernel)
{
    /* A shorter launch is bound by its cost, whatever its shape. */
    enum {
        SHORTEST_NS = 50000
    };
    const cJSON *shape = gprof_json_at(kernel, "shape");
    const double all_ns = gprof_json_number(document, "totals.kernel_ns");
    const double wave = gprof_json_number(shape, "wave_size");
    if (wave == 0 || gprof_json_number(kernel, "mean_ns") < SHORTEST_NS) {
        return;
    }
    const char *name = gprof_json_text(kernel, "name");
    const double items = gprof_json_number(shape, "items");
    const double lanes = wave * gprof_json_number(shape, "compute_units");
    const double small_ns = gprof_json_number(shape, "small_grid_ns");
    const double unused_ns = gprof_json_number(shape, "unused_lanes_ns");
    const double group = gprof_json_number(shape, "group_size");
    const double run_ns = fmax(gprof_json_number(document, "idle.span_ns"), all_ns);
    if (items < lanes && small_ns >= 0.05 * all_ns) {
        gprof_add_finding(document,
                          &(gprof_finding){"small_grid", "warning",
                                           "Split its work among more work-items, or batch it.",
                                           small_ns * (1 - items / lanes), run_ns, shape},
                          "Kernel %s takes %s with %s work-items, too few to give each of the "
                          "GPU's %s lanes one.",
                          name, GPROF_AS_NS(small_ns), GPROF_AS_COUNT(items),
                          GPROF_AS_COUNT(lanes));
    } else if (fmod(group, wave) != 0 && unused_ns >= 0.03 * all_ns) {
        gprof_add_finding(document,
                          &(gprof_finding){"work_group_size", "warning",
                                           "Make the work-group size a multiple of the wave's, or "
                                           "let the driver choose it.",
                                           unused_ns, run_ns, shape},
                          "Kernel %s has work-groups of %s on a GPU that runs %s work-items in "
                          "step, so lanes go unused.",
                          name, GPROF_AS_COUNT(group), GPROF_AS_COUNT(wave));
    }
}

static void check_straggler(cJSON *document)
{
    const cJSON *worst = gprof_json_at(document, "stragglers")->child;
    const double steps = gprof_json_number(worst, "steps");
    const double compared = gprof_json_number(worst, "of_steps");
    const double share = gprof_json_number(worst, "share");
    const double lost_ns = gprof_json_number(worst, "lost_ns");
    /* One rank or another is always last; a straggler is last far more often than its turn. */
    const double turn = compared / cJSON_GetArraySize(gprof_json_at(document, "traces"));
    if (steps < fmax(3, fmin(turn + 3 * sqrt(turn), 0.9 * compared)) || share < 0.1) {
        return;
    }
    gprof_add_finding(document,
                      &(gprof_finding){"straggler", "warning",
                                       "Even out the ranks' work, or look at that rank's host and "
                                       "device.",
                                       lost_ns, lost_ns / share, worst},
                      "Rank %.0f on %s was the last in %s of %s steps. At worst, in step %.0f: %s.",
                      gprof_json_number(worst, "rank"), gprof_json_text(worst, "host"),
                      GPROF_AS_COUNT(steps), GPROF_AS_COUNT(compared),
                      gprof_json_number(worst, "worst_step"), gprof_json_text(worst, "where"));
}

void gprof_advise_on_time(cJSON *document)
{
    const workload work = {
        .steps = gprof_json_number(document, "workload.steps"),
        .time_ns = gprof_json_number(document, "workload.time_ns"),
        .commands = gprof_json_number(document, "workload.launches") +
                    gprof_json_number(document, "workload.copies"),
    };
    for (size_t i = 0; i < GPROF_COUNT(idle_rules) && gprof_json_is(document, "idle.known"); i++) {
        check_idle(document, &work, &idle_rules[i]);
    }
    check_builds(document, &work);
    check_allocations(document, &work);
    check_polling(document, &work);
    check_straggler(document);
    const cJSON *advice = gprof_json_at(document, "advice");
    const int limit = cJSON_GetArraySize(advice) + TOP_KERNELS;
    GPROF_JSON_EACH (kernel, gprof_json_at(document, "kernels")) {
        if (cJSON_GetArraySize(advice) < limit) {
            check_shape(document, kernel);
        }
    }
}
