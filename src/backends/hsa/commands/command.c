#include "backends/hsa/commands/command.h"

#include "backends/hsa/memory.h"
#include "core/record/note.h"

/* How far finished commands may pile up before a submitter harvests them itself. */
#define BACKLOG 256

void gprof_hsa_lane_announce(const gprof_hsa_lane *lane, const hsa_queue_t *handle)
{
    if (gprof_hsa_caller_is_opencl()) {
        gprof_hsa_adopt_opencl();
        gprof_hsa_memory_announce_held_back();
    }
    gprof_raise_device(gprof_unmuted_thread(), lane->agent->device);
    gprof_hsa_announce("queue", handle ? NULL : "copies", lane->id, (uintptr_t)handle,
                       lane->agent->device, false);
}

gprof_hsa_command *gprof_hsa_command_take(gprof_hsa_lane *lane, gprof_hsa_signal *hosts)
{
    const uint64_t numbered = GPROF_LOAD(lane->progress->numbered);
    if (GPROF_UNLIKELY(numbered % BACKLOG == 0) &&
        numbered >= lane->progress->retired + lane->capacity + BACKLOG) {
        gprof_hsa_harvest();
    }
    /* Only a signal that the host may be waiting for is worth an interrupt. */
    gprof_hsa_command *command = NULL;
    if (gprof_hsa_harvest_prepare()) {
        command = hosts ? gprof_hsa_pending_take(lane, true) : NULL;
        command = command ? command : gprof_hsa_pending_take(lane, false);
    }
    if (!command) {
        gprof_note_gap("hsa_resources",
                       "Memory, signals or threads ran out, so some HSA work went unrecorded.");
    } else if (hosts) {
        command->host_signal = hosts->handle;
        command->host_signal_id = hosts->id;
        GPROF_STORE(hosts->queue, lane->id);
        hosts->stand_in = command->signal.handle;
    }
    return command;
}

void gprof_hsa_command_submit(gprof_thread *thread, gprof_hsa_command *command,
                              gprof_command_event *event)
{
    gprof_ticket ticket;
    event->can_time &= (gprof_needs() & GPROF_NEED_TIMING) != 0;
    gprof_raise_submit(thread, event, 1, &ticket);
    if (command) {
        gprof_pending_fill(&command->pending, event, 1);
        command->timed = event->can_time && event->wants_timing;
        command->pending.before_ns = command->timed ? gprof_now_ns() : 0;
    }
}
