/* The `task_time` switch: each command's submission and end, and the host's stalls. */
#include "core/base/text.h"
#include "core/device/queue.h"
#include "core/record/recent_commands.h"
#include "subscribers/budget.h"
#include "subscribers/device.h"
#include "switch/module.h"

/* A compiler's first errors are the ones that count. */
#define LOG_LIMIT 4096

/* It stays true after the switch has gone off, until the queues have been marked. */
static _Atomic bool was_recording;

static bool is_recording(void)
{
    return gprof_profiling_on(GPROF_PROFILING_TASK_TIME);
}

/* A command that the registry had no room for brings its name along with each launch. */
static GPROF_COLD void record_name(gprof_thread *thread, const gprof_command_event *command)
{
    gprof_recent_command what;
    if (!command->tag.is_unrecorded && gprof_recent_command_read(command->command, &what)) {
        GPROF_WRITE_DATA(thread, command_name, command->ticks, what.name, strlen(what.name),
                         .correlation = command->correlation, .kernel_id = what.kernel_id,
                         .backend = what.backend, .type = what.type);
    }
}

GPROF_INLINE void record(gprof_thread *thread, gprof_command_event *command, uint64_t weight,
                         gprof_entry op, uint32_t phase, uint64_t step)
{
    const bool recorded = GPROF_WRITE(
        thread, submit, command->ticks, .correlation = command->correlation,
        .sequence = command->sequence, .command = command->command, .op = op,
        .bytes = command->bytes,
        .flags = command->flags | (command->can_time && weight == 0 ? GPROF_FLAG_SAMPLED_OUT : 0),
        .step = step + 1, .queue = command->queue, .phase = phase, .direction = command->direction,
        .weight = weight, .device = command->device, .context = command->context,
        .parent = command->parent);
    command->tag.is_unrecorded = !recorded;
    command->wants_timing |= recorded && weight != 0;
    if (GPROF_UNLIKELY(gprof_command_is_recent(command->command))) {
        record_name(thread, command);
    }
}

/* The budget is not asked, since the driver has timed the command already, or has not. */
static __attribute__((noinline)) void record_late(gprof_thread *thread,
                                                  gprof_command_event *command)
{
    const gprof_origin *origin = command->origin;
    if (origin->inherits_tag ? command->tag.is_unrecorded : !is_recording()) {
        command->tag.is_unrecorded = true;
        return;
    }
    const uint64_t weight = command->can_time ? gprof_budget_weight_of(command->tag) : 0;
    record(thread, command, weight, origin->op, origin->phase, origin->step);
    GPROF_WRITE(thread, origin, command->ticks, .correlation = command->correlation,
                .tid = origin->tid, .path = origin->path);
}

static __attribute__((noinline)) void record_now(gprof_thread *thread, gprof_command_event *command)
{
    const uint64_t weight = command->can_time ? gprof_budget_weight(thread, command) : 0;
    const gprof_step_and_phase now = gprof_thread_step_and_phase(thread);
    record(thread, command, weight, thread->op, now.phase, now.step);
}

/* This and the next run for the dumps' commands too, so they leave all work to other functions. */
static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    if (GPROF_UNLIKELY(command->origin)) {
        record_late(thread, command);
    } else if (!is_recording()) {
        command->tag.is_unrecorded = true;
    } else {
        record_now(thread, command);
    }
}

static GPROF_COLD void on_refused(gprof_thread *thread, const gprof_command_event *command)
{
    if (!command->tag.is_unrecorded) {
        GPROF_WRITE(thread, refused, gprof_ticks(), .correlation = command->correlation);
    }
    gprof_budget_submitted(command);
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    if (GPROF_UNLIKELY(command->status != 0)) {
        on_refused(thread, command);
    } else {
        gprof_budget_submitted(command);
    }
}

static void on_complete(gprof_thread *thread, const gprof_complete_event *done)
{
    if (done->tag.is_unrecorded) {
        return;
    }
    if (GPROF_UNLIKELY(done->shape)) {
        gprof_record_late_shape(thread, done);
    }
    gprof_budget_completed(done);
    const gprof_complete_event untimed = {0};
    const gprof_complete_event *times = done->flags & GPROF_FLAG_TIMED ? done : &untimed;
    GPROF_WRITE(thread, complete, gprof_ticks(), .correlation = done->correlation,
                .queued_ns = times->queued_ns,
                .to_submitted = times->submitted_ns - times->queued_ns,
                .to_start = times->start_ns - times->submitted_ns,
                .to_end = times->end_ns - times->start_ns, .error_ns = times->error_ns,
                .flags = done->flags, .status = (uint64_t)done->status,
                .host_cost_ns = times->host_cost_ns, .device_cost_ns = times->device_cost_ns);
}

/* Work that was submitted while the switch was on is followed to its end, but later work that
 * others watch must not fill the trace. */
static bool follows(const gprof_queue *queue, uint64_t sequence)
{
    return was_recording || is_recording() || (queue && sequence <= queue->marks[GPROF_MARK_TRACE]);
}

static void on_retire(gprof_thread *thread, const gprof_retire_event *retired)
{
    gprof_queue *queue = retired->progress;
    if (!follows(queue, 1)) {
        return;
    }
    uint64_t mark = queue ? queue->marks[GPROF_MARK_TRACE] : 0;
    if (GPROF_UNLIKELY(mark != 0) && mark <= retired->sequence) {
        atomic_compare_exchange_strong(&queue->marks[GPROF_MARK_TRACE], &mark, 0);
    }
    GPROF_WRITE(thread, retire, gprof_ticks(), .sequence = retired->sequence,
                .queue = retired->queue);
}

static void on_ended(gprof_thread *thread, const gprof_ended_event *ended)
{
    if (follows(ended->progress, ended->first)) {
        GPROF_WRITE(thread, ended, gprof_ticks(), .first = ended->first,
                    .more = ended->last - ended->first, .queue = ended->queue);
    }
}

static void on_stall(gprof_thread *thread, const gprof_stall_event *stall)
{
    if (is_recording()) {
        const size_t length = stall->log ? gprof_text_length(stall->log, LOG_LIMIT) : 0;
        GPROF_WRITE_DATA(thread, stall, stall->end_ticks, stall->log, length,
                         .ticks = stall->end_ticks - stall->start_ticks, .name = stall->name,
                         .cause = stall->cause, .op = thread->op,
                         .step = gprof_thread_step(thread) + 1, .queue = stall->queue,
                         .correlation = stall->correlation, .phase = gprof_thread_phase(thread),
                         .backend = stall->backend, .own_ns = stall->own_ns,
                         .status = (uint64_t)stall->status);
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

/* A command is numbered before it is recorded, so the marks cover every one that was. */
static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)dump;
    (void)needs;
    const bool on = profiling & GPROF_PROFILING_TASK_TIME;
    if (was_recording && !on) {
        gprof_queues_mark(GPROF_MARK_TRACE);
    }
    was_recording = on;
    return GPROF_OK;
}

/* The next trace has none of these commands. */
static void unmark(void)
{
    for (gprof_queue *queue = gprof_queue_newest(); queue; queue = queue->next) {
        queue->marks[GPROF_MARK_TRACE] = 0;
    }
}

static const gprof_listener listener = {
    .profiling = GPROF_PROFILING_TASK_TIME,
    .needs = GPROF_NEED_COMMANDS | GPROF_NEED_TIMING | GPROF_NEED_STALLS,
    .is_on = is_on,
    .on_submit = on_submit,
    .on_submitted = on_submitted,
    .on_complete = on_complete,
    .on_retire = on_retire,
    .on_ended = on_ended,
    .on_stall = on_stall,
    .on_fault = on_fault,
};

const gprof_module gprof_task_time_module = {
    .name = "task_time",
    .config = &gprof_budget_section,
    .listener = &listener,
    .change = change,
    .stop = unmark,
    .forked = unmark,
};
