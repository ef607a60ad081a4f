#include "backends/opencl/commands/wait.h"

#include "backends/opencl/commands/fault.h"
#include "backends/opencl/commands/harvest.h"
#include "backends/opencl/objects/event.h"
#include "core/base/error.h"

#include <string.h>

void gprof_cl_queue_finished(gprof_thread *thread, gprof_cl_queue *queue, uint64_t sequence,
                             bool polls)
{
    GPROF_KEEP_ERRNO;
    uint64_t finished = queue->finished;
    while (finished < sequence &&
           !atomic_compare_exchange_weak(&queue->finished, &finished, sequence)) {
    }
    GPROF_STORE(queue->rounds_off, GPROF_CL_ROUNDS_OFF);
    /* The harvest comes first, so that a failed command's fault finds it still in flight. */
    gprof_cl_harvest(queue, polls ? GPROF_CL_HARVEST_POLL : GPROF_CL_HARVEST_FINISHED);
    gprof_cl_queue_retire(thread, queue, sequence);
    GPROF_STORE(queue->last_fault, CL_SUCCESS);
}

/* A hint is one word, so that it cannot tear: a hash of the handle over the low half of a sequence
 * number. A stale one is harmless, since its handle now names a later command. */
static uint64_t hash_event(cl_event event)
{
    return (uintptr_t)event * UINT64_C(0x9e3779b97f4a7c15);
}

static _Atomic uint64_t *hint_of(gprof_cl_queue *queue, cl_event event)
{
    return &queue->recent_events[(hash_event(event) >> 24) % GPROF_CL_RECENT_EVENTS];
}

void gprof_cl_remember_event(gprof_cl_queue *queue, cl_event event, uint64_t covers)
{
    GPROF_STORE(*hint_of(queue, event), (hash_event(event) >> 32 << 32) | (uint32_t)covers);
}

static uint64_t covered_by(gprof_cl_queue *queue, cl_event event)
{
    const uint64_t hint = GPROF_LOAD(*hint_of(queue, event));
    const uint64_t sequence = queue->sequence;
    const uint32_t age = (uint32_t)sequence - (uint32_t)hint;
    return hint >> 32 == hash_event(event) >> 32 && age < sequence ? sequence - age : 0;
}

/* The host has learnt that these events are complete. Returns the first one's queue's id. */
static uint64_t saw_complete(gprof_thread *thread, cl_uint count, const cl_event *events)
{
    GPROF_KEEP_ERRNO;
    uint64_t first = 0;
    for (cl_uint i = 0; i < count; i++) {
        gprof_cl_queue *queue =
            gprof_cl_queue_pin(gprof_cl_event_queue(gprof_cl_real(events[i]), events[i]));
        if (queue) {
            const uint64_t covers = covered_by(queue, events[i]);
            first = first ? first : queue->object.id;
            gprof_cl_queue_finished(thread, queue, covers, covers == 0 || queue->has_been_shared);
            gprof_cl_queue_unpin(queue);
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
    static gprof_cl_name name = {.text = "clFinish"};
    const gprof_cl_stall stall = gprof_cl_stall_begin();
    gprof_cl_queue *queue = stall.thread ? gprof_cl_get(&gprof_cl_queue_type, handle) : NULL;
    if (!queue) {
        const cl_int status = gprof_cl_real(handle)->clFinish(handle);
        gprof_cl_stall_end(&stall, GPROF_STALL_WAIT, &name, 0);
        return status;
    }
    queue->pins++;
    const uint64_t covers = gprof_cl_queue_settled(queue);
    const cl_int status = queue->object.real->clFinish(handle);
    if (status == CL_SUCCESS) {
        gprof_cl_queue_finished(stall.thread, queue, covers, queue->has_been_shared);
    } else {
        gprof_cl_fault(stall.thread, queue, status, 0, name.text);
        gprof_cl_harvest(queue, GPROF_CL_HARVEST_POLL);
    }
    gprof_cl_stall_end(&stall, GPROF_STALL_WAIT, &name, queue->object.id);
    gprof_cl_queue_unpin(queue);
    return status;
}

static GPROF_COLD void wait_failed(gprof_thread *thread, cl_event event, cl_int status)
{
    gprof_cl_queue *queue = gprof_cl_queue_pin(gprof_cl_event_queue(gprof_cl_real(event), event));
    gprof_cl_fault(thread, queue, status, 0, "clWaitForEvents");
    if (queue) {
        gprof_cl_queue_unpin(queue);
    }
    gprof_cl_harvest_all(GPROF_CL_HARVEST_POLL);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    static gprof_cl_name name = {.text = "clWaitForEvents"};
    cl_event first = count && events ? events[0] : NULL;
    const gprof_cl_stall stall = gprof_cl_stall_begin();
    const cl_int status = gprof_cl_real(first)->clWaitForEvents(count, events);
    uint64_t queue = 0;
    if (stall.thread && status == CL_SUCCESS) {
        queue = saw_complete(stall.thread, first ? count : 0, events);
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
        gprof_cl_queue_unpin(queue);
        return status;
    }
    const cl_int status = real->clGetEventInfo(event, name, capacity, value, size_ret);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && status == CL_SUCCESS && value) {
        cl_int outcome;
        memcpy(&outcome, value, sizeof outcome);
        gprof_thread *thread =
            outcome == CL_COMPLETE && is_watching() ? gprof_cl_host_thread() : NULL;
        if (thread) {
            saw_complete(thread, 1, &event);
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
