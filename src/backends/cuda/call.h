/* One call of the host's to the driver, from CUPTI's callback before it to the one after it. */
#ifndef GPROF_CUDA_CALL_H
#define GPROF_CUDA_CALL_H

#include "backends/cuda/door.h"
#include "backends/cuda/objects/stream.h"
#include "backends/cuda/table/functions.h"

/* How many busy streams a wait for a whole context retires. The harvest finds the rest. */
#define GPROF_CU_PROOF_LIMIT 64

/* If a wait succeeds, the queue with this id has ended up to this number. */
typedef struct gprof_cu_proof {
    gprof_queue *queue;
    uint64_t id;
    uint64_t sequence;
} gprof_cu_proof;

/* Each thread has one. It is the `native` of a command's event. */
typedef struct gprof_cu_call {
    gprof_thread *thread;
    gprof_cu_function *function;  /* NULL between calls */
    const gprof_cupti_call *data; /* valid only inside a callback */
    bool is_twin;
    bool has_loaded; /* the driver has loaded a module inside it */
    uint32_t nested; /* calls that the driver is making inside it */
    uint64_t subscription;
    gprof_cu_entrant entrant; /* its weight is 0 unless it is behind the door */
    uint64_t start_ticks;

    /* Its role sets these, which begin as NULL or false. */
    gprof_cu_stream *stream; /* of the command that it submits */
    bool stalls;             /* the host stands still in it, for this cause */
    gprof_stall_cause cause;
    uint64_t stall_queue;

    gprof_command_event event;
    gprof_launch_shape shape;
    gprof_ticket ticket;
    gprof_cu_handle kernel;
    void **parameters; /* these two as the launch has them */
    void **extra;
    struct gprof_cu_pending *pending;
    struct gprof_cu_arguments *arguments; /* from the thread's first launch that needed them */
    bool is_submitted;
    bool outlasts_command; /* it returns only when its command has ended */

    uint32_t proof_count;
    gprof_cu_proof proofs[GPROF_CU_PROOF_LIMIT];

    bool is_captured; /* what it does only goes into a graph */
    bool has_freed;
    bool freed_outlasts_context;
    gprof_memory_event freed;

    struct gprof_cu_clone *clones; /* the nodes that an instantiation has made so far */

    /* The stream of the thread's last command. */
    struct {
        gprof_cu_handle handle;
        gprof_cu_handle context;
        uint64_t version;
        gprof_cu_stream *stream;
    } last;

    gprof_local spares;
} gprof_cu_call;

GPROF_INLINE uint64_t gprof_cu_word(const gprof_cu_call *call, int index)
{
    uint64_t word;
    memcpy(&word, (const uint64_t *)call->data->arguments + index, sizeof word);
    return word;
}

GPROF_INLINE void *gprof_cu_pointer(const gprof_cu_call *call, int index)
{
    return (void *)(uintptr_t)gprof_cu_word(call, index);
}

/* The handle that stands for this one in any function: NULL means either of two streams. */
GPROF_INLINE gprof_cu_handle gprof_cu_resolve(const gprof_cu_call *call, gprof_cu_handle stream)
{
    return stream ? stream : call->is_twin ? GPROF_CU_THREAD_STREAM : GPROF_CU_LEGACY_STREAM;
}

/* The stream that the call works on, by its row. */
GPROF_INLINE gprof_cu_handle gprof_cu_stream_argument(const gprof_cu_call *call)
{
    const int index = (int)call->function->stream;
    return gprof_cu_resolve(call, index >= 0 ? gprof_cu_pointer(call, index) : NULL);
}

GPROF_INLINE void gprof_cu_stalls(gprof_cu_call *call, gprof_stall_cause cause)
{
    call->stalls = true;
    call->cause = cause;
}

#endif
