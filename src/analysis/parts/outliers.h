/* The slow steps of one kind, and why they were slow. */
#ifndef GPROF_ANALYSIS_PARTS_OUTLIERS_H
#define GPROF_ANALYSIS_PARTS_OUTLIERS_H

#include "analysis/parts/turns.h"

#define GPROF_OUTLIER_LIMIT 10

/* A step's time by one measure, less gprof's own cost. */
typedef struct gprof_outlier_ranking {
    gprof_histogram times;
    uint64_t least_ns; /* of those kept */
    struct gprof_outlier {
        gprof_step step;
        uint64_t ns;
        int64_t rank;
    } slowest[GPROF_OUTLIER_LIMIT];
} gprof_outlier_ranking;

/* Zero it to begin. */
typedef struct gprof_outliers {
    gprof_outlier_ranking with_rest; /* the time between steps counts */
    gprof_outlier_ranking without_rest;
    gprof_times rests;
} gprof_outliers;

/* Takes a steady step of the trace being read. */
void gprof_outliers_add(gprof_outliers *self, gprof_analysis *analysis, const gprof_step *step);

/* The later trace's kernels and ops must have been merged. */
void gprof_outliers_merge(gprof_outliers *self, gprof_analysis *analysis, gprof_outliers *later);

/* False if the time before the kind's steps is, or may be, a wait for requests. */
bool gprof_outliers_count_gaps(const gprof_outliers *self, const gprof_step_sums *steady);

/* Adds outlier_limit_ns, outlier_count, outlier_extra_ns, counts_gaps and outliers. `steady` sums
 * the kind's steps. */
void gprof_outliers_write(const gprof_outliers *self, const gprof_step_sums *steady,
                          const gprof_turns *turns, cJSON *kind);

#endif
