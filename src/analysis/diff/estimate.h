/* How far B's figure is from A's, and how well that is known. */
#ifndef GPROF_ANALYSIS_DIFF_ESTIMATE_H
#define GPROF_ANALYSIS_DIFF_ESTIMATE_H

#include "analysis/diff/given.h"

#define GPROF_BLOCK_LIMIT 16

/* A figure of each run, and what it comes to in each of a few blocks, into which all runs are cut
 * at the same places. Whatever a program does in every run, such as a long prompt or a growing
 * cache, then falls into the same block of each, and is no noise. */
typedef struct gprof_blocks {
    size_t count;
    double figures[GPROF_DIFF_RUN_LIMIT]; /* NAN for a run that lacks it */
    double blocks[GPROF_DIFF_RUN_LIMIT][GPROF_BLOCK_LIMIT];
    double sampling_error[GPROF_DIFF_RUN_LIMIT]; /* a share: what an overhead budget adds */
} gprof_blocks;

/* Into how many blocks so many steps are cut. */
size_t gprof_block_count(uint64_t steps);

/* All but the first two are shares of `a`. */
typedef struct gprof_estimate {
    double a; /* either is NAN where it is not known */
    double b;
    double error;     /* the standard error of the change; NAN if it cannot be measured */
    unsigned freedom; /* the degrees of freedom of that */
    double least;     /* the change in the best and the worst block, if there are enough blocks */
    double most;
    double swing; /* the standard deviation of the change in one block; 0 if that is not known */
} gprof_estimate;

/* With one run a side, the error comes from the blocks. With more, it comes from the runs. */
gprof_estimate gprof_estimate_from(const gprof_diff_runs *runs, const gprof_blocks *blocks);

/* The share by which noise alone raises the change with just this chance; NAN if unknown. */
double gprof_estimate_noise(const gprof_estimate *estimate, double chance);

#endif
