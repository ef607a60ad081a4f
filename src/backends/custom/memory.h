/* A declared device's allocations. */
#ifndef GPROF_CUSTOM_MEMORY_H
#define GPROF_CUSTOM_MEMORY_H

#include "core/base/common.h"

/* Whether any is live that was made while gprof was not running. */
bool gprof_custom_memory_was_missed(void);

/* gprof has shut down, and its subscribers have forgotten every allocation. */
void gprof_custom_memory_forget(void);

#endif
