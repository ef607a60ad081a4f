/* Divides each step's time on the host among its phases. */
#ifndef GPROF_ANALYSIS_PARTS_PHASES_H
#define GPROF_ANALYSIS_PARTS_PHASES_H

#include "analysis/parts.h"

typedef struct gprof_phases gprof_phases;

gprof_phases *gprof_phases_create(void);
void gprof_phases_free(gprof_phases *self);

/* Takes a range that sets a phase, or a step's record before the step is told of its end. */
void gprof_phases_take_range(gprof_phases *self, const gprof_item *item);

void gprof_phases_take_stall(gprof_phases *self, gprof_step_window *window, const gprof_item *item);
void gprof_phases_take_command(gprof_phases *self, gprof_step_window *window,
                               const gprof_record *record);

/* Sets `sums.host_ns`, so that it adds up to the step's duration, and `sums.before_ns` to its gap.
 */
void gprof_phases_settle(gprof_step *step);

#endif
