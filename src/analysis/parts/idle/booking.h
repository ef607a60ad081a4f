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

GPROF_INLINE void gprof_step_charge(gprof_step *step, const gprof_blame *why, uint64_t ns)
{
    step->sums.idle_ns += ns;
    if (GPROF_UNLIKELY(why->cause == GPROF_IDLE_FIRST_LAUNCH || why->cause == GPROF_IDLE_BUILD)) {
        step->sums.first_launch_ns += why->cause == GPROF_IDLE_FIRST_LAUNCH ? ns : 0;
        step->sums.build_idle_ns += why->cause == GPROF_IDLE_BUILD ? ns : 0;
    }
    if (why->habit >= gprof_habit_blocking_reads && why->habit < GPROF_NO_HABIT) {
        gprof_step_habit(step, why->habit, gprof_op_at(why->path), 0, ns);
    }
}

/* Whether the time calls for another remedy than its habit's; see gprof_habit_cost. */
GPROF_INLINE bool gprof_gap_is_special(const gprof_gap *self, const gprof_blame *why)
{
    switch (why->habit) {
    case gprof_habit_blocking_reads:
    case gprof_habit_blocking_writes:
        return self->sync_is_small;
    case gprof_habit_late_host:
        return self->habit == gprof_habit_tiny_kernels && !self->has_synced && !self->is_boundary &&
               why->path == self->next->path;
    case gprof_habit_tiny_kernels:
        return self->next->flags & GPROF_FLAG_REPLAYED;
    default:
        return false;
    }
}

GPROF_INLINE void gprof_gap_add_to_place(const gprof_gap *self, const gprof_blame *why,
                                         gprof_standing standing, uint64_t ns, bool is_new)
{
    gprof_device_account *account = self->device->account;
    gprof_idle_place *place =
        gprof_idle_place_of(self->gaps->account, account, why->cause, why->habit, why->path);
    gprof_figure_add(&place->count, standing, is_new);
    gprof_figure_add(&place->ns, standing, ns);
    if (gprof_gap_is_special(self, why)) {
        gprof_figure_add(&account->habits[why->habit].special_ns, standing, ns);
    }
}

GPROF_INLINE void gprof_gap_add_own(gprof_gap *self, gprof_standing standing, uint64_t ns)
{
    gprof_device_account *account = self->device->account;
    if (GPROF_UNLIKELY(!account->own_cost)) {
        account->own_cost = gprof_idle_place_of(self->gaps->account, account, GPROF_IDLE_PROFILING,
                                                GPROF_NO_HABIT, NULL);
    }
    gprof_figure_add(&account->own_cost->count, standing, !self->has_blamed_gprof);
    gprof_figure_add(&account->own_cost->ns, standing, ns);
    self->own_ns -= ns;
    self->has_blamed_gprof = true;
}

/* What is left of gprof's cost is spread evenly over the rest of the gap. */
GPROF_INLINE uint64_t gprof_gap_own_share_ns(const gprof_gap *self, uint64_t from_ns,
                                             uint64_t to_ns)
{
    const uint64_t ns = to_ns - from_ns;
    if (to_ns == self->next->start_ns) {
        return GPROF_MIN(self->own_ns, ns);
    }
    const double share = (double)ns / (double)(self->next->start_ns - from_ns);
    const uint64_t own_ns = (uint64_t)((double)self->own_ns * share);
    return GPROF_MIN(GPROF_MIN(own_ns, ns), self->own_ns);
}

/* As the next, for a time that reaches back into an earlier step, or into start-up. */
uint64_t gprof_gap_book_in_parts(gprof_gap *self, const gprof_blame *why, uint64_t from_ns,
                                 uint64_t to_ns, bool is_new);

/* Books a time within the gap, less its share of gprof's cost. Returns how much is steady. */
GPROF_INLINE uint64_t gprof_gap_book(gprof_gap *self, const gprof_blame *why, uint64_t from_ns,
                                     uint64_t to_ns, bool is_new)
{
    if (GPROF_UNLIKELY(from_ns < self->plain_from_ns)) {
        return gprof_gap_book_in_parts(self, why, from_ns, to_ns, is_new);
    }
    uint64_t ns = to_ns - from_ns;
    if (self->own_ns) {
        const uint64_t own_ns = gprof_gap_own_share_ns(self, from_ns, to_ns);
        gprof_gap_add_own(self, self->standing, own_ns);
        self->step->sums.idle_ns += own_ns;
        ns -= own_ns;
    }
    if (ns) {
        gprof_step_charge(self->step, why, ns);
        gprof_gap_add_to_place(self, why, self->standing, ns, is_new);
    }
    return ns;
}

/* The same for the idle part, if any, of a time. */
GPROF_INLINE uint64_t gprof_gap_blame(gprof_gap *self, const gprof_blame *why, uint64_t from_ns,
                                      uint64_t to_ns, bool is_new)
{
    from_ns = GPROF_MAX(from_ns, self->from_ns);
    return to_ns > from_ns ? gprof_gap_book(self, why, from_ns, to_ns, is_new) : 0;
}

#endif
