/* What `diff` is given: the runs, and what to judge in them. */
#ifndef GPROF_ANALYSIS_DIFF_GIVEN_H
#define GPROF_ANALYSIS_DIFF_GIVEN_H

#include "analysis/samples.h"

/* X(kind, its heading) */
#define GPROF_DIFF_KINDS(X)          \
    X(step, "Time")                  \
    X(gap, "Between the steps")      \
    X(startup, "Outside the steps")  \
    X(compile, "Compiling")          \
    X(kernel, "Kernels")             \
    X(transfer, "Transfers")         \
    X(op, "Ops")                     \
    X(span, "Spans, each by itself") \
    X(memory, "Memory")

typedef enum gprof_diff_kind {
#define GPROF_DIFF_CONSTANT(kind, heading) gprof_diff_##kind,
    GPROF_DIFF_KINDS(GPROF_DIFF_CONSTANT)
#undef GPROF_DIFF_CONSTANT
    GPROF_DIFF_KIND_COUNT
} gprof_diff_kind;

/* The time of compiling depends on what the driver's cache holds, and any edit of a kernel misses.
 */
#define GPROF_DIFF_JUDGED_BY_DEFAULT (~(UINT32_C(1) << gprof_diff_compile))

typedef struct gprof_diff_options {
    double threshold; /* the least change that counts, as a share of A's value */
    uint32_t judged;  /* a bit for each kind that can be a regression */
} gprof_diff_options;

typedef struct gprof_diff_run {
    cJSON *report;
    gprof_samples *samples;
} gprof_diff_run;

#define GPROF_DIFF_RUN_LIMIT 64

/* The runs of A, and then those of B. Each side has at least one. */
typedef struct gprof_diff_runs {
    gprof_diff_run all[GPROF_DIFF_RUN_LIMIT];
    size_t count;
    size_t first_of_b;
} gprof_diff_runs;

#endif
