/* Carries out a survey's plan. It stands between a trace's reader and a sink, to which inferred
 * steps then look just like marked ones. */
#ifndef GPROF_ANALYSIS_STEPS_STEPPER_H
#define GPROF_ANALYSIS_STEPS_STEPPER_H

#include "analysis/steps/delay.h"
#include "analysis/steps/survey.h"

/* Zero it, then set the first two. It serves for one trace. */
typedef struct gprof_stepper {
    gprof_plan plan;
    const gprof_sink *sink;
    gprof_delay *delay;
    gprof_record process; /* its texts are gone */
} gprof_stepper;

/* The stepper sets the records' steps, and copies none. So each must stay as it is, with its texts,
 * until the sink has had it. `text_bytes` is the size of those, by which it bounds what it holds.
 */
void gprof_stepper_take(gprof_stepper *self, gprof_record *const *records, size_t count,
                        size_t text_bytes);

/* How many of the latest records the sink has not had. */
size_t gprof_stepper_held(const gprof_stepper *self);

/* Passes on what is held back. Call it before the trace is closed, whether or not it was all read.
 */
void gprof_stepper_finish(gprof_stepper *self);

#endif
