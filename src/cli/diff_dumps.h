/* The half of `gprofctl diff` that compares two folders of dumps. */
#ifndef GPROF_CLI_DIFF_DUMPS_H
#define GPROF_CLI_DIFF_DUMPS_H

#include "core/base/common.h"

/* Floating-point values agree while |a - b| <= absolute + relative * |a|. Others must be equal. */
typedef struct gprof_dump_diff_options {
    double absolute; /* --atol. Negative: a default that suits each tensor's type */
    double relative; /* --rtol. Likewise */
    bool json;       /* --json */
} gprof_dump_diff_options;

#define GPROF_DUMP_DIFF_DEFAULTS ((gprof_dump_diff_options){.absolute = -1, .relative = -1})

/* Names, on stdout, the first launch whose output differs. `a` and `b` each hold one run's dumps,
 * or are one dump. Returns the exit status: 1 for a difference, or for a bad file, which it
 * explains on stderr. */
int gprof_diff_dumps(const char *a, const char *b, const gprof_dump_diff_options *options);

#endif
