/* Raises a backend's events by hand, for orders and timings that no real driver gives on demand. */
#ifndef GPROF_TESTS_CORE_EVENTS_H
#define GPROF_TESTS_CORE_EVENTS_H

#include "core.h"
#include "core/device/raise.h"

static inline gprof_queue *new_queue(bool out_of_order)
{
    return gprof_queue_open(
        &(gprof_queue_info){.id = gprof_new_object_id(), .out_of_order = out_of_order});
}

/* It has its number, and has yet to be submitted. */
static inline gprof_command_event new_command(const char *name, gprof_queue *queue)
{
    gprof_thread *thread = gprof_thread_self();
    gprof_command_event command;
    gprof_command_begin(&command, queue, GPROF_RECORD_KERNEL,
                        gprof_intern_command("test", GPROF_RECORD_KERNEL, name, 0, 1));
    command.correlation = gprof_new_correlation(thread);
    command.sequence = gprof_queue_number(queue, 1).sequence;
    command.can_time = true;
    return command;
}

static inline void submit(gprof_command_event *command)
{
    gprof_emit_submit(gprof_thread_self(), command);
    gprof_raise_submitted(gprof_thread_self(), command, 1, command->status);
}

static inline void submit_untimed(const char *name, gprof_queue *queue)
{
    gprof_command_event command = new_command(name, queue);
    command.can_time = false;
    submit(&command);
}

static inline void complete(const gprof_command_event *command, uint64_t duration_ns)
{
    const uint64_t now = gprof_now_ns();
    const gprof_complete_event done = {
        .correlation = command->correlation,
        .queue = command->queue,
        .sequence = command->sequence,
        .command = command->command,
        .tag = command->tag,
        .flags = GPROF_FLAG_TIMED,
        .queued_ns = now - duration_ns - 20,
        .submitted_ns = now - duration_ns - 10,
        .start_ns = now - duration_ns,
        .end_ns = now,
    };
    gprof_emit_complete(gprof_thread_self(), &done);
}

static inline void retire(gprof_queue *queue, uint64_t sequence)
{
    gprof_queue_retire(gprof_thread_self(), queue, sequence);
}

#endif
