/* The host's queues. Each is one of ROCr's intercept queues: the host writes into a ring of its
 * own, and at each doorbell we pass the packets on to a ring that the device reads.
 *
 *     queue.c     makes and destroys them
 *     producers.c has threads that share one take turns
 *     doorbell.c  steers ROCm 7 round a fault in how it takes packets from the host's ring
 *     packets.c   records each packet
 *     ring.c      passes it on, and holds the host back when the device is behind */
#ifndef GPROF_HSA_OBJECTS_QUEUE_H
#define GPROF_HSA_OBJECTS_QUEUE_H

#include "backends/hsa/commands/command.h"
#include "backends/hsa/objects/program.h"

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

/* A dispatch, as the `native` of its event. */
typedef struct gprof_hsa_dispatch {
    gprof_hsa_queue *queue;
    gprof_hsa_kernel *kernel; /* or NULL */
    bool is_submitted;
} gprof_hsa_dispatch;

/* How many of the packets in the host's ring ROCr has handed to us. */
GPROF_INLINE uint64_t gprof_hsa_passed_on(const hsa_queue_t *handle)
{
    return __atomic_load_n(&((const amd_queue_t *)handle)->read_dispatch_id, __ATOMIC_ACQUIRE);
}

/* queue.c */
void gprof_hsa_queues_close(void);

/* Why some queue's work cannot be recorded, or NULL. */
const char *gprof_hsa_unwatched_queue(void);

/* doorbell.c: from each queue's doorbell signal to the queue. */
extern GPROF_HIDDEN gprof_handle_map gprof_hsa_doorbells;

/* ring.c */

/* The read index that the host is shown. */
uint64_t gprof_hsa_read_index(const gprof_hsa_queue *queue);

/* Where the packets of one call of the handler go. Set the first three members. */
typedef struct gprof_hsa_outlet {
    gprof_hsa_queue *queue;
    gprof_hsa_packet_writer writer;
    uint64_t count; /* that the handler was given */
    uint64_t sent;
    hsa_kernel_dispatch_packet_t *held; /* packets that must go on together, with the last */
    uint64_t held_count;
} gprof_hsa_outlet;

/* Passes on the next of the handler's packets. All of them must be passed on. */
void gprof_hsa_send(gprof_hsa_outlet *outlet, const void *packets, uint64_t count);

/* packets.c: the intercept handler. `data` is the queue. */
void gprof_hsa_on_packets(const void *packets, uint64_t count, uint64_t index, void *data,
                          gprof_hsa_packet_writer writer);

/* services.c. Returns the number of arguments, whose long values point into `kernargs`. */
#define GPROF_HSA_KERNARG_LIMIT 4096
uint32_t gprof_hsa_read_arguments(gprof_hsa_kernel *kernel, const void *kernarg_address,
                                  uint8_t kernargs[GPROF_HSA_KERNARG_LIMIT],
                                  gprof_argument arguments[GPROF_HSA_PARAMETER_LIMIT]);
extern GPROF_HIDDEN const gprof_services gprof_hsa_services;

/* faults.c. The first is each queue's error callback, and its `data` is the queue. */
void gprof_hsa_on_queue_error(hsa_status_t status, hsa_queue_t *source, void *data);
void gprof_hsa_faults_open(void);

/* copies.c */
void gprof_hsa_copies_close(void);

#endif
