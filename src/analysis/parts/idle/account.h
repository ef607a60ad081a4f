/* The account of each device's time: busy, idle by cause and place, and what each habit cost. It is
 * written into the document as `idle`, `losses` and part of each row of `devices`. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_ACCOUNT_H
#define GPROF_ANALYSIS_PARTS_IDLE_ACCOUNT_H

#include "analysis/parts/paths.h"

#define GPROF_NO_HABIT GPROF_HABIT_COUNT
#define GPROF_SLOTS_OF_A_DEVICE 1024

/* One figure, kept three ways. */
typedef struct gprof_figure {
    union {
        struct {
            uint64_t apart; /* in start-up, or after the last step */
            uint64_t steady;
        };
        uint64_t periods[GPROF_PERIODS];
    };
    /* Of the steady part, what lay in steps that were timed whole, each times the number of steps
     * that it stands for under an overhead budget. */
    uint64_t weighted;
} gprof_figure;

/* Which of a figure's parts an amount belongs to. */
typedef struct gprof_standing {
    uint32_t is_steady;
    uint32_t weight; /* 0 unless its step is steady, and was timed whole */
} gprof_standing;

GPROF_INLINE gprof_standing gprof_standing_of(bool is_steady, uint32_t weight)
{
    return (gprof_standing){is_steady, is_steady ? weight : 0};
}

GPROF_INLINE bool gprof_standings_match(gprof_standing a, gprof_standing b)
{
    return a.is_steady == b.is_steady && a.weight == b.weight;
}

GPROF_INLINE void gprof_figure_add(gprof_figure *figure, gprof_standing standing, uint64_t amount)
{
    figure->periods[standing.is_steady] += amount;
    figure->weighted += amount * standing.weight;
}

typedef struct gprof_habit_cost {
    gprof_figure count;
    gprof_figure idle_ns;    /* summed from the places when the trace ends */
    gprof_figure work_ns;    /* the device's time in its commands */
    gprof_figure removed_ns; /* of that, what would go with it */
    gprof_figure gain_ns;    /* the most by which the device would be done sooner without it */
    /* Of the idle time, the part that calls for another remedy: blocking for small transfers, late
     * work amid a run of launches, and tiny kernels that are already replayed. */
    gprof_figure special_ns;
} gprof_habit_cost;

typedef struct gprof_device_account {
    gprof_row row; /* by the device's id */
    gprof_figure busy_ns;
    gprof_figure unknown_ns;                  /* untimed work may have run */
    gprof_figure causes_ns[GPROF_IDLE_COUNT]; /* summed from the places when the trace ends */
    gprof_habit_cost habits[GPROF_HABIT_COUNT];
    struct gprof_idle_place *own_cost; /* the place of gprof's own, once there is some */
    uint32_t first_slot;               /* of its recent places */
    bool is_sampled;                   /* the overhead budget left some of its commands untimed */
} gprof_device_account;

/* Where time was lost. Without a device, it is the host's time in builds or allocations. */
typedef struct gprof_idle_place {
    gprof_row row;
    gprof_device_account *device;
    const gprof_path *path;
    gprof_idle_cause cause; /* GPROF_IDLE_COUNT if the time was not idle */
    gprof_habit_kind habit;
    gprof_figure count;
    gprof_figure ns;
} gprof_idle_place;

typedef struct gprof_idle_account {
    /* Until the trace's end. */
    gprof_table devices;
    gprof_table places;
    gprof_table unplaced; /* once that is full: the later ones, without their paths */
    gprof_idle_place *recent[8 * GPROF_SLOTS_OF_A_DEVICE];
    uint64_t steady_steps;
    uint64_t steady_allocations;

    /* From then on, and of all the traces that were merged. */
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

gprof_idle_place *gprof_idle_place_search(gprof_idle_account *account, gprof_device_account *device,
                                          gprof_idle_cause cause, gprof_habit_kind habit,
                                          const gprof_path *path);

/* Paths are numbered densely and each has few places, so these seldom share a slot. */
GPROF_INLINE gprof_idle_place *gprof_idle_place_of(gprof_idle_account *account,
                                                   gprof_device_account *device,
                                                   gprof_idle_cause cause, gprof_habit_kind habit,
                                                   const gprof_path *path)
{
    const uint32_t index = 8 * (path ? path->id : 0) + cause + 2 * habit + device->first_slot;
    gprof_idle_place **slot = &account->recent[index % GPROF_COUNT(account->recent)];
    const gprof_idle_place *place = *slot;
    if (GPROF_UNLIKELY(!place || place->path != path || place->device != device ||
                       place->cause != cause || place->habit != habit)) {
        *slot = gprof_idle_place_search(account, device, cause, habit, path);
    }
    return *slot;
}

/* Sums each device's idle time by cause and by habit, once nothing more is booked for the trace. */
void gprof_idle_account_sum(gprof_idle_account *account);

/* Writes the trace's figures. With a reason, its idle time is withheld. */
void gprof_idle_account_end_trace(gprof_idle_account *account, gprof_analysis *analysis,
                                  const char *why_unknown);

void gprof_idle_account_merge(gprof_idle_account *account, gprof_idle_account *later);
void gprof_idle_account_finish(gprof_idle_account *account, gprof_analysis *analysis);
void gprof_idle_account_clear(gprof_idle_account *account);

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
