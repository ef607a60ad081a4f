/* Comparing two runs, launch by launch, up to the first that differs. */
#ifndef GPROF_CLI_DUMP_COMPARISON_H
#define GPROF_CLI_DUMP_COMPARISON_H

#include "cli/dump/compare.h"
#include "cli/dump/run.h"

/* Why some launches, or the rest of a run, could not be compared. */
typedef struct gprof_doubt {
    char side; /* 'A' or 'B'; 0 for both */
    char reason[384];
    uint64_t launches; /* 0 if it is about the whole run */
    char kernel[128];  /* of the first of them */
    uint64_t step;
} gprof_doubt;

#define GPROF_DOUBTS_MAX 16

typedef struct gprof_comparison {
    const gprof_dump_diff_options *options;
    gprof_dump_run runs[2];
    gprof_saved_dump a; /* the pair being compared, and in the end the one that differs */
    gprof_saved_dump b;
    uint64_t agreeing; /* launches, as are the next two */
    uint64_t moved;
    uint64_t doubtful;
    uint64_t by_statistics; /* outputs whose bits differ, and whose values were not kept */
    size_t doubt_count;
    gprof_doubt doubts[GPROF_DOUBTS_MAX];

    const gprof_saved_tensor *tensor; /* of `a`: the one that differs */
    const char *mismatch;             /* "layout", "hash", a statistic's name, or NULL for values */
    gprof_layout layout;              /* that it was compared in */
    gprof_difference difference;
    const char *input; /* one that differed already */
} gprof_comparison;

/* Fills in a comparison that has only its options. Close it afterwards, whatever the result.
 * Errors: gprof_dump_run_open()'s, and ARGUMENT (the runs have no launch in common). */
gprof_status gprof_comparison_make(gprof_comparison *state, const char *a, const char *b);
void gprof_comparison_close(gprof_comparison *state);

#endif
