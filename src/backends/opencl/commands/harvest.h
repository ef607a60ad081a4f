/* Finds finished commands. A timed command keeps its event until someone finds it finished: a
 * host's thread that has just waited, our worker, or a flush. No event callbacks: they double
 * NVIDIA's cost. */
#ifndef GPROF_OPENCL_COMMANDS_HARVEST_H
#define GPROF_OPENCL_COMMANDS_HARVEST_H

#include "backends/opencl/commands/cost.h"

typedef struct gprof_cl_pending {
    gprof_pending common;
    cl_event event;  /* we own one reference */
    uint64_t proves; /* as in its ticket */
    gprof_cl_bill bill;
} gprof_cl_pending;

extern GPROF_HIDDEN gprof_pending_pool gprof_cl_pool;

typedef enum gprof_cl_harvest_mode {
    GPROF_CL_HARVEST_FINISHED, /* after a wait: what is known to have finished, with no polling */
    /* Asks for no unfinished event's status. On Intel's and AMD's GPUs that question flushes the
     * queue or adds a marker to it, and so changes how the host's work is batched. But only that
     * question finds a failed command, so someone must still poll now and then. */
    GPROF_CL_HARVEST_QUIET,
    GPROF_CL_HARVEST_POLL, /* leaves it to another thread that is already at it */
    GPROF_CL_HARVEST_EXACT /* lets that one finish first, so that nothing finished is left */
} gprof_cl_harvest_mode;

/* Reports, and lets go of, finished commands. Neither waits for the device. They keep errno. A wait
 * has shown that all up to `proven` have ended, which spares those a poll; or it is 0. */
void gprof_cl_harvest(gprof_cl_queue *queue, gprof_cl_harvest_mode mode, uint64_t proven);
void gprof_cl_harvest_all(gprof_cl_harvest_mode mode);

/* The worker's queries fight the host's launches for NVIDIA's locks, so for this many rounds it
 * skips a queue that the host has just waited for, and so harvested. */
#define GPROF_CL_ROUNDS_OFF 4

/* Call it when a queue has retired commands. If the switches are off, and those were the last that
 * had been recorded, it takes out the hooks that were watching for them. */
void gprof_cl_check_drained(void);

/* Answers CL_EVENT_REFERENCE_COUNT for an event of this queue, less the reference that we hold. */
cl_int gprof_cl_count_event_references(gprof_cl_queue *queue, cl_event event, size_t capacity,
                                       void *value, size_t *size_ret);

/* Retires a queue's untimed commands through a marker, over several calls. */
void gprof_cl_probe_queue(uint64_t id);

#endif
