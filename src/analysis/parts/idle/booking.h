/* One gap, and how its pieces are booked: to a place in the account, and to the steps they lie in.
 * Each piece is the cost of one habit at most, so no two findings claim the same time. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_BOOKING_H
#define GPROF_ANALYSIS_PARTS_IDLE_BOOKING_H

#include "analysis/parts/idle/state.h"

/* A pause of the host or the driver that is shorter than this is part of the cost of a launch. */
#define GPROF_LONG_PAUSE_NS 200000

typedef struct gprof_blame {
    gprof_idle_cause cause;
    gprof_habit_kind habit;
    const gprof_path *path;
} gprof_blame;

/* The time from one command's submission to the start of the next. */
typedef struct gprof_gap {
    gprof_gaps *gaps;
    gprof_gap_device *device;
    const gprof_gap_command *next;
    gprof_step *step; /* of that command */
    const gprof_outline *outline;
    uint64_t plain_from_ns; /* what follows this lies in `step`, and after the end of start-up */
    uint64_t spent_from_ns; /* the host's time wins a lead from here on: start-up's does not */
    gprof_standing standing;
    uint64_t from_ns; /* the device was idle from here to the next command's start, if at all */
    uint64_t own_ns;  /* of what is left of that, gprof's doing */
    gprof_habit_kind habit;  /* that the next command is part of */
    gprof_habit_kind blamed; /* for short pauses: the same or, after a wait, that of the wait */
    bool is_boundary;        /* the next command is the device's first in its step */
    bool has_synced;         /* the host has waited for this device */
    bool sync_is_small;
    bool has_blamed_gprof;
    /* A stall that began while the device was still busy kept the host from running ahead by that
     * long. So it also answers for as much of the host's work after it. */
    gprof_blame credit;
    uint64_t credit_ns;
} gprof_gap;

/* How much of the time between two moments was still start-up. */
GPROF_INLINE uint64_t gprof_gap_early_ns(const gprof_gap *self, uint64_t from_ns, uint64_t to_ns)
{
    return GPROF_MIN(GPROF_MAX(self->gaps->steps->steady_from_ns, from_ns), to_ns) - from_ns;
}

GPROF_INLINE void gprof_gap_count_habit(const gprof_gap *self, gprof_habit_kind habit,
                                        const gprof_path *path)
{
    gprof_figure_add(&self->device->account->habits[habit].count, self->standing, 1);
    if (habit >= gprof_habit_blocking_reads) {
        gprof_step_habit(self->step, habit, gprof_op_at(path), 1, 0);
    }
}

/* The host's time that giving up any one of these habits would save. */
GPROF_INLINE void gprof_gap_spend(const gprof_gap *self, uint32_t habits, uint64_t from_ns,
                                  uint64_t to_ns)
{
    from_ns = GPROF_MAX(from_ns, self->spent_from_ns);
    if (habits && to_ns > from_ns) {
        gprof_leads_win(&self->device->leads, habits, to_ns - from_ns);
    }
}

/* Of the time from `from_ns` to `to_ns`, books `ns` as gprof's own cost. */
void gprof_gap_blame_own(gprof_gap *self, uint64_t from_ns, uint64_t to_ns, uint64_t ns);

/* Books a time within the gap, less its share of gprof's cost. Returns how much is steady. */
uint64_t gprof_gap_book(gprof_gap *self, const gprof_blame *why, uint64_t from_ns, uint64_t to_ns,
                        bool is_new);

/* The same for the idle part, if any, of a time. */
GPROF_INLINE uint64_t gprof_gap_blame(gprof_gap *self, const gprof_blame *why, uint64_t from_ns,
                                      uint64_t to_ns, bool is_new)
{
    from_ns = GPROF_MAX(from_ns, self->from_ns);
    return to_ns > from_ns ? gprof_gap_book(self, why, from_ns, to_ns, is_new) : 0;
}

#endif
