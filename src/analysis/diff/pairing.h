/* Sets the steps of one kind, or the spans of one name, beside their like in the other runs. */
#ifndef GPROF_ANALYSIS_DIFF_PAIRING_H
#define GPROF_ANALYSIS_DIFF_PAIRING_H

#include "analysis/diff/estimate.h"

typedef struct gprof_pairing {
    const gprof_diff_runs *runs;
    const gprof_sequence *sequences[GPROF_DIFF_RUN_LIMIT];
    gprof_stretch compared[GPROF_DIFF_RUN_LIMIT];
    uint64_t count; /* the fewest that any run has compared; 0 if one has none past its start-up */
    bool is_one_to_one;
} gprof_pairing;

/* Chooses what is compared of `sequences`, which the caller has set. One may be NULL. */
void gprof_pairing_choose(gprof_pairing *pairing);

/* Adds a stretch of a course with `length` positions to a run's blocks and figure, as if the
 * stretch had `count` positions. That is at least 1, and no more than it has. */
void gprof_blocks_add(gprof_blocks *blocks, size_t run, const gprof_course *course, uint64_t length,
                      gprof_stretch whole, uint64_t count);

/* The same for a run's compared stretch, which gives all runs the same mix of kinds. */
void gprof_pairing_add(const gprof_pairing *pairing, size_t run, const gprof_course *course,
                       gprof_blocks *blocks);

/* The fewest samples that any run has in its compared stretch. */
size_t gprof_pairing_samples(const gprof_pairing *pairing);

/* Sets `blocks` to a percentile of the samples: that of the whole stretch, and of each block. */
void gprof_pairing_percentile(const gprof_pairing *pairing, double fraction, gprof_blocks *blocks);

#endif
