/* The most that giving up a habit could save. The host would get ahead of the device by all the
 * time that it spent on the habit. That lead would hide later gaps of any cause, until it is used
 * up or the host next waits for the device to drain.
 *
 * Leads are measured on a clock that runs only while the device is idle, so a gap shortens all of
 * them at once. A lead counts as gained when it is won, and what is left of it when it is lost is
 * taken back. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_LEADS_H
#define GPROF_ANALYSIS_PARTS_IDLE_LEADS_H

#include "analysis/parts/idle/account.h"

/* A set of habits. GPROF_NO_HABIT gives the empty one. */
#define GPROF_HABIT_BIT(habit) (UINT32_C(1) << (habit) & ~(UINT32_C(1) << GPROF_NO_HABIT))

/* Zero it, then set the first. */
typedef struct gprof_leads {
    gprof_device_account *account;
    gprof_standing standing; /* under which the leads were counted as gained */
    uint32_t habits;         /* those that may have a lead */
    uint64_t idle_ns;        /* the clock */
    uint64_t until_ns[GPROF_HABIT_COUNT];
} gprof_leads;

/* Without any one of these habits, the host would not have spent this time. */
GPROF_INLINE void gprof_leads_win(gprof_leads *leads, uint32_t habits, uint64_t ns)
{
    leads->habits |= habits;
    for (uint32_t left = habits; left; left &= left - 1) {
        const unsigned habit = (unsigned)__builtin_ctz(left);
        leads->until_ns[habit] = GPROF_MAX(leads->until_ns[habit], leads->idle_ns) + ns;
        gprof_figure_add(&leads->account->habits[habit].gain_ns, leads->standing, ns);
    }
}

/* Without this habit, the device would not have spent this time. It would then need its next
 * command that much sooner, so the time is no gain on top of the lead, but uses that up. */
GPROF_INLINE void gprof_leads_spare(gprof_leads *leads, gprof_habit_kind habit, uint64_t ns)
{
    const uint64_t left_ns = GPROF_MAX(leads->until_ns[habit], leads->idle_ns) - leads->idle_ns;
    if (left_ns >= ns) {
        leads->until_ns[habit] -= ns;
    } else {
        leads->until_ns[habit] = 0;
        gprof_figure_add(&leads->account->habits[habit].gain_ns, leads->standing, ns - left_ns);
    }
}

/* The device stood idle for a time that an earlier host would have filled. */
GPROF_INLINE void gprof_leads_hide(gprof_leads *leads, uint64_t idle_ns)
{
    leads->idle_ns += idle_ns;
}

/* The same for the driver's time in starting a command. If the command is part of a habit, that
 * time goes with it, but the host is no further ahead for that. */
GPROF_INLINE void gprof_leads_hide_start(gprof_leads *leads, gprof_habit_kind habit, uint64_t ns)
{
    const uint64_t from_ns = leads->idle_ns;
    leads->idle_ns += ns;
    if (habit != GPROF_NO_HABIT && leads->until_ns[habit] < leads->idle_ns) {
        gprof_figure_add(&leads->account->habits[habit].gain_ns, leads->standing,
                         leads->idle_ns - GPROF_MAX(leads->until_ns[habit], from_ns));
    }
}

/* Ends the leads of all habits but those `kept`. */
void gprof_leads_lose(gprof_leads *leads, uint32_t kept);

/* What the leads hide from now on has this standing. */
void gprof_leads_move(gprof_leads *leads, gprof_standing standing);

#endif
