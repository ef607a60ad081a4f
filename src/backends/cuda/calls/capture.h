/* Captures the arguments of a driver's call that has returned, by its signature. */
#ifndef GPROF_CUDA_CALLS_CAPTURE_H
#define GPROF_CUDA_CALLS_CAPTURE_H

#include "backends/cuda/call.h"
#include "backends/cuda/calls/handles.h"
#include "backends/cuda/calls/schema.h"
#include "core/calls/capture.h"

typedef struct gprof_cu_reading {
    gprof_thread *thread;
    const gprof_cupti_call *data;
    const gprof_cu_signature *signature;
    gprof_cu_call *acted; /* the rest of the backend's view of the call, if it has one */
    gprof_cu_taken taken; /* what the call destroys */
} gprof_cu_reading;

/* A poll's "not yet" is an answer. */
GPROF_INLINE bool gprof_cu_has_failed(const gprof_function *function, int status)
{
    return status != 0 && !(status == GPROF_CU_NOT_READY && (function->traits & GPROF_CALL_POLLS));
}

void gprof_cu_capture_before(gprof_cu_reading *reading);
void gprof_cu_capture_after(const gprof_cu_reading *reading, gprof_capture *call);

#endif
