/* Calls into a driver that has no way to bound its own waits. */
#ifndef GPROF_CORE_DEVICE_ERRAND_H
#define GPROF_CORE_DEVICE_ERRAND_H

#include "core/base/common.h"

/* Runs `run` on a new thread, which raises no events, and waits for it until a gprof_now_ns()
 * deadline. `context` comes from malloc(), and holds all that `run` touches. If this returns false,
 * the work was not done in time and `context` is no longer the caller's: it is freed for it.
 * errno is then ETIMEDOUT if the work still goes on. */
bool gprof_errand(void (*run)(void *context), void *context, uint64_t deadline_ns);

#endif
