/* The memory that holds NaN or Inf which a checked launch wrote. It tells those from the leftovers
 * in an uninitialised buffer. Each function takes the dumps' lock. */
#ifndef GPROF_DUMP_TAINT_H
#define GPROF_DUMP_TAINT_H

#include "subscribers/dump/tensors/launch.h"

void gprof_taint_add(const gprof_extent *extent, uint64_t range);

/* Whether any of it is tainted. If so, `*range` is the token of the range that did it. */
bool gprof_taint_find(const gprof_extent *extent, uint64_t *range);

/* Forgets what lies wholly inside. */
void gprof_taint_remove(const gprof_extent *extent);
void gprof_taint_clear(void);

#endif
