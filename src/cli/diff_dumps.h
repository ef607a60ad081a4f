/* The half of `gprofctl diff` that compares two folders of dumps. */
#ifndef GPROF_CLI_DIFF_DUMPS_H
#define GPROF_CLI_DIFF_DUMPS_H

#include "cli/dump/compare.h"

/* Names, on stdout, the first launch whose output differs. `a` and `b` each hold one run's dumps,
 * or are one dump. Returns the exit status, which is 0 only if all was compared and nothing
 * differs. A bad file is explained on stderr. */
int gprof_diff_dumps(const char *a, const char *b, const gprof_dump_diff_options *options);

#endif
