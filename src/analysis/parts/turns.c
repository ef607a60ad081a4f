#include "analysis/parts/turns.h"

#include <math.h>

static bool is_whole(const gprof_step_sums *step)
{
    return step->sampled_out == 0 && step->launches + step->copies != 0;
}

void gprof_turns_add(gprof_turns *turns, const gprof_step_sums *step)
{
    const bool is_timed = is_whole(step);
    if (is_timed) {
        gprof_sums_add(&turns->timed, step, 1);
    } else if (step->sampled_out != 0) {
        gprof_sums_add(turns->last_was_timed ? &turns->following : &turns->rest, step, 1);
    }
    turns->last_was_timed = is_timed;
}

void gprof_turns_merge(gprof_turns *turns, const gprof_turns *later)
{
    gprof_sums_add(&turns->timed, &later->timed, 1);
    gprof_sums_add(&turns->following, &later->following, 1);
    gprof_sums_add(&turns->rest, &later->rest, 1);
}

const char *gprof_turns_remark(const gprof_turns *turns, const gprof_step_sums *step)
{
    return turns->following.steps + turns->rest.steps != 0 && is_whole(step)
               ? " (the overhead budget timed all of this step, which slows it)"
               : "";
}

/* A host that runs ahead is through with a step long before the device is. */
static double time_of(const gprof_step_sums *sums)
{
    return (double)sums->period_ns;
}

/* The timed steps' total of a figure. What the steps after them show beyond what any untimed step
 * does lies in the gaps between the two, and so belongs to it. */
static double whole_total(const gprof_turns *turns, uint64_t timed, uint64_t following,
                          uint64_t rest)
{
    const double usual = turns->rest.steps ? (double)rest / (double)turns->rest.steps : INFINITY;
    return (double)timed + fmax((double)following - usual * (double)turns->following.steps, 0);
}

#define WHOLE_TOTAL(turns, member) \
    whole_total(turns, (turns)->timed.member, (turns)->following.member, (turns)->rest.member)

/* What was seen directly is a lower bound. */
static void raise_to(cJSON *object, const char *key, double estimate)
{
    if (estimate > gprof_json_number(object, key)) {
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
        gprof_json_add_whole(object, key, estimate);
    }
}

void gprof_turns_finish(const gprof_turns *turns, cJSON *document)
{
#define HABIT_NAME(name) #name,
    static const char *const names[] = {GPROF_HABITS(HABIT_NAME)};
#undef HABIT_NAME
    const double timed = (double)turns->timed.steps;
    const double untimed = (double)(turns->following.steps + turns->rest.steps);
    if (untimed == 0 || time_of(&turns->timed) == 0) {
        return;
    }
    const double untimed_ns = time_of(&turns->following) + time_of(&turns->rest);
    const bool knows_idle = gprof_json_is(document, "idle.known");
    const double idle_ns = knows_idle ? WHOLE_TOTAL(turns, idle_ns) : NAN;
    cJSON *out = gprof_json_add_object(gprof_json_at(document, "step_summary"), "budget");
    gprof_json_add_count(out, "timed_steps", turns->timed.steps);
    gprof_json_add_whole(out, "timed_pace_ns", time_of(&turns->timed) / timed);
    gprof_json_add_whole(out, "timed_idle_ns", idle_ns / timed);
    gprof_json_add_whole(out, "untimed_steps", untimed);
    gprof_json_add_whole(out, "untimed_pace_ns", untimed_ns / untimed);

    /* Times keep their share of a step, since timing makes a step longer. */
    const double scale = 1 + untimed_ns / time_of(&turns->timed);
    cJSON *workload = gprof_json_at(document, "workload");
    raise_to(workload, "idle_ns", idle_ns * scale);
    for (size_t habit = gprof_habit_blocking_reads; habit < GPROF_HABIT_COUNT; habit++) {
        cJSON *item = gprof_json_at(workload, names[habit]);
        raise_to(item, "count", WHOLE_TOTAL(turns, habits[habit].count) * (1 + untimed / timed));
        raise_to(item, "total_ns", WHOLE_TOTAL(turns, habits[habit].ns) * scale);
    }
}
