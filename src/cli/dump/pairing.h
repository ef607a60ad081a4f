/* Which launch of one run stands for which of another. */
#ifndef GPROF_CLI_DUMP_PAIRING_H
#define GPROF_CLI_DUMP_PAIRING_H

#include "cli/dump/run.h"

/* Pairs the launches of a kernel in an op and step: by their inputs, and the rest in order.
 * Errors: LIMIT. */
gprof_status gprof_dump_runs_pair(gprof_dump_run *a, gprof_dump_run *b);

#endif
