/* Gives records their inferred steps. A launch is known only once it has run, which is after the
 * ranges and calls around it have come. So records are held back until their steps are known. */
#ifndef GPROF_ANALYSIS_STEPS_DELAY_H
#define GPROF_ANALYSIS_STEPS_DELAY_H

#include "analysis/steps/rule.h"

#include <gprof/sink.h>

typedef struct gprof_delay gprof_delay;

/* `sink` gets the same records in the same order, and a `step` record as each step ends. */
gprof_delay *gprof_delay_create(const gprof_rule *rule, const gprof_record *process,
                                const gprof_sink *sink);

/* As gprof_stepper_take(). Returns how many it took. It stops at the trace's end, and at a record
 * that has a step: should the host begin to mark steps after all, those rule from there on. */
size_t gprof_delay_take(gprof_delay *self, gprof_record *const *records, size_t count,
                        size_t text_bytes);
size_t gprof_delay_held(const gprof_delay *self);

/* Passes on what it holds, and frees it. Call this while the trace is still open. Returns how many
 * launches came too late to have their say in where steps end. */
uint64_t gprof_delay_finish(gprof_delay *self);

#endif
