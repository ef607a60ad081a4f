/* Where a submitter gets the entry of a timed command, and the worker that harvests those while the
 * host does not wait. */
#ifndef GPROF_OPENCL_COMMANDS_PENDING_H
#define GPROF_OPENCL_COMMANDS_PENDING_H

#include "backends/opencl/commands/harvest.h"

extern GPROF_HIDDEN gprof_local_slot gprof_cl_spares_slot;

bool gprof_cl_pending_refill(gprof_local *spares, gprof_cl_queue *queue);

/* NULL once too many commands are pending. */
GPROF_INLINE gprof_cl_pending *gprof_cl_pending_take(gprof_thread *thread, gprof_cl_queue *queue)
{
    gprof_local *spares = gprof_thread_local(thread, gprof_cl_spares_slot);
    return GPROF_LIKELY(spares->data) || gprof_cl_pending_refill(spares, queue)
               ? gprof_pending_take(&gprof_cl_pool, spares)
               : NULL;
}

GPROF_INLINE void gprof_cl_pending_put_back(gprof_thread *thread, gprof_cl_pending *entry)
{
    gprof_pending_put_back(&gprof_cl_pool, gprof_thread_local(thread, gprof_cl_spares_slot),
                           &entry->common);
}

/* For the module's `leave`: stops the worker for good, and says so if the last round is stuck. */
void gprof_cl_harvest_leave(void);

/* In a forked child: forgets the pending commands, which belong to the parent. */
void gprof_cl_harvest_forked(void);

#endif
