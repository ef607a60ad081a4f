/* The list of steps: each step once, as its straggler ran it. Past a limit, the list keeps the
 * first steps and an even sample of the rest, the same for every rank. */
#ifndef GPROF_ANALYSIS_PARTS_RANKS_H
#define GPROF_ANALYSIS_PARTS_RANKS_H

#include "analysis/parts.h"

typedef struct gprof_step_list {
    gprof_table rows;
    unsigned thinning; /* it keeps one step in 2 to this power */
    size_t trace;      /* the index of the trace that the next three are about, plus one */
    uint64_t position;
    uint64_t lap; /* how often step numbers have come again */
    uint64_t last_number;
} gprof_step_list;

void gprof_step_list_begin(gprof_step_list *list);

/* Adds a step of the trace being read. */
void gprof_step_list_add(gprof_step_list *list, const gprof_analysis *analysis,
                         const gprof_step *step, bool warm_up);

/* Adds `steps` and `stragglers` to the document, and frees the list. */
void gprof_step_list_finish(gprof_step_list *list, gprof_analysis *analysis, double outlier_ns);

#endif
