/* What becomes of the commands that a harvest has found finished: their times, their `complete`,
 * and the end of their events. */
#ifndef GPROF_OPENCL_COMMANDS_DELIVERY_H
#define GPROF_OPENCL_COMMANDS_DELIVERY_H

#include "backends/opencl/commands/cost.h"
#include "backends/opencl/commands/stamps.h"

typedef struct gprof_cl_pending {
    gprof_pending common;
    cl_event event;  /* we own one reference */
    uint64_t proves; /* as in its ticket */
    gprof_cl_bill bill;
} gprof_cl_pending;

extern GPROF_HIDDEN gprof_pending_pool gprof_cl_pool;

GPROF_INLINE gprof_cl_pending *gprof_cl_entry(gprof_pending *entry)
{
    return (gprof_cl_pending *)entry;
}

#define GPROF_CL_BATCH 32

typedef struct gprof_cl_batch {
    gprof_thread *thread;
    gprof_cl_queue *queue; /* whose claim that thread has */
    uint64_t proven;       /* commands up to this number have ended, and need no poll */
    size_t count;
    gprof_cl_outcome outcomes[GPROF_CL_BATCH];
} gprof_cl_batch;

/* Empties the batch, whose entries have been taken off their queue's list. */
void gprof_cl_deliver(gprof_cl_batch *batch);

/* Call it when a queue has retired commands. If the switches are off, and those were the last that
 * had been recorded, it takes out the hooks that were watching for them. */
void gprof_cl_check_drained(void);

GPROF_INLINE bool gprof_cl_is_migration(uint64_t type)
{
    return type == CL_COMMAND_MIGRATE_MEM_OBJECTS || type == CL_COMMAND_SVM_MIGRATE_MEM ||
           type == CL_COMMAND_MIGRATEMEM_INTEL;
}

#endif
