/* Turns CUPTI's two callbacks around each driver call into one call event, while a subscriber needs
 * those. The rest of the backend acts on each callback between the two functions at the end. */
#ifndef GPROF_CUDA_CALLS_TRACE_H
#define GPROF_CUDA_CALLS_TRACE_H

#include "backends/cuda/call.h"

/* For the module's hooks of these names. */
void gprof_cu_trace_start(void);
void gprof_cu_trace_finish(void);

/* Call it when every function's callback has come on, and before the first goes off. */
void gprof_cu_trace_follow(bool on);

/* Rises at each of those changes. */
extern GPROF_HIDDEN _Atomic uint32_t gprof_cu_trace_epoch;

GPROF_INLINE bool gprof_cu_traces_calls(void)
{
    return GPROF_LOAD(gprof_cu_trace_epoch) % 2 == 1;
}

typedef struct gprof_cu_trace gprof_cu_trace;

/* Takes any callback of the driver's, and gives NULL unless it ends a call that is traced. `caller`
 * is where the callback returns into CUPTI. */
gprof_cu_trace *gprof_cu_trace_callback(gprof_thread *thread, uint32_t id,
                                        const gprof_cupti_call *data, const void *caller);

/* Raises the event. `acted` is NULL unless the function has a row in table/rows.h. */
void gprof_cu_trace_end(gprof_cu_trace *trace, gprof_cu_call *acted);

#endif
