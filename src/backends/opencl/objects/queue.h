/* Command queues: the profiling flag, and which of their commands are known to have finished. */
#ifndef GPROF_OPENCL_OBJECTS_QUEUE_H
#define GPROF_OPENCL_OBJECTS_QUEUE_H

#include "backends/opencl/objects/object.h"

#define GPROF_CL_RECENT_EVENTS 256

typedef struct gprof_cl_pending gprof_cl_pending;

typedef struct gprof_cl_queue {
    gprof_cl_object object;
    gprof_cl_device *device;
    cl_device_id device_handle;
    uint64_t context_id;
    _Atomic bool can_time;
    _Atomic bool out_of_order;
    _Atomic bool only_records;      /* it is one of Qualcomm's recordable queues */
    _Atomic uint32_t sought_timing; /* the session in which it was last found without the flag */

    /* Sequence numbers. Threads that share a queue may reach the driver in another order than they
     * took their numbers in, so only what is `settled` is sure to come before what is sent next. */
    _Atomic uint64_t sequence;
    _Atomic uint64_t returned; /* how many of those calls have */
    _Atomic uint64_t settled;
    _Atomic uint64_t finished; /* as the host's waits prove */
    _Atomic uint64_t retired;  /* as subscribers have been told */
    _Atomic bool has_been_shared;
    _Atomic uint32_t rounds_off; /* that the harvester is still to leave this queue to the host */
    _Atomic int32_t last_fault; /* since the last success: one fault often fails all that follows */

    /* Hints from the host's events to what their end retires. */
    _Atomic uint64_t recent_events[GPROF_CL_RECENT_EVENTS];

    /* Timed commands: submitters push on `inbox`, and whoever has `claim` owns the rest. */
    gprof_cl_pending *_Atomic inbox;
    gprof_cl_pending *_Atomic oldest;
    gprof_cl_pending *newest;
    _Atomic uintptr_t claim;
    _Atomic bool harvest_again;
    uint64_t last_device_end;
    uint64_t last_host_end;
    cl_event _Atomic marker; /* of the `probe` service */
    uint64_t marker_covers;

    /* It outlives the host's handle while it has timed commands or is pinned. */
    struct gprof_cl_queue *prev;
    struct gprof_cl_queue *next;
    _Atomic uint32_t pins;
    _Atomic bool abandoned;

    struct gprof_cl_replayable *_Atomic recording; /* that its launches now go into, or NULL */

    /* The list of properties as the host gave it, where the driver got another. */
    bool list_is_ours;
    cl_queue_properties *given;
    size_t given_size;
} gprof_cl_queue;

/* The queue with this handle, pinned, even if the host has let go of it; or NULL. */
gprof_cl_queue *gprof_cl_queue_pin(cl_command_queue handle);
void gprof_cl_queue_unpin(gprof_cl_queue *queue);

/* Unpins `queue` and pins the next, or the first after NULL. NULL at the end. */
gprof_cl_queue *gprof_cl_queue_next(gprof_cl_queue *queue);

/* Marks a queue on which nothing runs. While there is one, launches are hooked even with the
 * switches off, since what it records may be replayed once they are on. */
void gprof_cl_queue_only_records(gprof_cl_queue *queue);

/* The highest number up to which the driver has every command. */
GPROF_INLINE uint64_t gprof_cl_queue_settled(gprof_cl_queue *queue)
{
    const uint64_t returned = queue->returned;
    if (GPROF_LIKELY(returned == queue->sequence)) {
        GPROF_STORE(queue->settled, returned);
        return returned;
    }
    return GPROF_LOAD(queue->settled);
}

/* The commands up to this one have finished. `thread` may be NULL. */
void gprof_cl_queue_retire(gprof_thread *thread, gprof_cl_queue *queue, uint64_t sequence);

/* The driver did not take `count` commands from this one on, so an idle queue stays idle. */
void gprof_cl_queue_refused(gprof_cl_queue *queue, uint64_t sequence, uint64_t count);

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

/* In a forked child: forgets all work, which belongs to the parent. */
void gprof_cl_queues_forked(void);

#endif
