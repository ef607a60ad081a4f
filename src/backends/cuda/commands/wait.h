/* The host's waits and polls, what they prove, and the events that they may be for. */
#ifndef GPROF_CUDA_COMMANDS_WAIT_H
#define GPROF_CUDA_COMMANDS_WAIT_H

#include "backends/cuda/call.h"

void gprof_cu_wait_begins(gprof_cu_call *call);
void gprof_cu_wait_ends(gprof_cu_call *call, int status);

void gprof_cu_event_record_begins(gprof_cu_call *call);
void gprof_cu_event_record_ends(gprof_cu_call *call, int status);
void gprof_cu_event_ends(gprof_cu_call *call);

/* Events may be recorded or destroyed unseen while CUPTI is not ours. If `may_free`, no callback is
 * running. */
void gprof_cu_events_forget(bool may_free);

#endif
