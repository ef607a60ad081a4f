#include "backends/opencl/commands/command.h"

#include "backends/opencl/commands/fault.h"
#include "backends/opencl/commands/wait.h"
#include "backends/opencl/objects/event.h"
#include "core/base/clock.h"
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
    gprof_thread *thread = gprof_cl_host_thread();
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
    const gprof_entry entry = GPROF_LOAD(sort->command);
    gprof_command_event *details = &command->event;
    details->correlation = 0;
    details->ticks = gprof_ticks();
    details->queue = queue->object.id;
    details->context = queue->context_id;
    details->parent = 0;
    details->bytes = 0;
    details->command = GPROF_LIKELY(entry) ? entry : intern_sort(sort);
    details->device = queue->object.device;
    details->kind = sort->kind;
    details->flags = (blocking ? GPROF_FLAG_BLOCKING : 0) |
                     (GPROF_LOAD(queue->out_of_order) ? GPROF_FLAG_OUT_OF_ORDER : 0);
    details->direction = GPROF_DIRECTION_NONE;
    details->can_time = GPROF_LOAD(queue->can_time);
    details->wants_timing = false;
    details->status = 0;
    details->shape = NULL;
    details->arguments = NULL;
    details->argument_count = 0;
    details->services = &gprof_cl_services;
    details->native = command;
    return command->is_recorded;
}

static void take_sequence(gprof_cl_command *command)
{
    gprof_cl_queue *queue = command->queue;
    const uint64_t returned = queue->returned;
    const uint64_t previous = atomic_fetch_add(&queue->sequence, 1 + command->replayed_count);
    command->event.sequence = previous + 1;
    if (GPROF_LIKELY(returned == previous)) {
        GPROF_STORE(queue->settled, previous);
        command->before = previous;
        command->covers = previous + 1 + command->replayed_count;
    } else {
        GPROF_STORE(queue->has_been_shared, true);
        command->before = command->covers = GPROF_LOAD(queue->settled);
    }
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
        command->queue->pins++;
    }
    if (GPROF_UNLIKELY(!command->is_recorded)) {
        command->covers = gprof_cl_queue_settled(command->queue);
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
    details->correlation = gprof_new_correlation(thread);
    take_sequence(command);
    gprof_emit_submit(thread, details);
    if (pending && details->wants_timing) {
        command->pending = pending;
        command->own_event = NULL;
        command->event_out = command->host_event ? command->host_event : &command->own_event;
        pending->before_ns = gprof_now_ns();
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
            .services = &gprof_cl_services,
            .native = command->event.native,
        };
        gprof_emit_submit(thread, &kernel);
        gprof_emit_submitted(thread, &kernel);
    }
    thread->correlation = command->event.correlation;
}

static void hand_to_harvest(gprof_cl_command *command, uint64_t covers)
{
    gprof_cl_pending *pending = command->pending;
    pending->event = *command->event_out;
    if (command->host_event) {
        command->queue->object.real->clRetainEvent(pending->event);
    }
    pending->correlation = command->event.correlation;
    pending->sequence = command->event.sequence;
    pending->covers = covers;
    pending->bytes = command->event.bytes;
    pending->command = command->event.command;
    gprof_cl_pending_add(command->queue, pending);
}

static void record_answer(gprof_cl_command *command, cl_int status, uint64_t covers)
{
    gprof_thread *thread = command->thread;
    gprof_cl_pending *pending = command->pending;
    if (pending) {
        const uint64_t call_ns = (gprof_now_ns() - pending->before_ns) >> GPROF_CL_CALL_NS_SHIFT;
        pending->call_ns = (uint32_t)GPROF_MIN(call_ns, UINT32_MAX);
    }
    command->has_returned = true;
    command->event.status = status;
    if (GPROF_UNLIKELY(command->replayed_count != 0) && status == CL_SUCCESS) {
        list_replayed(command);
    }
    gprof_emit_submitted(thread, &command->event);
    if (GPROF_UNLIKELY(status != CL_SUCCESS)) {
        if (pending) {
            gprof_cl_pending_put_back(thread, pending);
        }
        gprof_cl_queue_refused(command->queue, command->event.sequence,
                               1 + command->replayed_count);
    } else if (pending) {
        hand_to_harvest(command, covers);
    }
    command->queue->returned += 1 + command->replayed_count;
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

static void end_blocking(gprof_cl_command *command, cl_int status, uint64_t covers)
{
    gprof_cl_queue *queue = command->queue;
    covers = may_be_staged(command) ? 0 : covers;
    if (status == CL_SUCCESS) {
        gprof_cl_queue_finished(command->thread, queue, covers,
                                covers == 0 || queue->has_been_shared);
    }
    if (status == CL_SUCCESS && (gprof_needs() & GPROF_NEED_STALLS)) {
        const gprof_stall_event stall = {
            .cause = GPROF_STALL_TRANSFER,
            .backend = gprof_cl.name,
            .name = gprof_cl_entry(&command->sort->function),
            .start_ticks = command->event.ticks,
            .end_ticks = gprof_ticks(),
            .queue = command->event.queue,
            .correlation = command->event.correlation,
        };
        gprof_emit_stall(command->thread, &stall);
    }
    gprof_cl_queue_unpin(queue);
}

cl_int gprof_cl_end(gprof_cl_command *command, cl_int status)
{
    gprof_thread *thread = command->thread;
    if (GPROF_UNLIKELY(!thread)) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    const uint32_t flags = command->event.flags;
    const uint64_t covers = flags & GPROF_FLAG_OUT_OF_ORDER ? 0 : command->covers;
    if (GPROF_UNLIKELY(status != CL_SUCCESS) && gprof_cl_is_fault(status)) {
        gprof_cl_fault(thread, command->queue, status, command->event.correlation,
                       command->sort->function.text);
    }
    if (GPROF_LIKELY(command->is_recorded)) {
        record_answer(command, status, covers);
    }
    if (flags & GPROF_FLAG_BLOCKING) {
        end_blocking(command, status, covers);
    }
    thread->in_hook--;
    if (command->host_event && status == CL_SUCCESS) {
        gprof_cl_remember_event(command->queue, *command->host_event, covers);
        if (gprof_needs() & GPROF_NEED_OBJECTS) {
            gprof_cl_created(&gprof_cl_event_type, *command->host_event);
        }
    }
    return status;
}
