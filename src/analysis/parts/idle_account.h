/* The account of each device's time: busy, idle by cause and place, and what each habit cost. It is
 * written into the document as `idle`, `losses` and part of each row of `devices`. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_ACCOUNT_H
#define GPROF_ANALYSIS_PARTS_IDLE_ACCOUNT_H

#include "analysis/parts/paths.h"

#define GPROF_NO_HABIT GPROF_HABIT_COUNT

/* One figure, kept three ways. */
typedef struct gprof_figure {
    uint64_t apart; /* in start-up, or after the last step */
    uint64_t steady;
    /* Of the steady part, what lay in steps that were timed whole, each times the number of steps
     * that it stands for under an overhead budget. */
    uint64_t weighted;
} gprof_figure;

/* Which of a figure's parts an amount belongs to. */
typedef struct gprof_standing {
    bool is_steady;
    uint32_t weight; /* 0 unless its step was timed whole */
} gprof_standing;

GPROF_INLINE void gprof_figure_add(gprof_figure *figure, gprof_standing standing, uint64_t amount)
{
    if (standing.is_steady) {
        figure->steady += amount;
        figure->weighted += amount * standing.weight;
    } else {
        figure->apart += amount;
    }
}

typedef struct gprof_habit_cost {
    gprof_figure count;
    gprof_figure idle_ns;
    gprof_figure work_ns;    /* the device's time in its commands */
    gprof_figure removed_ns; /* of that, what would go with it */
    gprof_figure gain_ns;    /* all idle time that would go with it, whatever its cause */
    /* Of the idle time, the part that calls for another remedy: blocking for small transfers, late
     * work amid a run of launches, and tiny kernels that are already replayed. */
    gprof_figure special_ns;
} gprof_habit_cost;

typedef struct gprof_device_account {
    gprof_row row; /* by the device's id */
    gprof_figure busy_ns;
    gprof_figure unknown_ns; /* untimed work may have run */
    gprof_figure causes_ns[GPROF_IDLE_COUNT];
    gprof_habit_cost habits[GPROF_HABIT_COUNT];
    bool is_sampled; /* the overhead budget left some of its commands untimed */
} gprof_device_account;

/* Where time was lost. Without a device, it is the host's time in builds or allocations. */
typedef struct gprof_idle_place {
    gprof_row row;
    const gprof_device_account *device;
    const gprof_path *path;
    gprof_idle_cause cause; /* GPROF_IDLE_COUNT if the time was not idle */
    gprof_habit_kind habit;
    gprof_figure count;
    gprof_figure ns;
} gprof_idle_place;

typedef struct gprof_idle_account {
    /* Of the trace being read. */
    gprof_table devices;
    gprof_table places;
    uint64_t steady_steps;
    uint64_t steady_allocations;

    /* Of all traces. */
    gprof_table op_places;
    size_t most_devices;
    double busy_ns;
    double unknown_ns;
    double causes_ns[GPROF_IDLE_COUNT];
    bool is_estimated;
    const char *why_unknown;
    double headline_busy_ns;
    cJSON *steady;
    cJSON *start_up;
    cJSON *losses;
} gprof_idle_account;

void gprof_idle_account_begin(gprof_idle_account *account);

GPROF_INLINE gprof_idle_place *gprof_idle_place_of(gprof_idle_account *account,
                                                   const gprof_device_account *device,
                                                   gprof_idle_cause cause, gprof_habit_kind habit,
                                                   const gprof_path *path)
{
    gprof_idle_place *place = gprof_table_by_key(&account->places, (uintptr_t)device,
                                                 (uint64_t)habit << 8 | cause, (uintptr_t)path);
    place->device = device;
    place->cause = cause;
    place->habit = habit;
    place->path = path;
    return place;
}

/* Writes the trace's figures. With a reason, its idle time is withheld. */
void gprof_idle_account_end_trace(gprof_idle_account *account, gprof_analysis *analysis,
                                  const char *why_unknown);

void gprof_idle_account_finish(gprof_idle_account *account, gprof_analysis *analysis);

/* A device's figure in the steady state. Under an overhead budget it is an estimate for all steady
 * steps, from those that were timed whole. */
double gprof_steady_figure(const gprof_device_account *device, const gprof_figure *figure);

/* The device with the most work in the steady state, or NULL. */
const gprof_device_account *gprof_busiest_device(gprof_idle_account *account);

/* The device's steady time: busy, idle and unknown. */
double gprof_steady_span_ns(const gprof_device_account *device);

/* Whether gprof_steady_figure() gives estimates for this device. */
bool gprof_is_estimated(const gprof_device_account *device);

GPROF_INLINE const gprof_op *gprof_op_at(const gprof_path *path)
{
    return path ? ((const gprof_node *)path)->op : NULL;
}

#endif
