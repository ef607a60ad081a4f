/* The window keeps the profiling switches off outside the configured time and steps, and while
 * profiling is paused. */
#ifndef GPROF_SWITCH_WINDOW_H
#define GPROF_SWITCH_WINDOW_H

#include "core/base/common.h"

/* Call it under the switch lock. The window's time starts to run when `wanted` is first true. */
bool gprof_window_is_open(bool wanted);

/* Whether gprof_pause() is in force. */
bool gprof_switch_paused(void);

/* Call these just before a step begins, and just after it has ended. Hold no lock. */
void gprof_window_step_begins(uint64_t step);
void gprof_window_step_ended(uint64_t step);

#endif
