/* The check for the work that makes a NaN or Inf, which `overflow` and `host` both run. */
#ifndef GPROF_DUMP_OVERFLOW_H
#define GPROF_DUMP_OVERFLOW_H

#include "subscribers/dump/tensors/launch.h"

void gprof_overflow_check(gprof_thread *thread, gprof_launch *launch);

/* Forgets what earlier checks found. */
void gprof_overflow_reset(void);

#endif
