/* The host's queues. Each is one of ROCr's intercept queues: the host writes into a ring of its
 * own, and at each doorbell we pass the packets on to a ring that the device reads.
 *
 *     attach/queues.c      makes and destroys them
 *     commands/producers.c has threads that share one take turns
 *     commands/doorbell.c  steers ROCm 7 round a fault in how it takes packets from the host's ring
 *     commands/packets.c   records each packet
 *     commands/ring.c      passes it on, and holds the host back when the device is behind */
#ifndef GPROF_HSA_OBJECTS_QUEUE_H
#define GPROF_HSA_OBJECTS_QUEUE_H

#include "backends/hsa/objects/object.h"
#include "core/device/pending.h"

#include <hsa/amd_hsa_queue.h>

/* A lane holds the commands in flight of one queue, or all the copies of one agent. It is the
 * `native` of its gprof_queue, and is freed with that. */
typedef struct gprof_hsa_lane {
    gprof_queue *progress;
    uint64_t id;
    gprof_hsa_agent *agent;
    bool is_copies;
    uint32_t capacity;           /* about the most that the device can have unfinished */
    _Atomic uint32_t forwarding; /* how many pending commands stand for a host's signal */
    _Atomic int32_t failure;
    const hsa_queue_t *_Atomic ring; /* for commands that have a `ring_end` */
    _Atomic bool is_closing;         /* the next round is its last */
    gprof_pending_list pending;
    gprof_local spares[2]; /* the submitter's, without and with an interrupt */
    uint64_t last_end_ns;  /* the harvest's */
} gprof_hsa_lane;

/* They also tell this backend's queues from another's. */
extern GPROF_HIDDEN const gprof_services gprof_hsa_services;

/* NULL if memory has run out. */
gprof_hsa_lane *gprof_hsa_lane_new(gprof_hsa_agent *agent, bool is_copies);

typedef void (*gprof_hsa_error_callback)(hsa_status_t status, hsa_queue_t *source, void *data);

/* How packets get from us to the device. */
typedef enum gprof_hsa_way {
    /* Nothing lies between us and the intercept queue's device ring, so we may write to it. */
    GPROF_HSA_DIRECT,
    /* Only through ROCr's writer: an earlier tool's handler follows ours, or ROCr is unknown. */
    GPROF_HSA_CHAINED,
    /* The queue that the host asked for is no intercept queue, since an earlier tool made it or it
     * is of a special kind. The host gets one as a front, and we submit to the real one. */
    GPROF_HSA_RELAYED
} gprof_hsa_way;

typedef struct gprof_hsa_queue {
    gprof_hsa_lane *lane;
    gprof_hsa_way way;
    hsa_queue_t *handle;              /* the host's */
    hsa_queue_t *_Atomic device_ring; /* NULL until the first packet, or if it cannot be found */
    gprof_hsa_error_callback on_error;
    void *error_data;
    uint64_t gate; /* until this sequence has retired, work may be waiting for the host */
    uint64_t stuck_gate;

    /* ring.c's */
    bool has_sought_ring;
    uint64_t stalled_at; /* one more than the read index at which we last gave up waiting */
    _Atomic uint64_t shown_read_index;

    /* producers.c's */
    _Atomic uintptr_t producer; /* the thread that last reserved slots */
    _Atomic bool is_reserving;
    uint64_t no_turns_until_ns;

    /* doorbell.c's */
    _Atomic bool is_being_rung;
} gprof_hsa_queue;

/* How many of the packets in the host's ring ROCr has handed to us. */
GPROF_INLINE uint64_t gprof_hsa_passed_on(const hsa_queue_t *handle)
{
    return __atomic_load_n(&((const amd_queue_t *)handle)->read_dispatch_id, __ATOMIC_ACQUIRE);
}

/* The queue on which the device runs the packets, as far as the runtime's functions go. */
GPROF_INLINE hsa_queue_t *gprof_hsa_real_queue(const gprof_hsa_queue *queue)
{
    return queue->way == GPROF_HSA_RELAYED ? queue->device_ring : queue->handle;
}

/* From each queue's doorbell signal to the queue. */
extern GPROF_HIDDEN gprof_handle_map gprof_hsa_doorbells;

#endif
