#include "backends/opencl/commands/wait.h"

#include "backends/opencl/commands/fault.h"
#include "backends/opencl/commands/harvest.h"
#include "backends/opencl/objects/event.h"
#include "core/base/error.h"

#include <string.h>

/* The harvest comes first, so that a failed command's fault finds it still in flight. It must poll
 * where the numbers do not say which of the timed commands the wait was for. */
void gprof_cl_waited(gprof_thread *thread, gprof_cl_queue *queue, uint64_t proven, uint64_t single)
{
    GPROF_KEEP_ERRNO;
    gprof_queue *progress = queue->progress;
    const bool polls = proven == 0 || single > proven || progress->has_been_shared;
    GPROF_STORE(queue->rounds_off, GPROF_CL_ROUNDS_OFF);
    gprof_cl_harvest(queue, polls ? GPROF_CL_HARVEST_POLL : GPROF_CL_HARVEST_FINISHED, proven);
    bool has_retired = gprof_queue_retire(thread, progress, proven);
    if (GPROF_UNLIKELY(single > proven)) {
        has_retired |= gprof_queue_end(thread, progress, single, 1);
    }
    if (has_retired) {
        gprof_cl_check_drained();
    }
    GPROF_STORE(queue->last_fault, CL_SUCCESS);
}

/* A hint is one word, so that it cannot tear: the high half of a hash of the event's handle, over
 * the low half of a command's number. A stale hint is still true, since a driver hands out a
 * handle again only after the command that had it has ended. */
static uint64_t hash_event(cl_event event)
{
    return (uintptr_t)event * UINT64_C(0x9e3779b97f4a7c15);
}

static size_t hint_index(uint64_t hash)
{
    return (hash >> 24) % GPROF_CL_RECENT_EVENTS;
}

static void write_hint(_Atomic uint64_t *hints, cl_event event, uint64_t number)
{
    const uint64_t hash = hash_event(event);
    GPROF_STORE(hints[hint_index(hash)], (hash >> 32 << 32) | (uint32_t)number);
}

/* 0 if there is none. */
static uint64_t read_hint(_Atomic uint64_t *hints, cl_event event, const gprof_queue *progress)
{
    const uint64_t hash = hash_event(event);
    const uint64_t hint = atomic_load_explicit(&hints[hint_index(hash)], memory_order_acquire);
    if (hint >> 32 != hash >> 32 || (uint32_t)hint == 0) {
        return 0;
    }
    const uint64_t numbered = progress->numbered;
    const uint32_t age = (uint32_t)numbered - (uint32_t)hint;
    return age < numbered ? numbered - age : 0;
}

void gprof_cl_remember_event(gprof_cl_queue *queue, cl_event event, const gprof_ticket *ticket)
{
    write_hint(queue->event_proofs, event, ticket->proves);
    if (GPROF_UNLIKELY(ticket->sequence > ticket->proves)) {
        write_hint(queue->event_sequences, event, ticket->sequence);
    }
}

/* The host has learnt that these events are complete. Returns the first one's queue's id. */
static uint64_t saw_complete(gprof_thread *thread, cl_uint count, const cl_event *events,
                             bool has_waited)
{
    GPROF_KEEP_ERRNO;
    uint64_t first = 0;
    for (cl_uint i = 0; i < count; i++) {
        gprof_cl_queue *queue =
            gprof_cl_queue_pin(gprof_cl_event_queue(gprof_cl_real(events[i]), events[i]));
        if (queue) {
            first = first ? first : queue->object.id;
            gprof_cl_waited(thread, queue,
                            read_hint(queue->event_proofs, events[i], queue->progress),
                            read_hint(queue->event_sequences, events[i], queue->progress));
            if (has_waited) {
                gprof_cl_cost_measure(queue);
            }
            gprof_queue_unpin(queue->progress);
        }
    }
    return first;
}

static bool is_watching(void)
{
    return (gprof_needs() & (GPROF_NEED_COMMANDS | GPROF_NEED_STALLS)) || gprof_cl.draining;
}

static cl_int finish(cl_command_queue handle)
{
    static gprof_lazy_name name = {.text = "clFinish"};
    gprof_cl_stall stall = gprof_cl_stall_begin();
    gprof_cl_queue *queue = stall.thread ? gprof_cl_get(&gprof_cl_queue_type, handle) : NULL;
    if (!queue) {
        const cl_int status = gprof_cl_real(handle)->clFinish(handle);
        gprof_cl_stall_end(&stall, GPROF_STALL_WAIT, &name, 0);
        return status;
    }
    gprof_queue_pin(queue->progress);
    const uint64_t settled = gprof_queue_settled(queue->progress);
    gprof_cl_harvest_early(queue);
    const cl_int status = queue->object.real->clFinish(handle);
    stall.returned_ticks = gprof_stall_start();
    if (status == CL_SUCCESS) {
        gprof_cl_waited(stall.thread, queue, settled, 0);
        gprof_cl_cost_measure(queue);
    } else {
        gprof_cl_fault(stall.thread, queue, status, 0, name.text);
        gprof_cl_harvest(queue, GPROF_CL_HARVEST_POLL, 0);
    }
    gprof_cl_stall_end(&stall, GPROF_STALL_WAIT, &name, queue->object.id);
    gprof_queue_unpin(queue->progress);
    return status;
}

static GPROF_COLD void wait_failed(gprof_thread *thread, cl_event event, cl_int status)
{
    gprof_cl_queue *queue = gprof_cl_queue_pin(gprof_cl_event_queue(gprof_cl_real(event), event));
    gprof_cl_fault(thread, queue, status, 0, "clWaitForEvents");
    if (queue) {
        gprof_queue_unpin(queue->progress);
    }
    gprof_cl_harvest_all(GPROF_CL_HARVEST_POLL);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    static gprof_lazy_name name = {.text = "clWaitForEvents"};
    cl_event first = count && events ? events[0] : NULL;
    gprof_cl_stall stall = gprof_cl_stall_begin();
    const cl_int status = gprof_cl_real(first)->clWaitForEvents(count, events);
    stall.returned_ticks = gprof_stall_start();
    uint64_t queue = 0;
    if (stall.thread && status == CL_SUCCESS) {
        queue = saw_complete(stall.thread, first ? count : 0, events, true);
    } else if (stall.thread && first && status != CL_INVALID_VALUE && status != CL_INVALID_EVENT &&
               status != CL_INVALID_CONTEXT) {
        wait_failed(stall.thread, first, status);
    }
    gprof_cl_stall_end(&stall, GPROF_STALL_WAIT, &name, queue);
    return status;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t capacity, void *value,
                             size_t *size_ret)
{
    const gprof_cl_table *real = gprof_cl_real(event);
    gprof_cl_queue *queue = name == CL_EVENT_REFERENCE_COUNT
                                ? gprof_cl_queue_pin(gprof_cl_event_queue(real, event))
                                : NULL;
    if (queue) {
        const cl_int status =
            gprof_cl_count_event_references(queue, event, capacity, value, size_ret);
        gprof_queue_unpin(queue->progress);
        return status;
    }
    const cl_int status = real->clGetEventInfo(event, name, capacity, value, size_ret);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && status == CL_SUCCESS && value) {
        cl_int outcome;
        memcpy(&outcome, value, sizeof outcome);
        gprof_thread *thread = outcome == CL_COMPLETE && is_watching() ? gprof_host_thread() : NULL;
        if (thread) {
            saw_complete(thread, 1, &event, false);
        }
    }
    return status;
}

#define WATCHING (GPROF_NEED_COMMANDS | GPROF_NEED_STALLS | GPROF_CL_DRAINING)

const gprof_cl_hook gprof_cl_wait_hooks[] = {
    GPROF_CL_HOOK(clGetEventInfo, get_event_info, WATCHING),
    GPROF_CL_HOOK(clWaitForEvents, wait_for_events, WATCHING),
    GPROF_CL_HOOK(clFinish, finish, WATCHING),
    {0},
};
