/* Finds each device's idle time in its commands, and gives it a cause. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_GAPS_H
#define GPROF_ANALYSIS_PARTS_IDLE_GAPS_H

#include "analysis/parts/idle/state.h"

/* Takes commands in order of start. */
void gprof_gaps_take(gprof_gaps *gaps, const gprof_gap_command *commands, size_t count);

#endif
