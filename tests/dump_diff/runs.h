/* Several runs of `data` dumps in one process, each into a directory of its own. */
#ifndef GPROF_TESTS_DUMP_DIFF_RUNS_H
#define GPROF_TESTS_DUMP_DIFF_RUNS_H

#include "dumps/kernels.h"

/* After start_opencl(). */
void begin_run(const char *directory);
void end_run(void);

#endif
