/* What each open step has launched, and how long the steps of each kind take. */
#ifndef GPROF_SUBSCRIBERS_METERS_STEPS_H
#define GPROF_SUBSCRIBERS_METERS_STEPS_H

#include "core/record/thread.h"
#include "subscribers/meters/meters.h"

/* The last of the meters has no name, and takes the steps of all further kinds. */
#define GPROF_STEP_METERS 17

/* A thread's latest step. It outlasts the step's end, for work that was handed to other threads. */
typedef struct gprof_metered_step {
    _Alignas(64) _Atomic uint64_t number; /* plus one */

    _Atomic uint64_t turn; /* these two are the budget's, and are 0 as the step begins */
    _Atomic uint64_t commands;

    _Atomic uint64_t kernels[GPROF_NAME_SET_WORDS]; /* a gprof_name_set */
    _Atomic gprof_entry first_kernel;
    _Atomic gprof_entry new_kernel; /* the first that no known kind of step launches */
} gprof_metered_step;

extern GPROF_HIDDEN gprof_meter gprof_step_meters[GPROF_STEP_METERS];

void gprof_metered_step_open(const gprof_thread *thread, uint64_t number);
void gprof_metered_step_close(const gprof_thread *thread, uint64_t now_ticks);

/* The step with this number, as this thread sees it; NULL if it is unknown. */
gprof_metered_step *gprof_metered_step_find(const gprof_thread *thread, uint64_t number);

void gprof_metered_step_launch(gprof_metered_step *step, gprof_entry command);

/* Copies the name of what a command runs, or "" if that is unknown. */
void gprof_command_name(gprof_entry command, char *name, size_t capacity);

void gprof_step_meters_forked(void);

GPROF_INLINE void gprof_meter_step_begins(const gprof_thread *thread, uint64_t number)
{
    if (GPROF_UNLIKELY(GPROF_LOAD(gprof_meter_users))) {
        gprof_metered_step_open(thread, number);
    }
}

/* Call it while the step is still the thread's own. */
GPROF_INLINE void gprof_meter_step_ended(const gprof_thread *thread, uint64_t now_ticks)
{
    if (GPROF_UNLIKELY(gprof_metrics_are_on())) {
        gprof_metered_step_close(thread, now_ticks);
    }
}

#endif
