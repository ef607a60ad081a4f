/* What sets off the flight recorder from inside the host: a slow step or span, a fault, or a call.
 */
#ifndef GPROF_SUBSCRIBERS_TRIGGERS_H
#define GPROF_SUBSCRIBERS_TRIGGERS_H

#include "core/record/thread.h"

void gprof_triggers_step_begins(gprof_thread *thread);
void gprof_triggers_step_ended(gprof_thread *thread, uint64_t step, uint64_t end_ticks);

/* Ids count up from 1. */
void gprof_triggers_span_begins(uint64_t id, const char *name, size_t length);
void gprof_triggers_span_ended(gprof_thread *thread, uint64_t id);

#endif
