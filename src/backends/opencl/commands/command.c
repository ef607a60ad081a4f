#include "backends/opencl/commands/command.h"

#include "backends/opencl/commands/fault.h"
#include "backends/opencl/commands/wait.h"
#include "backends/opencl/objects/event.h"
#include "core/base/error.h"
#include "core/record/note.h"

static GPROF_COLD gprof_entry intern_sort(gprof_cl_sort *sort)
{
    GPROF_KEEP_ERRNO;
    const char *name = sort->function.text;
    sort->command = sort->type == CL_COMMAND_MARKER || sort->type == CL_COMMAND_BARRIER
                        ? gprof_intern_barrier(GPROF_CL_BACKEND, name, sort->type)
                        : gprof_intern_command(GPROF_CL_BACKEND, sort->kind, name, sort->type, 0);
    return sort->command;
}

static GPROF_COLD void seek_timing(gprof_cl_queue *queue)
{
    const uint32_t session = gprof_session() + 1;
    if (atomic_exchange(&queue->sought_timing, session) != session) {
        gprof_cl_queue_seek_timing(queue);
    }
}

bool gprof_cl_begin(gprof_cl_command *command, gprof_cl_sort *sort, cl_command_queue handle,
                    bool blocking, GPROF_CL_EVENTS)
{
    gprof_thread *thread = gprof_host_thread();
    gprof_cl_queue *queue = thread ? gprof_cl_get(&gprof_cl_queue_type, handle) : NULL;
    if (GPROF_UNLIKELY(queue && GPROF_LOAD(queue->only_records))) {
        queue = NULL;
    }
    const uint32_t needs = gprof_needs();
    command->event_out = event;
    command->thread = queue ? thread : NULL;
    command->is_recorded = queue && (needs & GPROF_NEED_COMMANDS);
    if (GPROF_UNLIKELY(!queue)) {
        return false;
    }
    command->sort = sort;
    command->queue = queue;
    command->kernel = NULL;
    command->pending = NULL;
    command->host_event = event;
    command->wait_list = wait_list;
    command->wait_count = wait_count;
    command->has_returned = false;
    command->replayed_count = 0;
    if (GPROF_UNLIKELY(!GPROF_LOAD(queue->can_time)) && (needs & GPROF_NEED_TIMING)) {
        seek_timing(queue);
    }
    gprof_entry entry = GPROF_LOAD(sort->command);
    entry = GPROF_LIKELY(entry) ? entry : intern_sort(sort);
    gprof_command_event *details = &command->event;
    gprof_command_begin(details, queue->progress, sort->kind, entry);
    details->context = queue->context_id;
    details->flags |= blocking ? GPROF_FLAG_BLOCKING : 0;
    details->native = command;
    details->can_time = GPROF_LOAD(queue->can_time);
    return command->is_recorded;
}

void gprof_cl_submit(gprof_cl_command *command)
{
    gprof_thread *thread = command->thread;
    if (GPROF_UNLIKELY(!thread)) {
        return;
    }
    gprof_command_event *details = &command->event;
    thread->in_hook++;
    if (details->flags & GPROF_FLAG_BLOCKING) {
        gprof_queue_pin(details->progress);
    }
    if (GPROF_UNLIKELY(!command->is_recorded)) {
        const uint64_t settled = gprof_queue_settled(details->progress);
        const bool is_in_order = !(details->flags & GPROF_FLAG_OUT_OF_ORDER);
        command->ticket = (gprof_ticket){.before = settled, .proves = is_in_order ? settled : 0};
        return;
    }
    if (command->wait_count != 0) {
        gprof_cl_note_wait_list(command->wait_count, command->wait_list);
    }
    gprof_cl_pending *pending = NULL;
    if (details->can_time && (gprof_needs() & GPROF_NEED_TIMING)) {
        pending = gprof_cl_pending_take(thread, command->queue);
    }
    details->can_time = pending;
    gprof_raise_submit(thread, details, 1 + command->replayed_count, &command->ticket);
    if (pending && details->wants_timing) {
        command->pending = pending;
        command->own_event = NULL;
        command->event_out = command->host_event ? command->host_event : &command->own_event;
        pending->common.before_ns = gprof_now_ns();
    } else if (pending) {
        gprof_cl_pending_put_back(thread, pending);
    }
}

/* A command buffer's kernels have no events of their own, so they are listed and not timed. */
static GPROF_COLD void list_replayed(const gprof_cl_command *command)
{
    gprof_thread *thread = command->thread;
    for (uint64_t i = 0; i < command->replayed_count; i++) {
        gprof_command_event kernel = {
            .correlation = gprof_new_correlation(thread),
            .ticks = command->event.ticks,
            .queue = command->event.queue,
            .context = command->event.context,
            .sequence = command->event.sequence + 1 + i,
            .parent = command->event.correlation,
            .command = command->replayed[i].command,
            .device = command->event.device,
            .kind = GPROF_RECORD_KERNEL,
            .flags = command->event.flags | GPROF_FLAG_REPLAYED,
            .shape = &command->replayed[i].shape,
            .progress = command->event.progress,
            .services = &gprof_cl_services,
            .native = command->event.native,
        };
        gprof_emit_submit(thread, &kernel);
        gprof_emit_submitted(thread, &kernel);
    }
    thread->correlation = command->event.correlation;
}

static void hand_to_harvest(gprof_cl_command *command)
{
    gprof_cl_pending *pending = command->pending;
    pending->event = *command->event_out;
    if (command->host_event) {
        command->queue->object.real->clRetainEvent(pending->event);
    }
    pending->proves = command->ticket.proves;
    gprof_pending_fill(&pending->common, &command->event, 1 + command->replayed_count);
    gprof_pending_push(&command->queue->pending, &pending->common);
    gprof_harvester_notify(&gprof_cl_harvester);
}

static void record_answer(gprof_cl_command *command, cl_int status)
{
    gprof_cl_pending *pending = command->pending;
    if (pending) {
        gprof_pending_call_ended(&pending->common);
    }
    command->has_returned = true;
    if (GPROF_UNLIKELY(command->replayed_count != 0) && status == CL_SUCCESS) {
        list_replayed(command);
    }
    gprof_raise_submitted(command->thread, &command->event, 1 + command->replayed_count, status);
    if (pending && GPROF_LIKELY(status == CL_SUCCESS)) {
        hand_to_harvest(command);
    } else if (pending) {
        gprof_cl_pending_put_back(command->thread, pending);
    }
}

/* A blocking write may return once it has copied its source. OpenCL 3.0 forbids that, but Intel's
 * CPU runtime still does it, so where the command has an event, the event decides. */
static bool may_be_staged(const gprof_cl_command *command)
{
    const cl_command_type type = command->sort->type;
    const bool is_write = type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_WRITE_BUFFER_RECT ||
                          type == CL_COMMAND_WRITE_IMAGE;
    return is_write && (command->pending ||
                        gprof_cl_driver_of(command->queue->object.handle)->may_stage_writes);
}

static void end_blocking(gprof_cl_command *command, cl_int status)
{
    if (status == CL_SUCCESS) {
        const gprof_ticket ticket = may_be_staged(command) ? (gprof_ticket){0} : command->ticket;
        gprof_cl_waited(command->thread, command->queue, ticket.proves, ticket.sequence);
    }
    if (status == CL_SUCCESS && (gprof_needs() & GPROF_NEED_STALLS)) {
        gprof_stall_event stall = {
            .cause = GPROF_STALL_TRANSFER,
            .backend = gprof_cl.name,
            .name = gprof_lazy_entry(&command->sort->function),
            .start_ticks = command->event.ticks,
            .queue = command->event.queue,
            .correlation = command->event.correlation,
        };
        gprof_raise_stall(command->thread, &stall);
    }
    gprof_queue_unpin(command->event.progress);
}

cl_int gprof_cl_end(gprof_cl_command *command, cl_int status)
{
    gprof_thread *thread = command->thread;
    if (GPROF_UNLIKELY(!thread)) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    if (GPROF_UNLIKELY(status != CL_SUCCESS) && gprof_cl_is_fault(status)) {
        gprof_cl_fault(thread, command->queue, status, command->event.correlation,
                       command->sort->function.text);
    }
    if (GPROF_LIKELY(command->is_recorded)) {
        record_answer(command, status);
    }
    if (command->event.flags & GPROF_FLAG_BLOCKING) {
        end_blocking(command, status);
    }
    thread->in_hook--;
    if (command->host_event && status == CL_SUCCESS) {
        gprof_cl_remember_event(command->queue, *command->host_event, &command->ticket);
        if (gprof_needs() & GPROF_NEED_OBJECTS) {
            gprof_cl_created(&gprof_cl_event_type, *command->host_event);
        }
    }
    return status;
}
