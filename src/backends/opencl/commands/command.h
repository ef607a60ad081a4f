/* One enqueue, from the host's call to the driver's answer:
 *
 *   gprof_cl_begin(), fill in the event, gprof_cl_submit(), call the driver with `event_out`, and
 *   pass its answer through gprof_cl_end(). */
#ifndef GPROF_OPENCL_COMMANDS_COMMAND_H
#define GPROF_OPENCL_COMMANDS_COMMAND_H

#include "backends/opencl/commands/fault.h"
#include "backends/opencl/commands/pending.h"
#include "backends/opencl/commands/wait.h"
#include "backends/opencl/objects/event.h"
#include "backends/opencl/objects/kernel.h"
#include "core/base/error.h"

/* What an enqueue function submits. Kernels have entries of their own. */
typedef struct gprof_cl_sort {
    gprof_lazy_name function;
    gprof_record_kind kind;
    cl_command_type type;
    _Atomic gprof_entry command;
} gprof_cl_sort;

#define GPROF_CL_SORT(name, kind, type)               \
    {                                                 \
        {.text = #name}, GPROF_RECORD_##kind, type, 0 \
    }

/* The last three parameters of an enqueue function, and their names. */
#define GPROF_CL_EVENTS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define GPROF_CL_PASS_EVENTS(command) wait_count, wait_list, (command).event_out

#define GPROF_CL_ENQUEUES (GPROF_NEED_COMMANDS | GPROF_NEED_OBJECTS)

/* A kernel that a command buffer holds. */
typedef struct gprof_cl_recorded {
    gprof_entry command;
    gprof_launch_shape shape;
    cl_kernel handle;   /* which the host may have released since */
    uint64_t kernel_id; /* of the object that stood for the handle */
    /* As they were when it was recorded; NULL unless the dumps needed them then. */
    gprof_argument *arguments;
    gprof_argument_info *infos;
    uint32_t argument_count;
} gprof_cl_recorded;

typedef struct gprof_cl_command {
    gprof_command_event event;
    gprof_cl_sort *sort;
    gprof_thread *thread; /* NULL where the call only passes through */
    gprof_cl_queue *queue;
    gprof_cl_kernel *kernel;
    gprof_cl_pending *pending;
    cl_event *event_out;
    cl_event *host_event;
    cl_event own_event;
    const cl_event *wait_list;
    cl_uint wait_count;
    bool is_recorded;
    bool is_only_counted; /* recorded, but with no event, wait or commands inside to follow up */
    bool has_returned;
    uint64_t first_ticks; /* of the work in the hook that holds the host up */
    gprof_ticket ticket;  /* its `sequence` is 0 unless the command is recorded */
    const gprof_cl_recorded *replayed;
    uint32_t replayed_count;
    const struct gprof_cl_replayable *replayable; /* set only for a replay; NULL if it is unknown */
} gprof_cl_command;

/* The steps that a launch seldom or never takes. */
GPROF_COLD gprof_entry gprof_cl_intern_sort(gprof_cl_sort *sort);
GPROF_COLD void gprof_cl_seek_timing(gprof_cl_queue *queue);
GPROF_COLD void gprof_cl_list_replayed(gprof_cl_command *command);
void gprof_cl_begin_blocking(gprof_cl_command *command);
void gprof_cl_end_blocking(gprof_cl_command *command, cl_int status);

/* The others are defined here so that the launch hook can inline them, which saves a tenth of its
 * instructions. */

/* True if the command is recorded. gprof_cl_submit() and gprof_cl_end() are called either way. */
static inline bool gprof_cl_begin(gprof_cl_command *command, gprof_cl_sort *sort,
                                  cl_command_queue handle, bool blocking, GPROF_CL_EVENTS)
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
        gprof_cl_seek_timing(queue);
    }
    gprof_entry entry = GPROF_LOAD(sort->command);
    entry = GPROF_LIKELY(entry) ? entry : gprof_cl_intern_sort(sort);
    gprof_command_event *details = &command->event;
    const bool can_time = GPROF_LOAD(queue->can_time);
    const uint64_t context = queue->context_id;
    gprof_command_begin(details, queue->progress, sort->kind, entry);
    details->context = context;
    details->flags |= blocking ? GPROF_FLAG_BLOCKING : 0;
    details->native = command;
    details->can_time = can_time;
    return command->is_recorded;
}

static inline void gprof_cl_submit(gprof_cl_command *command)
{
    gprof_thread *thread = command->thread;
    if (GPROF_UNLIKELY(!thread)) {
        return;
    }
    gprof_command_event *details = &command->event;
    thread->in_hook++;
    command->first_ticks = details->ticks;
    if (details->flags & GPROF_FLAG_BLOCKING) {
        gprof_cl_begin_blocking(command);
    }
    if (GPROF_UNLIKELY(!command->is_recorded)) {
        const uint64_t settled = gprof_queue_settled(details->progress);
        const bool is_in_order = !(details->flags & GPROF_FLAG_OUT_OF_ORDER);
        command->ticket = (gprof_ticket){.before = settled, .proves = is_in_order ? settled : 0};
        command->is_only_counted = false;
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
    command->is_only_counted = !command->host_event && command->replayed_count == 0 &&
                               !(details->flags & GPROF_FLAG_BLOCKING);
    gprof_raise_submit(thread, details, 1 + command->replayed_count, &command->ticket);
    if (pending && details->wants_timing) {
        command->pending = pending;
        command->is_only_counted = false;
        command->own_event = NULL;
        command->event_out = command->host_event ? command->host_event : &command->own_event;
        pending->common.before_ns = gprof_now_ns();
    } else if (pending) {
        gprof_cl_pending_put_back(thread, pending);
    }
}

static inline void gprof_cl_hand_to_harvest(gprof_cl_command *command)
{
    gprof_cl_pending *pending = command->pending;
    pending->event = *command->event_out;
    if (command->host_event) {
        command->queue->object.real->clRetainEvent(pending->event);
    }
    pending->proves = command->ticket.proves;
    gprof_pending_fill(&pending->common, &command->event, 1 + command->replayed_count);
    pending->bill.type = command->sort->type;
    pending->bill.is_hosts_event = command->host_event;
    pending->bill.met_harvest = gprof_claim_is_taken(&command->queue->claim);
    pending->bill.first_ticks = command->first_ticks;
    pending->bill.last_ticks = gprof_ticks();
    gprof_pending_push(&command->queue->pending, &pending->common);
    gprof_harvester_notify(&gprof_cl_harvester);
}

static inline void gprof_cl_record_answer(gprof_cl_command *command, cl_int status)
{
    gprof_cl_pending *pending = command->pending;
    if (pending) {
        gprof_pending_call_ended(&pending->common);
    }
    command->has_returned = true;
    if (GPROF_UNLIKELY(command->replayed_count != 0) && status == CL_SUCCESS) {
        gprof_cl_list_replayed(command);
    }
    gprof_raise_submitted(command->thread, &command->event, 1 + command->replayed_count, status);
    if (pending && GPROF_LIKELY(status == CL_SUCCESS)) {
        gprof_cl_hand_to_harvest(command);
    } else if (pending) {
        gprof_cl_pending_put_back(command->thread, pending);
    }
}

static inline void gprof_cl_end_fully(gprof_cl_command *command, cl_int status)
{
    GPROF_KEEP_ERRNO;
    gprof_thread *thread = command->thread;
    if (GPROF_UNLIKELY(status != CL_SUCCESS) && gprof_cl_is_fault(status)) {
        gprof_cl_fault(thread, command->queue, status, command->event.correlation,
                       command->sort->function.text);
    }
    if (GPROF_LIKELY(command->is_recorded)) {
        gprof_cl_record_answer(command, status);
    }
    if (command->event.flags & GPROF_FLAG_BLOCKING) {
        gprof_cl_end_blocking(command, status);
    }
    thread->in_hook--;
    if (command->host_event && status == CL_SUCCESS) {
        gprof_cl_remember_event(command->queue, *command->host_event, &command->ticket);
        if (gprof_needs() & GPROF_NEED_OBJECTS) {
            gprof_cl_created(&gprof_cl_event_type, *command->host_event);
        }
    }
}

static inline cl_int gprof_cl_end(gprof_cl_command *command, cl_int status)
{
    gprof_thread *thread = command->thread;
    if (GPROF_UNLIKELY(!thread)) {
        return status;
    }
    if (command->is_only_counted && GPROF_LIKELY(status == CL_SUCCESS)) {
        command->has_returned = true;
        gprof_raise_submitted(thread, &command->event, 1, status);
        thread->in_hook--;
    } else {
        gprof_cl_end_fully(command, status);
    }
    return status;
}

#endif
