/* Finds finished commands. A timed command keeps its event until someone finds it finished: a
 * host's thread, our worker, or a flush. No event callbacks: they double NVIDIA's cost.
 *
 * The host's threads do most of it, because of how NVIDIA's driver behaves. A question about an
 * event costs nine times as much while the queue has work, and a worker that asks while the host
 * launches slows each launch by six times what the whole harvest would have cost the host. So the
 * best moments are when the host would only wait, and when the queue is idle. */
#ifndef GPROF_OPENCL_COMMANDS_HARVEST_H
#define GPROF_OPENCL_COMMANDS_HARVEST_H

#include "backends/opencl/commands/delivery.h"

typedef enum gprof_cl_harvest_mode {
    GPROF_CL_HARVEST_FINISHED, /* after a wait: what is known to have finished, with no polling */
    /* The same, if the newest command ends in a moment. It asks about that one as the next mode
     * does. */
    GPROF_CL_HARVEST_IF_IDLE,
    /* Asks for no unfinished event's status. On Intel's and AMD's GPUs that question flushes the
     * queue or adds a marker to it, and so changes how the host's work is batched. But only that
     * question finds a failed command, so someone must still poll now and then. */
    GPROF_CL_HARVEST_QUIET,
    /* Before a wait for the whole of an in-order queue: what has finished, for as long as the
     * device has other work. It leaves failures for that wait to find and name. */
    GPROF_CL_HARVEST_EARLY,
    GPROF_CL_HARVEST_POLL,      /* leaves it to another thread that is already at it */
    GPROF_CL_HARVEST_TAKE_OVER, /* from that one, if it soon gives way, since it is too slow */
    GPROF_CL_HARVEST_EXACT      /* waits long for that, so that nothing finished is left */
} gprof_cl_harvest_mode;

/* Reports, and lets go of, finished commands. Neither waits for the device. They keep errno. A wait
 * has shown that all up to `proven` have ended, which spares those a poll; or it is 0. */
void gprof_cl_harvest(gprof_cl_queue *queue, gprof_cl_harvest_mode mode, uint64_t proven);
void gprof_cl_harvest_all(gprof_cl_harvest_mode mode);

/* Call it just before the host waits for all of this queue's commands. */
void gprof_cl_harvest_early(gprof_cl_queue *queue);

/* The worker's queries fight the host's launches for NVIDIA's locks, so for this many rounds it
 * skips a queue that the host has just harvested. */
#define GPROF_CL_ROUNDS_OFF 4

/* Answers CL_EVENT_REFERENCE_COUNT for an event of this queue, less the reference that we hold. */
cl_int gprof_cl_count_event_references(gprof_cl_queue *queue, cl_event event, size_t capacity,
                                       void *value, size_t *size_ret);

/* Retires a queue's untimed commands through a marker, over several calls. */
void gprof_cl_probe_queue(uint64_t id);

#endif
