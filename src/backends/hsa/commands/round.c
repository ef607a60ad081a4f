#include "backends/hsa/commands/round.h"

#include "backends/hsa/commands/signal.h"
#include "backends/hsa/commands/stamps.h"

/* Neighbouring commands that have finished. They are told to the queue together, which saves a
 * `retire` for each. */
typedef struct streak {
    uint64_t first;
    uint64_t count;
} streak;

static void end_streak(gprof_thread *thread, gprof_queue *progress, streak *ended)
{
    if (ended->count != 0) {
        gprof_queue_end(thread, progress, ended->first, ended->count);
        ended->count = 0;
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
        GPROF_HSA_DRIVER(hsa_signal_subtract_screlease)(command->host_signal, 1);
    }
    gprof_hsa_signal_unpin();
}

/* The events come first, so that a host that waits and then flushes or dies has the records. */
static void finish(gprof_thread *thread, gprof_hsa_lane *lane, gprof_hsa_command *command,
                   streak *ended)
{
    hsa_amd_profiling_async_copy_time_t stamps;
    const bool has_stamps = (command->timed || command->host_wants_stamps) &&
                            gprof_hsa_read_stamps(lane, command, &stamps);
    if (command->timed && thread) {
        gprof_complete_event event = gprof_pending_outcome(&command->pending, lane->id);
        if (has_stamps) {
            gprof_hsa_place_stamps(lane, command, &stamps, &event);
        }
        gprof_emit_complete(thread, &event);
    }
    const uint64_t sequence = command->pending.sequence;
    if (sequence != 0) {
        if (sequence != ended->first + ended->count) {
            end_streak(thread, lane->progress, ended);
        }
        ended->first = sequence - ended->count++;
    }
    if (command->host_signal.handle != 0) {
        end_streak(thread, lane->progress, ended);
        forward(lane, command, has_stamps ? &stamps : NULL);
        lane->forwarding--;
    }
}

static bool has_finished(const gprof_hsa_lane *lane, const gprof_hsa_command *command)
{
    if (GPROF_UNLIKELY(command->ring_end != 0)) {
        const hsa_queue_t *ring = lane->ring;
        return ring &&
               GPROF_HSA_DRIVER(hsa_queue_load_read_index_scacquire)(ring) >= command->ring_end;
    }
    return __atomic_load_n(&gprof_hsa_raw(command->signal)->value, __ATOMIC_ACQUIRE) <= 0;
}

/* A packet is not looked at while one that it must follow is unfinished, or its host's signal could
 * be completed before an earlier one. */
bool gprof_hsa_round(gprof_thread *thread, gprof_hsa_lane *lane)
{
    gprof_pending_receive(&lane->pending);
    streak ended = {0};
    bool has_progressed = false;
    gprof_pending *kept = NULL;
    for (gprof_pending *entry = lane->pending.oldest, *next; entry; entry = next) {
        gprof_hsa_command *command = (gprof_hsa_command *)entry;
        if (kept && (command->waits_for_earlier || ((gprof_hsa_command *)kept)->holds_up_later)) {
            break;
        }
        next = entry->next;
        if (has_finished(lane, command)) {
            gprof_pending_remove(&lane->pending, kept, entry);
            finish(thread, lane, command, &ended);
            gprof_hsa_pending_return(command);
            has_progressed = true;
        } else {
            kept = entry;
        }
    }
    end_streak(thread, lane->progress, &ended);
    return has_progressed;
}

void gprof_hsa_drop_commands(gprof_hsa_lane *lane)
{
    for (gprof_pending *entry; (entry = lane->pending.oldest);) {
        gprof_pending_remove(&lane->pending, NULL, entry);
        gprof_hsa_pending_return((gprof_hsa_command *)entry);
    }
    lane->forwarding = 0;
    for (size_t i = 0; i < GPROF_COUNT(lane->spares); i++) {
        gprof_pending_return_spares(lane->spares[i].data);
    }
}
