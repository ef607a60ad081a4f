/* Divides each step's time on the host among its phases. */
#ifndef GPROF_ANALYSIS_PARTS_PHASES_H
#define GPROF_ANALYSIS_PARTS_PHASES_H

#include "analysis/parts.h"

typedef struct gprof_phases gprof_phases;

gprof_phases *gprof_phases_create(void);
void gprof_phases_free(gprof_phases *self);

/* Takes ranges, stalls and commands, and a step's record before the step is told of its end. */
void gprof_phases_take(gprof_phases *self, gprof_analysis *analysis, const gprof_item *item);

void gprof_phases_end_trace(gprof_phases *self);

/* Sets `sums.host_ns`, so that it adds up to the step's duration. */
void gprof_phases_settle(gprof_step *step);

#endif
