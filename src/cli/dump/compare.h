/* Comparing a tensor's values, for `diff` and `replay`. */
#ifndef GPROF_CLI_DUMP_COMPARE_H
#define GPROF_CLI_DUMP_COMPARE_H

#include "subscribers/dump/tensors/launch.h"

/* Floating-point values agree while |a - b| <= absolute + relative * |a|. Others must be equal. */
typedef struct gprof_dump_diff_options {
    double absolute; /* --atol. Negative: a default that suits each tensor's type and scale */
    double relative; /* --rtol. Likewise */
    bool json;       /* --json */
} gprof_dump_diff_options;

#define GPROF_DUMP_DIFF_DEFAULTS ((gprof_dump_diff_options){.absolute = -1, .relative = -1})

typedef struct gprof_tolerance {
    double absolute;
    double relative;
    double scaled; /* this much of a tensor's typical magnitude is added to `absolute` */
} gprof_tolerance;

/* What the options ask for, else what suits the coarser type. None for integers. */
gprof_tolerance gprof_tolerance_for(const gprof_dump_diff_options *options, gprof_dtype a,
                                    gprof_dtype b);

/* NaN agrees with NaN, and an Inf with the same Inf. `scaled` plays no part. */
bool gprof_values_agree(gprof_tolerance tolerance, double a, double b);

typedef struct gprof_values {
    gprof_dtype dtype;
    const void *after;
    const void *before; /* may be NULL */
} gprof_values;

typedef struct gprof_difference {
    uint64_t count; /* of the elements that do not agree */
    uint64_t index; /* of the one among them with the largest error */
    double error;   /* infinite where only one side is finite */
    double a;
    double b;
} gprof_difference;

/* An element that neither launch wrote may hold anything, and is passed over. */
gprof_difference gprof_compare_values(gprof_tolerance tolerance, const gprof_values *a,
                                      const gprof_values *b, uint64_t count);

/* These print to stdout: `conv (op layer1, step 3)`, and a line about a tensor. */
void gprof_print_subject(const gprof_subject *subject);
void gprof_print_difference(const char *name, const gprof_layout *layout,
                            const gprof_difference *difference);

#endif
