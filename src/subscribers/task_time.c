/* The `task_time` switch: each command's submission and end, and the host's stalls. */
#include "core/base/text.h"
#include "subscribers/budget.h"
#include "switch/module.h"

/* Threads that share a queue may store its last sequence number a little out of order. */
#define SEQUENCE_SLACK 64

/* Work that was submitted while on is followed to its end, but later work that others have timed
 * must not fill the trace. So each queue's last recorded command is kept. Where two queues share
 * a slot, both are followed. */
static struct queue_slot {
    _Alignas(64) _Atomic uint64_t queue;
    _Atomic uint64_t sequence;
    _Atomic bool awaits_retire;
} queues[256];

static bool is_recording(void)
{
    return gprof_profiling_on(GPROF_PROFILING_TASK_TIME);
}

static struct queue_slot *slot_of(uint64_t queue)
{
    return &queues[queue % GPROF_COUNT(queues)];
}

static bool may_be_recorded(uint64_t queue, uint64_t sequence)
{
    const struct queue_slot *slot = slot_of(queue);
    const uint64_t last_queue = GPROF_LOAD(slot->queue);
    return last_queue != 0 &&
           (last_queue != queue || sequence <= GPROF_LOAD(slot->sequence) + SEQUENCE_SLACK);
}

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    if (!is_recording()) {
        return;
    }
    const uint64_t weight = command->can_time ? gprof_budget_weight(command) : 0;
    const bool recorded = GPROF_WRITE(
        thread, submit, command->ticks, .correlation = command->correlation,
        .sequence = command->sequence, .command = command->command, .op = thread->op,
        .bytes = command->bytes,
        .flags = command->flags | (command->can_time && weight == 0 ? GPROF_FLAG_SAMPLED_OUT : 0),
        .step = gprof_thread_step(thread) + 1, .queue = command->queue, .phase = thread->phase,
        .direction = command->direction, .weight = weight, .device = command->device,
        .context = command->context, .parent = command->parent);
    command->wants_timing |= recorded && weight != 0;

    struct queue_slot *slot = slot_of(command->queue);
    GPROF_STORE(slot->queue, command->queue);
    GPROF_STORE(slot->sequence, command->sequence);
    GPROF_STORE(slot->awaits_retire, true);
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    if (GPROF_UNLIKELY(command->status != 0) &&
        may_be_recorded(command->queue, command->sequence)) {
        GPROF_WRITE(thread, refused, gprof_ticks(), .correlation = command->correlation);
    }
    gprof_budget_submitted(command);
}

static void on_complete(gprof_thread *thread, const gprof_complete_event *done)
{
    if (!may_be_recorded(done->queue, done->sequence)) {
        return;
    }
    gprof_budget_completed(done);
    const gprof_complete_event untimed = {0};
    const gprof_complete_event *times = done->flags & GPROF_FLAG_TIMED ? done : &untimed;
    GPROF_WRITE(thread, complete, gprof_ticks(), .correlation = done->correlation,
                .queued_ns = times->queued_ns,
                .to_submitted = times->submitted_ns - times->queued_ns,
                .to_start = times->start_ns - times->submitted_ns,
                .to_end = times->end_ns - times->start_ns, .error_ns = times->error_ns,
                .flags = done->flags, .status = (uint64_t)done->status);
}

static void on_retire(gprof_thread *thread, const gprof_retire_event *retired)
{
    struct queue_slot *slot = slot_of(retired->queue);
    const uint64_t last_queue = GPROF_LOAD(slot->queue);
    const bool is_own = last_queue == retired->queue;
    if (last_queue == 0 || (is_own && !GPROF_LOAD(slot->awaits_retire))) {
        return;
    }
    if (is_own && !is_recording() && retired->sequence >= GPROF_LOAD(slot->sequence)) {
        GPROF_STORE(slot->awaits_retire, false);
    }
    GPROF_WRITE(thread, retire, gprof_ticks(), .sequence = retired->sequence,
                .queue = retired->queue);
}

static void on_stall(gprof_thread *thread, const gprof_stall_event *stall)
{
    if (is_recording()) {
        GPROF_WRITE(thread, stall, stall->end_ticks, .ticks = stall->end_ticks - stall->start_ticks,
                    .name = stall->name, .cause = stall->cause, .op = thread->op,
                    .step = gprof_thread_step(thread) + 1, .queue = stall->queue,
                    .correlation = stall->correlation, .phase = thread->phase,
                    .backend = stall->backend);
    }
}

static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    if (is_recording()) {
        const size_t length = fault->detail ? gprof_text_length(fault->detail, GPROF_NAME_MAX) : 0;
        GPROF_WRITE_DATA(thread, fault, gprof_ticks(), fault->detail, length, .name = fault->name,
                         .status = (uint64_t)fault->status, .address = fault->address,
                         .queue = fault->queue, .correlation = fault->correlation,
                         .backend = fault->backend);
    }
}

static bool is_on(uint32_t *needs)
{
    *needs = 0;
    return true;
}

static const gprof_listener listener = {
    .profiling = GPROF_PROFILING_TASK_TIME,
    .needs = GPROF_NEED_COMMANDS | GPROF_NEED_TIMING | GPROF_NEED_STALLS,
    .is_on = is_on,
    .on_submit = on_submit,
    .on_submitted = on_submitted,
    .on_complete = on_complete,
    .on_retire = on_retire,
    .on_stall = on_stall,
    .on_fault = on_fault,
};

const gprof_module gprof_task_time_module = {
    .name = "task_time", .config = &gprof_budget_section, .listener = &listener};
