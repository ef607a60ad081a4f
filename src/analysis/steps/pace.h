/* A step's period: the time from when its thread's previous step was done until it is done itself,
 * on the host and on the device. The periods of a thread add up to its time, whether the host waits
 * in every step, in some or in none. */
#ifndef GPROF_ANALYSIS_STEPS_PACE_H
#define GPROF_ANALYSIS_STEPS_PACE_H

#include "analysis/step.h"

/* Zero it for each trace. */
typedef struct gprof_pace {
    struct {
        uint32_t tid;
        uint64_t end_ns;
        uint64_t done_ns;
    } threads[1021];
    uint64_t sought; /* the serial up to which the search for a timed step has come */
} gprof_pace;

/* Takes each step that has ended, in order. Sets its `done_ns`, `rest_ns` and `sums.period_ns`. */
void gprof_pace_set(gprof_pace *pace, gprof_step_window *window, gprof_step *step);

#endif
