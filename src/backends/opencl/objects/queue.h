/* Command queues: how long they live, and the profiling flag. */
#ifndef GPROF_OPENCL_OBJECTS_QUEUE_H
#define GPROF_OPENCL_OBJECTS_QUEUE_H

#include "backends/opencl/objects/object.h"
#include "core/device/pending.h"

#define GPROF_CL_RECENT_EVENTS 256

typedef struct gprof_cl_queue {
    gprof_cl_object object;
    gprof_queue *progress; /* whose last pin frees this struct */
    gprof_cl_device *device;
    cl_device_id device_handle;
    uint64_t context_id;
    _Atomic bool is_published; /* until then, it is still being filled in */
    _Atomic bool can_time;
    _Atomic bool flag_is_ours; /* as gprof_cl_flag_is_ours() says while the host has the queue */
    _Atomic bool only_records; /* it is one of Qualcomm's recordable queues */
    _Atomic bool lingers;      /* its object is gone, and keeps its pin until nothing is pending */
    _Atomic uint32_t sought_timing; /* the session in which it was last found without the flag */
    _Atomic uint32_t rounds_off;    /* that the worker is still to leave this queue to the host */
    _Atomic int32_t last_fault; /* since the last success: one fault often fails all that follows */

    /* For each of the host's recent events, what its command's end proves, and that command's own
     * number where the first falls short of it. See commands/wait.c. */
    _Atomic uint64_t event_proofs[GPROF_CL_RECENT_EVENTS];
    _Atomic uint64_t event_sequences[GPROF_CL_RECENT_EVENTS];

    /* Timed commands. Whoever has `claim` harvests them, and may change the members after it. */
    gprof_pending_list pending;
    _Atomic bool
        harvest_again; /* a thread found the claim taken, and left its harvest to the holder */
    _Atomic uint32_t successors; /* threads that wait for the claim, to harvest */
    gprof_claim claim;
    uint64_t last_device_end;
    uint64_t last_host_end;
    uint64_t last_charged_end; /* this and the next are gprof_cl_cost_charge()'s */
    uint64_t calm_call_ns;
    cl_event _Atomic marker; /* of the `probe` service */
    uint64_t marker_proves;

    struct gprof_cl_replayable *_Atomic recording; /* that its launches now go into, or NULL */

    /* The list of properties as the host gave it, where the driver got another. */
    bool list_is_ours;
    cl_queue_properties *given;
    size_t given_size;
} gprof_cl_queue;

/* The queue with this handle, even if the host has let go of it; or NULL. The caller unpins its
 * `progress`. It takes no lock. */
gprof_cl_queue *gprof_cl_queue_pin(cl_command_queue handle);

/* Unpins `queue` and pins the next, or the first after NULL. NULL at the end. */
gprof_cl_queue *gprof_cl_queue_next(gprof_cl_queue *queue);

/* Whether the queue has pending commands, or a thread is harvesting it. */
GPROF_INLINE bool gprof_cl_queue_has_work(const gprof_cl_queue *queue)
{
    return queue->pending.inbox || gprof_claim_is_taken(&queue->claim) || queue->pending.oldest ||
           queue->marker;
}

/* Drops the pin of a queue that lingers, if it has no more work. The caller has a pin too. */
void gprof_cl_queue_reap(gprof_cl_queue *queue);

/* Has the harvest release the events of finished commands: this queue's, or all queues' for NULL.
 * Those events hold references, which would change what the host's own counts and releases do.
 * commands/harvest.c defines it. */
void gprof_cl_release_finished(gprof_cl_queue *queue);

/* Measures what timing costs on this queue's device, if that is due and no queue has work. Call it
 * only inside a host's call that keeps the queue alive. It keeps errno. commands/cost.c defines it.
 */
void gprof_cl_cost_measure(gprof_cl_queue *queue);

/* Marks a queue on which nothing runs. While there is one, launches are hooked even with the
 * switches off, since what it records may be replayed once they are on. */
void gprof_cl_queue_only_records(gprof_cl_queue *queue);

/* Whether any queue has recorded commands that are not known to have finished. */
bool gprof_cl_queues_busy(void);

/* Tries once to turn profiling on for a queue that lacks it, and says in the trace if it cannot. */
void gprof_cl_queue_seek_timing(gprof_cl_queue *queue);

/* Whether a queue of the host's lacks the flag. Calls no driver. */
bool gprof_cl_has_untimed_queue(void);

/* Whether we, and not the host, turned profiling on for this queue, which may have been released.
 */
extern GPROF_HIDDEN gprof_handle_map gprof_cl_flagged_queues;

GPROF_INLINE bool gprof_cl_flag_is_ours(cl_command_queue handle)
{
    return gprof_handle_map_id(&gprof_cl_flagged_queues, (uintptr_t)handle) != 0;
}

/* The host is releasing the queue. Its events may still be asked for their times, for a while. */
void gprof_cl_queue_flag_expires(cl_command_queue handle);

#endif
