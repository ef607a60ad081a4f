/* Cuts beats into steps by a rule, and says which step a moment belongs to. */
#ifndef GPROF_ANALYSIS_STEPS_CUTTER_H
#define GPROF_ANALYSIS_STEPS_CUTTER_H

#include "analysis/steps/rule.h"
#include "analysis/table.h"

typedef struct gprof_cutter {
    gprof_rule rule;
    gprof_table lanes; /* one, or one for each thread */
    void *shared_lane; /* that one, once it has been looked up */
    uint64_t next_number;
    uint64_t break_ns; /* the latest */
    gprof_beat *ended; /* steps, which the caller takes away by lowering the count */
    size_t ended_count;
    size_t ended_capacity;
} gprof_cutter;

void gprof_cutter_begin(gprof_cutter *self, const gprof_rule *rule);
void gprof_cutter_clear(gprof_cutter *self);

/* Beats must come in order of time. */
void gprof_cutter_take(gprof_cutter *self, const gprof_beat *beat);

/* Ends each step that looks whole, and has got no further since `ns`. With UINT64_MAX, an open step
 * that does not look whole is no step at all. */
void gprof_cutter_settle(gprof_cutter *self, uint64_t ns);

/* Forgets the steps that ended before `ns`, and the threads that have no others. */
void gprof_cutter_forget(gprof_cutter *self, uint64_t ns);

/* The number of the step that this thread's work has at this time, or GPROF_NO_STEP. */
uint64_t gprof_cutter_step_at(gprof_cutter *self, uint32_t tid, uint64_t ns);

/* The same for a range, which is in no step if it lies mostly outside that one or holds the next.
 */
uint64_t gprof_cutter_step_of_range(gprof_cutter *self, uint32_t tid, uint64_t start_ns,
                                    uint64_t end_ns);

#endif
