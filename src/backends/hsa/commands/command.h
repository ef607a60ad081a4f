/* Commands in flight. A lane is a queue, or all the copies of one agent.
 *
 * Each command completes a signal of ours in place of the host's. The harvest finds those that have
 * finished, raises their events, and then completes the host's signals in the queue's order. It
 * runs in ROCr's signal handlers, for speed, and on a thread of ours too, since a host's own
 * handler may be holding up ROCr's thread while it waits for one of those signals. */
#ifndef GPROF_HSA_COMMANDS_COMMAND_H
#define GPROF_HSA_COMMANDS_COMMAND_H

#include "backends/hsa/commands/signal.h"

#include <hsa/amd_hsa_signal.h>

typedef struct gprof_hsa_command {
    struct gprof_hsa_command *next;
    hsa_signal_t signal;
    _Atomic bool
        *alarm; /* whether ROCr has a handler for `signal`; NULL if it raises no interrupt */

    /* The rest is zero when a command is taken. */
    hsa_signal_t host_signal;
    uint64_t host_signal_id;
    uint64_t sequence; /* 0 for one that only keeps the host's signals in order */
    uint64_t
        ring_end; /* not 0: the packet lacks `signal`, and is over once the ring is read so far */
    uint64_t correlation;
    uint64_t submitted_ns;
    uint64_t bytes;
    gprof_entry entry;
    bool timed;
    bool waits_for_earlier; /* it cannot finish before those ahead of it */
    bool holds_up_later;
    bool host_wants_stamps; /* of a copy */
} gprof_hsa_command;

typedef struct gprof_hsa_lane {
    uint64_t id;
    gprof_hsa_agent *agent;
    bool is_copies;
    uint32_t capacity;         /* about the most that the device can have unfinished */
    _Atomic uint64_t numbered; /* the last sequence given out */
    _Atomic uint64_t retired;
    _Atomic uint32_t in_flight;
    _Atomic uint32_t forwarding; /* of those, how many stand for a host's signal */
    _Atomic int32_t failure;
    const hsa_queue_t *_Atomic ring; /* for commands that have a `ring_end` */
    _Atomic bool listed;
    _Atomic bool closed;

    gprof_hsa_command *_Atomic inbox;       /* newest first */
    gprof_hsa_command *_Atomic returned[2]; /* without and with an alarm */
    gprof_hsa_command *spare[2];            /* the submitter's */

    /* The harvest's. */
    struct gprof_hsa_lane *next;
    gprof_hsa_command *pending;
    gprof_hsa_command *last_pending;
    uint64_t received;
    uint64_t highest;
    uint64_t last_end_ns;
} gprof_hsa_lane;

GPROF_INLINE amd_signal_t *gprof_hsa_raw(hsa_signal_t signal)
{
    return (amd_signal_t *)(uintptr_t)signal.handle;
}

/* Pushes onto a stack that is only ever emptied whole. */
#define GPROF_HSA_PUSH(stack, node)                                            \
    do {                                                                       \
        (node)->next = GPROF_LOAD(stack);                                      \
        while (!atomic_compare_exchange_weak(&(stack), &(node)->next, node)) { \
        }                                                                      \
    } while (0)

/* lane.c */

/* NULL if memory has run out. */
gprof_hsa_lane *gprof_hsa_lane_new(gprof_hsa_agent *agent, uint32_t capacity, bool is_copies);

/* Frees the lane, once the device has let go of it. What is unfinished stays so in the trace. */
void gprof_hsa_lane_close(gprof_hsa_lane *lane);

/* Call it before the lane's queue is destroyed. */
void gprof_hsa_lane_forget_ring(gprof_hsa_lane *lane);

/* A command whose signal is 1, to stand for `hosts` if that is not NULL. NULL, with a note in the
 * trace, if the work must go unrecorded. One thread at a time may take from a queue's lane. */
gprof_hsa_command *gprof_hsa_command_take(gprof_hsa_lane *lane, gprof_hsa_signal *hosts);

/* Numbers the command, fills in what `event` has in common with all others, and raises `submit`. */
void gprof_hsa_command_submit(gprof_thread *thread, gprof_hsa_lane *lane,
                              gprof_hsa_command *command, gprof_command_event *event);

/* For the harvest. */
void gprof_hsa_command_return(gprof_hsa_lane *lane, gprof_hsa_command *command);
void gprof_hsa_lane_free(gprof_hsa_lane *lane);
void gprof_hsa_commands_close(void);

/* harvest.c */

/* False if there is no thread to be had. */
bool gprof_hsa_harvest_prepare(void);

/* Gives a command over to the harvest, which may reuse it at any time from then on. */
void gprof_hsa_hand_over(gprof_hsa_lane *lane, gprof_hsa_command *command);

/* Has a round run as soon as the command, which has an alarm, finishes. Only the harvest calls it.
 */
void gprof_hsa_set_alarm(const gprof_hsa_command *command);

/* Runs a round on this thread. False if it could not: inside a round, or if one is stuck. */
bool gprof_hsa_harvest(void);

/* Waits until the lane has retired so far, has failed, or the deadline has come. */
bool gprof_hsa_await_retired(gprof_hsa_lane *lane, uint64_t sequence, uint64_t deadline_ns);

/* Makes every lane fail, as a memory fault does. */
void gprof_hsa_fail_all(hsa_status_t status);

/* Ends the thread, unless some host's signal depends on it. */
void gprof_hsa_harvest_rest(void);

/* Ends the thread and frees every lane, as the runtime shuts down. */
void gprof_hsa_harvest_close(void);

/* timing.c. Only the harvest calls these. */

/* A finished command's stamps, in the system's ticks. False if it has none. */
bool gprof_hsa_read_stamps(const gprof_hsa_lane *lane, const gprof_hsa_command *command,
                           hsa_amd_profiling_async_copy_time_t *stamps);

/* Sets the event's times and flags. */
void gprof_hsa_place_stamps(gprof_hsa_lane *lane, const gprof_hsa_command *command,
                            const hsa_amd_profiling_async_copy_time_t *stamps,
                            gprof_complete_event *event);

#endif
