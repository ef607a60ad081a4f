/* Device times. A timed command keeps its event until someone finds it finished: a host's thread
 * that has just waited, our worker, or a flush. No event callbacks: they double NVIDIA's cost. */
#ifndef GPROF_OPENCL_COMMANDS_HARVEST_H
#define GPROF_OPENCL_COMMANDS_HARVEST_H

#include "backends/opencl/objects/queue.h"

struct gprof_cl_pending {
    gprof_cl_pending *next;
    cl_event event; /* we own one reference */
    uint64_t correlation;
    uint64_t sequence;
    uint64_t covers; /* what its end retires; 0 on an out-of-order queue */
    uint64_t bytes;
    uint64_t before_ns;
    uint32_t call_ns; /* how long its enqueue took, in units of 64 ns, at most UINT32_MAX */
    gprof_entry command;
};

#define GPROF_CL_CALL_NS_SHIFT 6

gprof_cl_pending *gprof_cl_pending_refill(gprof_thread *thread, gprof_cl_queue *queue);

/* An entry for a command that is to be timed, or NULL once too many are pending. */
GPROF_INLINE gprof_cl_pending *gprof_cl_pending_take(gprof_thread *thread, gprof_cl_queue *queue)
{
    gprof_cl_pending *entry = thread->locals[GPROF_LOCAL_OPENCL].data;
    if (GPROF_UNLIKELY(!entry) && !(entry = gprof_cl_pending_refill(thread, queue))) {
        return NULL;
    }
    thread->locals[GPROF_LOCAL_OPENCL].data = entry->next;
    return entry;
}

GPROF_INLINE void gprof_cl_pending_put_back(gprof_thread *thread, gprof_cl_pending *entry)
{
    entry->next = thread->locals[GPROF_LOCAL_OPENCL].data;
    thread->locals[GPROF_LOCAL_OPENCL].data = entry;
}

/* Returns a chain of entries to the pool. */
void gprof_cl_pending_free(void *chain);

/* Hands a filled entry to the harvesters. */
void gprof_cl_pending_add(gprof_cl_queue *queue, gprof_cl_pending *entry);

typedef enum gprof_cl_harvest_mode {
    GPROF_CL_HARVEST_FINISHED, /* after a wait: what is known to have finished, with no polling */
    /* Asks for no unfinished event's status. On Intel's and AMD's GPUs that question flushes the
     * queue or adds a marker to it, and so changes how the host's work is batched. But only that
     * question finds a failed command, so someone must still poll now and then. */
    GPROF_CL_HARVEST_QUIET,
    GPROF_CL_HARVEST_POLL, /* leaves it to another thread that is already at it */
    GPROF_CL_HARVEST_EXACT /* lets that one finish first, so that nothing finished is left */
} gprof_cl_harvest_mode;

/* Reports, and lets go of, finished commands. Neither waits for the device. They keep errno. */
void gprof_cl_harvest(gprof_cl_queue *queue, gprof_cl_harvest_mode mode);
bool gprof_cl_harvest_all(gprof_cl_harvest_mode mode);

/* The same for the worker. Its queries fight the host's launches for NVIDIA's locks, so for some
 * rounds it skips a queue that the host has just waited for, and so harvested. */
#define GPROF_CL_ROUNDS_OFF 4
bool gprof_cl_harvest_unattended(gprof_cl_harvest_mode mode); /* true if some are still pending */

/* Answers CL_EVENT_REFERENCE_COUNT for an event of this queue, less the reference that we hold. */
cl_int gprof_cl_count_event_references(gprof_cl_queue *queue, cl_event event, size_t capacity,
                                       void *value, size_t *size_ret);

/* Retires a queue's untimed commands through a marker, over several calls. */
void gprof_cl_probe_queue(uint64_t id);

/* Has the worker look soon, and keep looking while commands are pending. */
void gprof_cl_harvester_wake(void);
void gprof_cl_harvester_stop(void);

/* The process is exiting: takes what has finished, within a deadline, and stops the worker. From
 * here on a driver is called only inside a host's call. Later calls do nothing. */
void gprof_cl_harvest_at_exit(void);

/* For the module's `leave`: stops the worker, and says so if that last harvest was left stuck. */
void gprof_cl_timing_leave(void);

extern GPROF_HIDDEN _Atomic bool gprof_cl_harvester_awake;

#endif
