#include "backends/cuda/commands/command.h"

#include "backends/cuda/commands/activity.h"
#include "backends/cuda/commands/arguments.h"
#include "backends/cuda/commands/harvest.h"
#include "backends/cuda/objects/kernel.h"
#include "core/record/note.h"

#define CACHE_LINE 64

/* NULL if the stream is being captured. While any is, each other may join it at any moment. */
static gprof_cu_stream *running_stream(gprof_cu_call *call, gprof_cu_handle handle)
{
    const uint64_t version = gprof_cu_streams_version;
    gprof_cu_handle context = call->data->context;
    if (GPROF_LIKELY(call->last.handle == handle && call->last.context == context &&
                     call->last.version == version)) {
        return call->last.stream;
    }
    gprof_cu_stream *stream =
        gprof_cu_is_capturing(handle) ? NULL : gprof_cu_stream_of(call->thread, context, handle);
    call->last.handle = stream && !gprof_cu_any_capture() ? handle : NULL;
    call->last.context = context;
    call->last.version = version;
    call->last.stream = stream;
    return stream;
}

bool gprof_cu_command_begin(gprof_cu_call *call, gprof_cu_handle stream, gprof_record_kind kind)
{
    if (GPROF_UNLIKELY(!(gprof_needs() & GPROF_NEED_COMMANDS))) {
        gprof_cu_activity_pass(call->entrant, 1);
        return false;
    }
    call->stream = running_stream(call, stream);
    if (GPROF_UNLIKELY(!call->stream)) {
        return false;
    }
    gprof_command_begin(&call->event, call->stream->queue, kind,
                        GPROF_LOAD(call->function->command));
    call->event.context = GPROF_LOAD(call->stream->context->id);
    call->event.can_time = gprof_cu_can_harvest();
    call->event.in_bulk = 1;
    call->event.native = call;
    call->outlasts_command = call->is_submitted = call->is_captured = false;
    return true;
}

static gprof_cu_pending *take_entry(gprof_cu_call *call)
{
    gprof_cu_pending *entry = gprof_pending_take(&gprof_cu_pool, &call->spares);
    if (GPROF_UNLIKELY(!entry)) {
        gprof_note_gap("too_many_pending",
                       "so many commands awaited their times that some are untimed, and some "
                       "replays lack their kernels. Set overhead_percent to time fewer");
    }
    /* The harvest's core had the next one last, and the launch that takes it should not wait. */
    for (size_t at = 0; call->spares.data && at < offsetof(gprof_cu_pending, origin);
         at += CACHE_LINE) {
        __builtin_prefetch((const char *)call->spares.data + at, 1);
    }
    return entry;
}

static gprof_origin origin_of(gprof_thread *thread)
{
    return (gprof_origin){.step = gprof_thread_step(thread),
                          .op = thread->op < GPROF_LOCAL_NAME ? thread->op : 0,
                          .phase = gprof_thread_phase(thread),
                          .tid = thread->stream.tid,
                          .inherits_tag = true};
}

void gprof_cu_command_submit(gprof_cu_call *call, gprof_cu_graph *graph)
{
    gprof_command_event *event = &call->event;
    const bool is_replay = event->kind == GPROF_RECORD_COMMAND;
    /* No other thread can probe a thread's default stream, so only records show that it moves. */
    const bool needs_records = event->in_bulk == GPROF_BULK_UNKNOWN ||
                               (call->stream->owner && (gprof_needs() & GPROF_NEED_ARGUMENTS));
    const bool may_be_pending = is_replay || needs_records || (gprof_needs() & GPROF_NEED_TIMING);
    gprof_cu_pending *entry = event->can_time && may_be_pending ? take_entry(call) : NULL;
    event->can_time = entry || (event->can_time && !may_be_pending);
    gprof_raise_submit(call->thread, event, 1, &call->ticket);

    const bool is_timed = entry && (event->wants_timing || needs_records);
    call->pending = is_timed || is_replay ? entry : NULL;
    if (!is_timed) {
        gprof_cu_activity_pass(call->entrant, event->in_bulk);
    }
    if (!call->pending) {
        if (entry) {
            gprof_pending_put_back(&gprof_cu_pool, &call->spares, &entry->base);
        }
        gprof_cu_graph_unpin(graph);
        return;
    }
    gprof_pending_fill(&entry->base, event, 1);
    gprof_queue_pin(event->progress);
    entry->stream = call->stream;
    entry->ticket = call->ticket;
    entry->ticks = event->ticks;
    entry->kind = event->kind;
    entry->key = call->data->correlation;
    entry->wants_timing = event->wants_timing;
    entry->has_records = is_timed && gprof_cu_activity_begin(call->entrant);
    entry->graph = graph;
    if (is_replay) {
        entry->origin = origin_of(call->thread);
        entry->follows_idle = event->progress->retired + 1 >= call->ticket.sequence;
    }
    GPROF_STORE(entry->answer, GPROF_CU_UNANSWERED);
    entry->base.before_ns = gprof_now_ns();
    gprof_cu_harvest_push(entry);
}

void gprof_cu_command_end(gprof_cu_call *call, int status)
{
    gprof_queue *queue = call->event.progress;
    call->is_submitted = true;
    gprof_raise_submitted(call->thread, &call->event, 1, status);
    if (call->outlasts_command && status == 0) {
        gprof_queue_retire(call->thread, queue, call->ticket.proves);
        if (call->ticket.proves != call->ticket.sequence) {
            gprof_queue_end(call->thread, queue, call->ticket.sequence, 1);
        }
    }
    if (call->pending) {
        atomic_store_explicit(&call->pending->answer,
                              status == 0 ? GPROF_CU_ACCEPTED : GPROF_CU_REFUSED,
                              memory_order_release);
    }
    gprof_harvester_notify(&gprof_cu_harvester);
}

void gprof_cu_launch_begins(gprof_cu_call *call)
{
    const gprof_cu_geometry *geometry;
    if (call->function->role == GPROF_CU_LAUNCH) {
        const gprof_cu_launch *launch = call->data->arguments;
        geometry = &launch->geometry;
        call->kernel = launch->kernel;
        call->parameters = launch->parameters;
        call->extra = call->function->detail ? launch->extra : NULL;
    } else {
        const gprof_cu_launch_ex *launch = call->data->arguments;
        geometry = launch->geometry;
        call->kernel = launch->kernel;
        call->parameters = launch->parameters;
        call->extra = launch->extra;
    }
    if (!geometry || !gprof_cu_command_begin(call, gprof_cu_resolve(call, geometry->stream),
                                             GPROF_RECORD_KERNEL)) {
        return;
    }
    const gprof_cu_kernel kernel =
        gprof_cu_kernel_of(call->kernel, call->data->kernel, call->stream->context);
    call->shape = gprof_cu_shape(geometry->grid, geometry->block);
    call->shape.local_bytes = (uint64_t)kernel.shared_bytes + geometry->shared_bytes;
    call->shape.private_bytes = kernel.local_bytes;
    call->shape.vector_registers = kernel.registers;
    call->event.command = kernel.command;
    call->event.shape = &call->shape;
    if (GPROF_UNLIKELY(gprof_needs() & GPROF_NEED_ARGUMENTS)) {
        gprof_cu_read_arguments(call);
    }
    gprof_cu_command_submit(call, NULL);
}

/* The replay itself is no work of the device's: its nodes are. */
void gprof_cu_replay_begins(gprof_cu_call *call)
{
    gprof_cu_function *function = call->function;
    if (GPROF_UNLIKELY(GPROF_LOAD(function->command) == 0)) {
        function->command =
            gprof_intern_barrier(GPROF_CU_BACKEND, function->name.text, function->id);
    }
    if (gprof_cu_command_begin(call, gprof_cu_stream_argument(call), GPROF_RECORD_COMMAND)) {
        gprof_cu_graph *graph = gprof_cu_graph_of(gprof_cu_pointer(call, 0));
        call->event.in_bulk = graph ? graph->in_bulk : GPROF_BULK_UNKNOWN;
        gprof_cu_command_submit(call, graph);
    }
}
