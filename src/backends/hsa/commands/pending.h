/* Pending commands, and their pools. Each keeps a signal of ours from one use to the next, which
 * the device completes in place of the host's. */
#ifndef GPROF_HSA_COMMANDS_PENDING_H
#define GPROF_HSA_COMMANDS_PENDING_H

#include "backends/hsa/objects/queue.h"

#include <hsa/amd_hsa_signal.h>

typedef struct gprof_hsa_command {
    gprof_pending pending; /* its sequence is 0 if it only keeps the host's signals in order */
    gprof_pending_pool *pool;
    hsa_signal_t signal;
    _Atomic bool *alarm; /* whether ROCr has a handler for `signal`; NULL without an interrupt */

    hsa_signal_t host_signal;
    uint64_t host_signal_id;
    uint64_t
        ring_end; /* if not 0, the packet lacks `signal`, and ends once the ring is read so far */
    bool timed;
    bool waits_for_earlier; /* it cannot finish before those ahead of it */
    bool holds_up_later;
    bool host_wants_stamps; /* of a copy */
} gprof_hsa_command;

GPROF_INLINE amd_signal_t *gprof_hsa_raw(hsa_signal_t signal)
{
    return (amd_signal_t *)(uintptr_t)signal.handle;
}

/* A command whose signal is 1, and that stands for nothing yet. NULL if none is to be had. One
 * thread at a time may take for a queue's lane, and any number for a lane of copies. */
gprof_hsa_command *gprof_hsa_pending_take(gprof_hsa_lane *lane, bool interrupts);

GPROF_INLINE void gprof_hsa_pending_return(gprof_hsa_command *command)
{
    command->pending.next = NULL;
    gprof_pending_return(command->pool, &command->pending);
}

/* Destroys every command and its signal, as the runtime shuts down. */
void gprof_hsa_pending_close(void);

#endif
