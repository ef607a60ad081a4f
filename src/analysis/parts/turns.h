/* Under the overhead budget, steps are timed whole in turn. Only those show why a device stood
 * idle, and only the others go at the program's true pace. */
#ifndef GPROF_ANALYSIS_PARTS_TURNS_H
#define GPROF_ANALYSIS_PARTS_TURNS_H

#include "analysis/parts.h"

/* Zero it to begin. */
typedef struct gprof_turns {
    gprof_step_sums timed;
    gprof_step_sums following; /* each comes after a timed one, and may hold the gap between them */
    gprof_step_sums rest;
    bool last_was_timed;
} gprof_turns;

/* Takes each steady step, in order. */
void gprof_turns_add(gprof_turns *turns, const gprof_step_sums *step);

void gprof_turns_merge(gprof_turns *turns, const gprof_turns *later);

/* Words to add to why a step was slow, if timing it may be the cause; else "". */
const char *gprof_turns_remark(const gprof_turns *turns, const gprof_step_sums *step);

/* Adds `step_summary.budget`, and makes the idle times in `workload` stand for all steady steps. */
void gprof_turns_finish(const gprof_turns *turns, cJSON *document);

#endif
