/* What the files of `diff` share. fitness.c says whether runs can be compared, rows.c measures
 * them, and diff.c judges the rows. */
#ifndef GPROF_ANALYSIS_DIFF_COMPARISON_H
#define GPROF_ANALYSIS_DIFF_COMPARISON_H

#include "analysis/diff/estimate.h"

typedef enum gprof_diff_role {
    GPROF_ROLE_PART,    /* a share of the whole */
    GPROF_ROLE_WHOLE,   /* the step, or the run */
    GPROF_ROLE_TYPICAL, /* a median, which can rise where work is spread more evenly */
    GPROF_ROLE_TAIL,
    GPROF_ROLE_HOST, /* an op's host time, which can rise where waiting moves to it */
    GPROF_ROLE_APART /* outside the steps, where one run is often much slower than the next */
} gprof_diff_role;

typedef struct gprof_diff_row {
    gprof_diff_kind kind;
    gprof_diff_role role;
    const char *name;
    const cJSON *path;
    const char *what;
    bool is_sum;
    gprof_estimate estimate;
    double whole; /* a change is set against this, in the row's own unit; 0 if any change counts */
    double lost_elsewhere; /* for a row apart: how much longer the rest of the whole got */
} gprof_diff_row;

typedef struct gprof_comparison {
    const gprof_diff_runs *runs;
    const gprof_diff_options *options;
    cJSON *document;
    bool per_step;
    /* What two single runs show of the machine. The first is the swing, from block to block, that
     * the program cannot account for; or NAN. The second is how much longer B's device waited than
     * A's for commands that had long been submitted, as a share of A's step. */
    double unsteadiness;
    double more_late_starts;
    gprof_diff_row *rows;
    size_t row_count;
} gprof_comparison;

#define GPROF_EVERY_RUN SIZE_MAX

/* Adds to the document's `doubts`, or to `cannot_tell`, which fails the gate. */
void gprof_diff_remark(const gprof_comparison *self, const char *list, size_t run,
                       const char *format, ...) GPROF_PRINTF(4, 5);

#define GPROF_DIFF_DOUBT(self, ...) gprof_diff_remark(self, "doubts", __VA_ARGS__)
#define GPROF_DIFF_OBJECT(self, ...) gprof_diff_remark(self, "cannot_tell", __VA_ARGS__)

GPROF_INLINE bool gprof_diff_judges_time(const gprof_comparison *self)
{
    const uint32_t all = (UINT32_C(1) << GPROF_DIFF_KIND_COUNT) - 1;
    return self->options->judged & all & ~(UINT32_C(1) << gprof_diff_memory);
}

/* Objects to whatever makes the comparison unsound, and sets `per_step`. False if no row would mean
 * anything. */
bool gprof_diff_check_fitness(gprof_comparison *self);

void gprof_diff_measure(gprof_comparison *comparison);

#endif
