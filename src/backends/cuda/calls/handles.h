/* The ids of the handles in traced calls. Contexts and streams have those that the rest of the
 * backend gives them. The other objects are followed here, and only while calls are traced. */
#ifndef GPROF_CUDA_CALLS_HANDLES_H
#define GPROF_CUDA_CALLS_HANDLES_H

#include "backends/cuda/driver.h"

typedef enum gprof_cu_sort {
    GPROF_CU_A_CONTEXT,
    GPROF_CU_A_STREAM,
    GPROF_CU_A_KERNEL,
    GPROF_CU_A_EVENT,
    GPROF_CU_A_MODULE,
    GPROF_CU_A_EXECUTABLE, /* of a graph. A context's end is also the end of this and those above */
    GPROF_CU_A_GRAPH,
    GPROF_CU_A_LIBRARY,
    GPROF_CU_A_POOL
} gprof_cu_sort;

/* A handle in a call that the thread is making. */
typedef struct gprof_cu_mention {
    gprof_thread *thread;
    const gprof_cupti_call *data;
    gprof_cu_sort sort;
    gprof_cu_handle handle; /* a default stream by its own handle, never as NULL */
} gprof_cu_mention;

/* What gprof_cu_handle_take() has taken out of the table. */
typedef struct gprof_cu_taken {
    uint64_t id;
    void *details;
} gprof_cu_taken;

/* The id, or 0. An object from before calls were traced gets one if the handle `is_valid`. */
uint64_t gprof_cu_handle_id(const gprof_cu_mention *mention, bool is_valid);

/* The id of what the call has just made. */
uint64_t gprof_cu_handle_made(const gprof_cu_mention *mention);

/* Call these around a destruction: the driver may give the handle to another thread at once. */
gprof_cu_taken gprof_cu_handle_take(const gprof_cu_mention *mention);
void gprof_cu_handle_ends(const gprof_cu_mention *mention, gprof_cu_taken taken, bool has_ended);

/* What went with a context, and with a module. */
void gprof_cu_handles_of_context_end(gprof_thread *thread, uint64_t context);
void gprof_cu_handles_of_kernels_end(gprof_thread *thread);

/* Forgets them all. With a thread, the trace is told, so that none seems to have leaked. */
void gprof_cu_handles_forget(gprof_thread *thread);

#endif
