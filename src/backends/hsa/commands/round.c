#include "backends/hsa/commands/round.h"

#include <utlist.h>

/* ROCr looks at every signal that has a handler each time that it wakes. The rest are polled. */
#define ALARMS_PER_LANE 64

static void receive(gprof_hsa_lane *lane)
{
    gprof_hsa_command *newest = atomic_exchange(&lane->inbox, NULL);
    gprof_hsa_command *oldest = NULL;
    for (gprof_hsa_command *command = newest, *next; command; command = next) {
        next = command->next;
        LL_PREPEND(oldest, command);
        lane->received += command->sequence != 0;
        lane->highest = GPROF_MAX(lane->highest, command->sequence);
    }
    if (newest) {
        *(lane->pending ? &lane->last_pending->next : &lane->pending) = oldest;
        lane->last_pending = newest;
    }
}

/* Does to the host's signal what the device would have done. */
static void forward(const gprof_hsa_lane *lane, const gprof_hsa_command *command,
                    const hsa_amd_profiling_async_copy_time_t *stamps)
{
    gprof_hsa_signal *signal = gprof_hsa_signal_pin(command->host_signal, command->host_signal_id);
    if (signal) {
        if (!lane->is_copies) {
            gprof_hsa_raw(command->host_signal)->start_ts =
                gprof_hsa_raw(command->signal)->start_ts;
            gprof_hsa_raw(command->host_signal)->end_ts = gprof_hsa_raw(command->signal)->end_ts;
        } else if (command->host_wants_stamps && stamps) {
            signal->copy_time = *stamps;
            signal->stamps = GPROF_HSA_STAMPS_OURS;
        }
        gprof_hsa_driver.hsa_signal_subtract_screlease(command->host_signal, 1);
    }
    gprof_hsa_signal_unpin();
}

/* The event comes first, so that a host that waits and then flushes or dies has the record. */
static void finish(gprof_thread *thread, gprof_hsa_lane *lane, gprof_hsa_command *command)
{
    hsa_amd_profiling_async_copy_time_t stamps;
    const bool has_stamps = (command->timed || command->host_wants_stamps) &&
                            gprof_hsa_read_stamps(lane, command, &stamps);
    if (command->timed && thread) {
        gprof_complete_event event = {.correlation = command->correlation,
                                      .queue = lane->id,
                                      .sequence = command->sequence,
                                      .bytes = command->bytes,
                                      .command = command->entry};
        if (has_stamps) {
            gprof_hsa_place_stamps(lane, command, &stamps, &event);
        }
        gprof_emit_complete(thread, &event);
    }
    if (command->host_signal.handle != 0) {
        forward(lane, command, has_stamps ? &stamps : NULL);
    }
    gprof_hsa_command_return(lane, command);
}

static void retire(gprof_thread *thread, gprof_hsa_lane *lane, uint64_t sequence)
{
    /* Copies are numbered on many threads, so a lower number may be yet to arrive. */
    if (sequence <= lane->retired || lane->received != lane->highest) {
        return;
    }
    if (thread) {
        gprof_emit_retire(thread, &(const gprof_retire_event){lane->id, sequence});
    }
    lane->retired = sequence;
}

static bool has_finished(const gprof_hsa_lane *lane, const gprof_hsa_command *command)
{
    if (GPROF_UNLIKELY(command->ring_end != 0)) {
        const hsa_queue_t *ring = lane->ring;
        return ring &&
               gprof_hsa_driver.hsa_queue_load_read_index_scacquire(ring) >= command->ring_end;
    }
    return __atomic_load_n(&gprof_hsa_raw(command->signal)->value, __ATOMIC_ACQUIRE) <= 0;
}

/* Returns the sequence up to which all have finished. */
static uint64_t finish_all(gprof_thread *thread, gprof_hsa_lane *lane, gprof_hsa_outlook *outlook)
{
    uint64_t finished = lane->highest;
    gprof_hsa_command *kept = NULL;
    for (gprof_hsa_command **link = &lane->pending, *command; (command = *link);) {
        const bool is_blocked = kept && (command->waits_for_earlier || kept->holds_up_later);
        if (!is_blocked && has_finished(lane, command)) {
            *link = command->next;
            lane->last_pending = command->next ? lane->last_pending : kept;
            if (!kept && !lane->is_copies && command->host_signal.handle != 0) {
                retire(thread, lane, command->sequence);
            }
            finish(thread, lane, command);
            outlook->progressed = true;
            continue;
        }
        if (command->sequence != 0) {
            finished = GPROF_MIN(finished, command->sequence - 1);
        }
        if (is_blocked && finished < lane->highest) {
            break;
        }
        kept = command;
        link = &command->next;
    }
    return finished;
}

/* On the commands that could be the next to complete one of the host's signals. */
static void set_alarms(const gprof_hsa_lane *lane)
{
    uint32_t count = 0;
    for (const gprof_hsa_command *command = lane->pending; command; command = command->next) {
        if (count == ALARMS_PER_LANE || (count > 0 && command->waits_for_earlier)) {
            return;
        }
        if (command->host_signal.handle != 0) {
            count++;
            if (command->alarm) {
                gprof_hsa_set_alarm(command);
            }
        }
    }
}

void gprof_hsa_round(gprof_thread *thread, gprof_hsa_lane *lane, gprof_hsa_outlook *outlook)
{
    receive(lane);
    retire(thread, lane, finish_all(thread, lane, outlook));
    outlook->pending |= lane->pending != NULL;
    if (lane->forwarding > 0 && !lane->closed) {
        outlook->forwarding = true;
        set_alarms(lane);
    }
}
