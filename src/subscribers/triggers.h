/* What sets off the flight recorder from inside the host: a slow step, a fault, or a call. */
#ifndef GPROF_SUBSCRIBERS_TRIGGERS_H
#define GPROF_SUBSCRIBERS_TRIGGERS_H

#include "core/base/common.h"

void gprof_triggers_step_ended(uint64_t step, uint64_t start_ticks, uint64_t end_ticks);

#endif
