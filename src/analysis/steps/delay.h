/* Gives records their inferred steps. A launch is known only once it has run, which is after the
 * ranges and calls around it have come. So records are held back until their steps are known. */
#ifndef GPROF_ANALYSIS_STEPS_DELAY_H
#define GPROF_ANALYSIS_STEPS_DELAY_H

#include "analysis/steps/rule.h"

#include <gprof/sink.h>

typedef struct gprof_delay gprof_delay;

/* `sink` gets the same records in the same order, and a `step` record as each step ends. */
gprof_delay *gprof_delay_create(const gprof_rule *rule, const gprof_sink *sink);

void gprof_delay_take(gprof_delay *self, const gprof_record *record);

/* Passes on what it holds, and frees it. Call this while the trace is still open. Returns how many
 * launches came too late to have their say in where steps end. */
uint64_t gprof_delay_finish(gprof_delay *self);

#endif
