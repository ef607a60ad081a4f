#include "analysis/parts/idle/losses.h"

#include "analysis/parts/devices.h"

#include <math.h>

#define LISTED_PLACES 8
#define PATH_LIMIT 262144

/* A path is the place of a loss if it holds this much of it. */
#define MOSTLY 0.6

#define HABIT_NAME(name) #name,
static const char *const habit_names[] = {GPROF_HABITS(HABIT_NAME)};
#undef HABIT_NAME

typedef struct path_sum {
    gprof_row row;
    const gprof_path *path;
    double own; /* outside the paths in it */
    double all;
} path_sum;

static bool is_on_host(gprof_habit_kind habit)
{
    return habit == gprof_habit_builds || habit == gprof_habit_allocations;
}

/* Nothing is known of what mending these would gain, so they count only on the device that sets the
 * pace. */
static bool is_unexplained(gprof_habit_kind habit)
{
    return habit == gprof_habit_late_starts || habit == gprof_habit_between_steps;
}

/* Adds the places, and the innermost path that holds most of them. */
static void write_places(gprof_idle_account *account, const gprof_device_account *device,
                         gprof_habit_kind habit, cJSON *out)
{
    gprof_table sums = GPROF_TABLE(path_sum, PATH_LIMIT);
    double total = 0;
    GPROF_TABLE_EACH (gprof_idle_place, place, &account->places) {
        if (place->habit != habit || place->device != device || place->row.name) {
            continue;
        }
        /* An allocation that no stall was recorded for has its place all the same. */
        const double ns = fmax(gprof_steady_figure(device, &place->ns), !device);
        total += ns;
        for (const gprof_path *path = place->path; path && ns > 0; path = path->parent) {
            path_sum *sum = gprof_table_by_key(&sums, (uintptr_t)path, 0, 0);
            sum->path = path;
            sum->own += path == place->path ? ns : 0;
            sum->all += ns;
        }
    }
    const gprof_path *culprit = NULL;
    cJSON *list = gprof_json_add_list(out, "places");
    GPROF_TABLE_EACH (path_sum, sum, &sums) {
        if (sum->row.name) {
            continue;
        }
        if (sum->all >= MOSTLY * total && (!culprit || sum->path->depth > culprit->depth)) {
            culprit = sum->path;
        }
        if (sum->own >= total / 100) {
            cJSON *item = gprof_json_add_object(list, NULL);
            gprof_json_add_text(item, "op", gprof_op_name(gprof_op_at(sum->path)));
            gprof_json_add_path(item, "path", sum->path);
            gprof_json_add_whole(item, "total_ns", sum->own);
            gprof_json_add_real(item, "share", sum->own / total);
        }
    }
    gprof_json_sort(list, "total_ns", LISTED_PLACES);
    gprof_json_add_text(out, "op", gprof_op_name(gprof_op_at(culprit)));
    gprof_json_add_path(out, "path", culprit);
    gprof_table_clear(&sums);
}

static double cost_on(const gprof_device_account *device, gprof_habit_kind habit)
{
    const gprof_habit_cost *cost = &device->habits[habit];
    return gprof_steady_figure(device, &cost->idle_ns) +
           (habit == gprof_habit_small_transfers ? gprof_steady_figure(device, &cost->work_ns) : 0);
}

/* The run stays as long as any device's work. */
static double free_ns(gprof_idle_account *account, gprof_habit_kind habit, double time_ns)
{
    double work_ns = 0;
    GPROF_TABLE_EACH (gprof_device_account, device, &account->devices) {
        work_ns = fmax(work_ns, gprof_steady_figure(device, &device->busy_ns) -
                                    gprof_steady_figure(device, &device->habits[habit].removed_ns));
    }
    return fmax(time_ns - work_ns, 0);
}

/* And it gains no more than all its devices do. */
static double most_saved_ns(gprof_idle_account *account, gprof_habit_kind habit, double time_ns)
{
    double gain_ns = 0;
    GPROF_TABLE_EACH (gprof_device_account, device, &account->devices) {
        gain_ns += gprof_steady_figure(device, &device->habits[habit].gain_ns);
    }
    return fmin(gain_ns, free_ns(account, habit, time_ns));
}

static void write_loss(gprof_idle_account *account, const gprof_analysis *analysis,
                       gprof_habit_kind habit, bool knows_idle, double time_ns)
{
    const gprof_device_account *busiest = gprof_busiest_device(account);
    const gprof_device_account *worst = NULL;
    GPROF_TABLE_EACH (gprof_device_account, device, &account->devices) {
        const bool is_worse = cost_on(device, habit) > (worst ? cost_on(worst, habit) : 0);
        worst = knows_idle && is_worse && (!is_unexplained(habit) || device == busiest) ? device
                                                                                        : worst;
    }
    const gprof_habit_cost *cost = worst ? &worst->habits[habit] : &(gprof_habit_cost){0};
    double count = gprof_steady_figure(worst, &cost->count);
    double total_ns = worst ? cost_on(worst, habit) : 0;
    bool by_host = false; /* rather than by first launches, in which some drivers build */
    if (is_on_host(habit)) {
        double stalls = 0;
        double host_ns = 0;
        GPROF_TABLE_EACH (gprof_idle_place, place, &account->places) {
            const bool is_stall = !place->device && place->habit == habit && !place->row.name;
            stalls += is_stall ? (double)place->count.steady : 0;
            host_ns += is_stall ? (double)place->ns.steady : 0;
        }
        total_ns = fmax(total_ns, host_ns);
        by_host = host_ns >= total_ns / 2;
        count = fmax(fmax(count, stalls),
                     habit == gprof_habit_allocations ? (double)account->steady_allocations : 0);
    }
    if (count == 0 && total_ns == 0) {
        return;
    }
    cJSON *out = gprof_json_add_object(account->losses, NULL);
    gprof_json_add_text(out, "habit", habit_names[habit]);
    gprof_json_add_whole(out, "count", count);
    gprof_json_add_whole(out, "total_ns", total_ns);
    gprof_json_add_whole(out, "idle_ns",
                         knows_idle ? gprof_steady_figure(worst, &cost->idle_ns) : NAN);
    gprof_json_add_whole(out, "work_ns", gprof_steady_figure(worst, &cost->work_ns));
    gprof_json_add_whole(out, "saves_ns",
                         knows_idle ? most_saved_ns(account, habit, time_ns)
                                    : fmin(total_ns, time_ns));
    gprof_json_add_whole(out, "time_ns", time_ns);
    gprof_json_add_count(out, "steps", account->steady_steps);
    gprof_json_add_bool(out, "estimated", gprof_is_estimated(worst));
    gprof_json_add_whole(out, "rank", (double)analysis->source.rank);
    gprof_json_add_whole(out, "device", worst ? (double)worst->row.key[0] : NAN);
    gprof_json_add_whole(out, "special_ns", gprof_steady_figure(worst, &cost->special_ns));
    gprof_json_add_whole(out, "free_ns", free_ns(account, habit, time_ns));
    const cJSON *row = worst ? gprof_device_row(analysis, worst->row.key[0]) : NULL;
    gprof_json_add_text(out, "graph", gprof_json_text(row, "properties.graph"));
    write_places(account, by_host ? NULL : worst, habit, out);
}

void gprof_losses_end_trace(gprof_idle_account *account, const gprof_analysis *analysis,
                            bool knows_idle, uint64_t steady_ns)
{
    double time_ns = 0;
    bool is_timed = false;
    GPROF_TABLE_EACH (gprof_device_account, device, &account->devices) {
        /* A server is judged by its time at work. */
        const double own_ns = (double)device->causes_ns[GPROF_IDLE_PROFILING].steady;
        const double free_ns =
            gprof_steady_figure(device, &device->causes_ns[GPROF_IDLE_NO_REQUEST]);
        time_ns = fmax(time_ns, gprof_steady_span_ns(device) - own_ns - free_ns);
        is_timed |= device->busy_ns.steady != 0;
    }
    for (gprof_habit_kind habit = 0; habit < GPROF_HABIT_COUNT; habit++) {
        write_loss(account, analysis, habit, knows_idle && is_timed,
                   is_timed ? time_ns : (double)steady_ns);
    }
}

void gprof_losses_take_step(gprof_losses *losses, const gprof_analysis *analysis,
                            const gprof_step *step)
{
    const gprof_step_sums *sums = &step->sums;
    const bool is_new_kind = losses->last_kind && step->kind != losses->last_kind;
    losses->last_kind = step->kind;
    if (!gprof_step_is_steady(step) || !step->kind) {
        return;
    }
    gprof_kind_costs *costs = &losses->kinds[step->kind->index];
    costs->kind = step->kind;
    const uint64_t ns =
        sums->period_ns - GPROF_MIN(sums->habits[gprof_habit_no_request].ns, sums->period_ns);
    costs->time_ns += (double)ns;
    costs->whole_ns += sums->sampled_out ? 0 : (double)ns;
    for (gprof_habit_kind habit = 0; habit < GPROF_HABIT_COUNT; habit++) {
        costs->habits_ns[habit] += (double)sums->habits[habit].ns;
    }
    if (analysis->steps.are_inferred) {
        losses->late_ns += (double)sums->habits[gprof_habit_late_host].ns;
        const double pause_ns = (double)sums->habits[gprof_habit_between_steps].ns;
        costs->pauses_ns += pause_ns;
        costs->turning_ns += is_new_kind ? pause_ns : 0;
    }
}

void gprof_losses_merge(gprof_losses *losses, const gprof_losses *later)
{
    losses->late_ns += later->late_ns;
    for (const gprof_kind_costs *more = later->kinds; more < later->kinds + GPROF_STEP_KIND_LIMIT;
         more++) {
        const gprof_step_kind *kind = gprof_kind_in_total(more->kind);
        if (!kind) {
            continue;
        }
        gprof_kind_costs *costs = &losses->kinds[kind->index];
        costs->kind = kind;
        costs->time_ns += more->time_ns;
        costs->whole_ns += more->whole_ns;
        for (gprof_habit_kind habit = 0; habit < GPROF_HABIT_COUNT; habit++) {
            costs->habits_ns[habit] += more->habits_ns[habit];
        }
        costs->pauses_ns += more->pauses_ns;
        costs->turning_ns += more->turning_ns;
    }
}

static double cost_in(const gprof_kind_costs *costs, gprof_habit_kind habit)
{
    const bool is_sampled = !is_on_host(habit) && costs->whole_ns > 0;
    return costs->habits_ns[habit] * (is_sampled ? costs->time_ns / costs->whole_ns : 1);
}

static void write_kinds(const gprof_losses *losses, gprof_habit_kind habit, cJSON *row)
{
    double all_ns = 0;
    double all_time_ns = 0;
    for (size_t i = 0; i < GPROF_STEP_KIND_LIMIT; i++) {
        all_ns += cost_in(&losses->kinds[i], habit);
        all_time_ns += losses->kinds[i].time_ns;
    }
    const double share = gprof_json_number(row, "total_ns") / gprof_json_number(row, "time_ns");
    cJSON *list = gprof_json_add_list(row, "kinds");
    for (const gprof_kind_costs *costs = losses->kinds;
         costs < losses->kinds + GPROF_STEP_KIND_LIMIT; costs++) {
        if (costs->kind && all_ns > 0) {
            const double part = cost_in(costs, habit) / all_ns;
            cJSON *out = gprof_json_add_object(list, NULL);
            gprof_json_add_text(out, "name", costs->kind->name);
            gprof_json_add_real(out, "part", part);
            gprof_json_add_real(out, "share", fmin(share * part * all_time_ns / costs->time_ns, 1));
        }
    }
    gprof_json_sort(list, "part", SIZE_MAX);
}

static void change(cJSON *row, const char *key, double value)
{
    cJSON_SetNumberHelper(gprof_json_at(row, key), round(value));
}

/* A program that marks nothing does not say when it waits for a request. But pauses that vary all
 * the time are likely to be that. So is one before a new kind of step, as between one answer's last
 * token and the next prompt. */
static double likely_waiting_ns(const gprof_losses *losses)
{
    double ns = 0;
    for (const gprof_kind_costs *costs = losses->kinds;
         costs < losses->kinds + GPROF_STEP_KIND_LIMIT; costs++) {
        ns += costs->kind && costs->kind->awaits_requests ? costs->pauses_ns : costs->turning_ns;
    }
    return ns;
}

static void set_waiting_apart(const gprof_losses *losses, cJSON *rows, cJSON *late)
{
    const double part = fmin(likely_waiting_ns(losses) / losses->late_ns, 1);
    const double waiting_ns = part * gprof_json_number(late, "total_ns");
    cJSON *waiting = cJSON_Duplicate(late, true);
    cJSON_ReplaceItemInObject(waiting, "habit",
                              cJSON_CreateString(habit_names[gprof_habit_between_steps]));
    static const char *const keys[] = {"total_ns", "idle_ns", "saves_ns"};
    for (size_t i = 0; i < GPROF_COUNT(keys); i++) {
        change(waiting, keys[i], waiting_ns);
        change(late, keys[i], fmax(gprof_json_number(late, keys[i]) - waiting_ns, 0));
    }
    gprof_json_add(rows, NULL, waiting);
}

void gprof_losses_finish(const gprof_losses *losses, cJSON *rows)
{
    GPROF_JSON_EACH (row, rows) {
        gprof_habit_kind habit = 0;
        while (strcmp(habit_names[habit], gprof_json_text(row, "habit")) != 0) {
            habit++;
        }
        if (habit == gprof_habit_late_host && likely_waiting_ns(losses) > 0) {
            set_waiting_apart(losses, rows, row);
        }
        write_kinds(losses, habit, row);
    }
}
