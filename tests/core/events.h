/* Raises a backend's events by hand, for orders and timings that no real driver gives on demand. */
#ifndef GPROF_TESTS_CORE_EVENTS_H
#define GPROF_TESTS_CORE_EVENTS_H

#include "core.h"
#include "core/device/event.h"

static inline gprof_command_event new_command(const char *name, uint64_t queue, uint64_t sequence)
{
    return (gprof_command_event){
        .correlation = gprof_new_correlation(gprof_thread_self()),
        .ticks = gprof_ticks(),
        .queue = queue,
        .sequence = sequence,
        .command = gprof_intern_command("test", GPROF_RECORD_KERNEL, name, 0, 1),
        .kind = GPROF_RECORD_KERNEL,
        .can_time = true,
    };
}

static inline void submit(gprof_command_event *command)
{
    gprof_emit_submit(gprof_thread_self(), command);
    gprof_emit_submitted(gprof_thread_self(), command);
}

static inline void complete(const gprof_command_event *command, uint64_t duration_ns)
{
    const uint64_t now = gprof_now_ns();
    const gprof_complete_event done = {
        .correlation = command->correlation,
        .queue = command->queue,
        .sequence = command->sequence,
        .command = command->command,
        .flags = GPROF_FLAG_TIMED,
        .queued_ns = now - duration_ns - 20,
        .submitted_ns = now - duration_ns - 10,
        .start_ns = now - duration_ns,
        .end_ns = now,
    };
    gprof_emit_complete(gprof_thread_self(), &done);
}

static inline void retire(uint64_t queue, uint64_t sequence)
{
    gprof_emit_retire(gprof_thread_self(), &(gprof_retire_event){queue, sequence, NULL});
}

#endif
