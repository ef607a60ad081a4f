/* A kind of step that first comes in the middle of a run, as an evaluation does, compiles its
 * kernels then. That is start-up too. But it shows only once the kind's later steps are known, so
 * one reading of the traces finds such steps, and a second sets them apart. */
#ifndef GPROF_ANALYSIS_PARTS_LATE_WARM_UP_H
#define GPROF_ANALYSIS_PARTS_LATE_WARM_UP_H

#include "analysis/step.h"

/* Compilers that first watch a step or two have built by this one. */
#define GPROF_LEADING_STEPS 3

/* How the steps of one kind began, in one trace. Zero it to begin. */
typedef struct gprof_kind_opening {
    gprof_late_step leading[GPROF_LEADING_STEPS];
    uint64_t count;
    uint64_t cold_count; /* the leading steps up to the last that compiled for long */
    uint64_t cold_ns;    /* their time in compiling */
    uint64_t compile_ns; /* that of all the steps */
    uint64_t total_ns;
    bool began_in_start_up;
} gprof_kind_opening;

/* Takes the kind's steps in order, as they retire. */
void gprof_opening_add(gprof_kind_opening *self, const gprof_step *step);

/* Adds the kind's late warm-up to `found`, if it has any. */
void gprof_opening_judge(const gprof_kind_opening *self, gprof_late_steps *found);

#endif
