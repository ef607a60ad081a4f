#include "backends/opencl/commands/harvest.h"

#include "backends/opencl/commands/fault.h"
#include "backends/opencl/commands/stamps.h"
#include "core/base/error.h"
#include "core/record/note.h"

#include <string.h>

enum {
    BATCH = 32,
    /* On an out-of-order queue, a poll gives up after so many unfinished commands in a row. */
    PATIENCE = 256
};

#define CLAIM_WAIT_NS (2 * GPROF_SECOND)

gprof_pending_pool gprof_cl_pool = {.entry_size = sizeof(gprof_cl_pending), .batch = 64};

typedef struct harvest {
    gprof_thread *thread;
    gprof_cl_queue *queue;
    gprof_cl_harvest_mode mode;
    uint64_t proven;  /* commands up to this number have ended, and need no poll */
    uint64_t seen_ns; /* by when they had */
    size_t count;
    gprof_cl_outcome outcomes[BATCH];
} harvest;

static gprof_cl_pending *ours(gprof_pending *entry)
{
    return (gprof_cl_pending *)entry;
}

void gprof_cl_check_drained(void)
{
    if (GPROF_UNLIKELY(!(gprof_needs() & GPROF_NEED_COMMANDS)) && !gprof_cl_queues_busy() &&
        atomic_exchange(&gprof_cl.draining, false)) {
        gprof_cl_install();
    }
}

/* The event's status, or the query's own error with `*is_lost` set. */
static cl_int poll_event(const gprof_cl_table *real, cl_event event, bool *is_lost)
{
    cl_int status = CL_COMPLETE;
    const cl_int error = real->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof status, &status, NULL);
    *is_lost = error != CL_SUCCESS;
    return *is_lost ? error : status;
}

/* A driver gives no stamps for a command that has yet to end, and that question disturbs nothing.
 */
static bool may_poll(const harvest *work, cl_event event)
{
    cl_ulong end;
    return work->mode != GPROF_CL_HARVEST_QUIET ||
           work->queue->object.real->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END,
                                                             sizeof end, &end, NULL) !=
               CL_PROFILING_INFO_NOT_AVAILABLE;
}

/* False if the command has yet to end. The driver has the last word on that, since some return from
 * a wait a little early. */
static bool examine(harvest *work, gprof_cl_pending *entry)
{
    const gprof_cl_table *real = work->queue->object.real;
    gprof_cl_outcome *result = &work->outcomes[work->count];
    cl_int status = CL_COMPLETE;
    result->is_lost = false;
    result->seen_ns = work->seen_ns;
    result->has_stamps = entry->common.sequence <= work->proven &&
                         gprof_cl_read_stamps(real, entry->event, &result->stamps) &&
                         result->stamps.end != 0;
    if (!result->has_stamps) {
        if (!may_poll(work, entry->event) ||
            (status = poll_event(real, entry->event, &result->is_lost)) > CL_COMPLETE) {
            return false;
        }
        result->seen_ns = 0;
        result->has_stamps =
            status == CL_COMPLETE && gprof_cl_read_stamps(real, entry->event, &result->stamps);
    }
    result->entry = &entry->common;
    result->is_in_order = entry->proves != 0;
    result->event = gprof_pending_outcome(&entry->common, work->queue->object.id);
    result->event.status = status;
    work->count++;
    return true;
}

static void preview_newest(const harvest *work)
{
    const gprof_cl_pending *newest = ours(work->queue->pending.newest);
    gprof_stamps stamps;
    if (newest && newest->common.sequence <= work->proven &&
        gprof_cl_read_stamps(work->queue->object.real, newest->event, &stamps)) {
        gprof_cl_preview_stamps(work->queue->device, &newest->common, &stamps, work->seen_ns);
    }
}

/* Says why a command has no times. False if it is to stay in flight. */
static GPROF_COLD bool explain(const harvest *work, gprof_cl_outcome *result)
{
    const gprof_command_entry *command = gprof_tables_find(
        &gprof_registry, result->event.command, GPROF_ENTRY_COMMAND, sizeof *command, NULL);
    const cl_int status = (cl_int)result->event.status;
    if (result->is_lost) {
        gprof_cl_fault(work->thread, work->queue, status, 0, "clGetEventInfo");
        gprof_note_gap("device_lost",
                       "the OpenCL driver stopped answering for its events, as NVIDIA's does after "
                       "a fault: the commands that were in flight have no times");
        result->event.status = 0;
        return result->entry->sequence <= work->proven;
    }
    if (status != CL_COMPLETE) {
        const char *name = command ? gprof_tables_text(&gprof_registry, command->name) : NULL;
        gprof_cl_fault(work->thread, work->queue, status, result->event.correlation,
                       name ? name : "a command");
        result->event.flags = GPROF_FLAG_FAILED;
    } else if (command && command->kind == GPROF_RECORD_COMMAND) {
        result->event.flags = 0; /* some drivers stamp no markers or barriers */
    } else if (result->has_stamps) {
        gprof_note_gap("false_stamps",
                       "an OpenCL device's time stamps are not real (zero, backward or constant), "
                       "so its commands are counted but have no times");
    } else {
        gprof_note_gap("no_stamps", "the OpenCL driver gave no times for some finished commands");
    }
    return true;
}

/* Tells the queue of the commands in the chain, which is in the list's order. Neighbours go
 * together, so that a batch raises one `retire`. */
static bool end_each(const harvest *work, const gprof_pending *chain)
{
    bool has_retired = false;
    while (chain) {
        const uint64_t first = chain->sequence;
        uint64_t count = 0;
        for (; chain && chain->sequence == first + count; chain = chain->next) {
            count += chain->count;
        }
        has_retired |=
            count != 0 && gprof_queue_end(work->thread, work->queue->progress, first, count);
    }
    return has_retired;
}

static void deliver(harvest *work)
{
    if (work->count == 0) {
        return;
    }
    gprof_cl_place_stamps(work->queue, work->outcomes, work->count);
    gprof_pending *spent = NULL;
    gprof_pending **tail = &spent;
    uint64_t proven = 0;
    bool has_stragglers = false; /* whose own end is not among what they prove */
    for (size_t i = 0; i < work->count; i++) {
        gprof_cl_outcome *result = &work->outcomes[i];
        gprof_cl_pending *entry = ours(result->entry);
        if (GPROF_LIKELY(result->event.flags & GPROF_FLAG_TIMED) || explain(work, result)) {
            gprof_cl_cost_charge(work->queue, &entry->common, &entry->bill, &result->event);
            gprof_emit_complete(work->thread, &result->event);
            proven = result->event.status ? proven : GPROF_MAX(proven, entry->proves);
            has_stragglers |= proven < entry->common.sequence;
        } else {
            entry->common.count = 0; /* so that it stays in flight */
        }
        work->queue->object.real->clReleaseEvent(entry->event);
        *tail = &entry->common;
        tail = &entry->common.next;
    }
    *tail = NULL;
    work->count = 0;
    bool has_retired = gprof_queue_retire(work->thread, work->queue->progress, proven);
    if (GPROF_UNLIKELY(has_stragglers)) {
        has_retired |= end_each(work, spent);
    }
    gprof_pending_return(&gprof_cl_pool, spent);
    if (has_retired) {
        gprof_cl_check_drained();
    }
}

static void poll_marker(gprof_thread *thread, gprof_cl_queue *queue)
{
    bool is_lost = false;
    const cl_int status = poll_event(queue->object.real, queue->marker, &is_lost);
    if (status > CL_COMPLETE) {
        return;
    }
    if (status == CL_COMPLETE) {
        gprof_queue_retire(thread, queue->progress, queue->marker_proves);
        gprof_cl_check_drained();
    } else {
        gprof_cl_fault(thread, queue, status, 0, "a command");
    }
    queue->object.real->clReleaseEvent(atomic_exchange(&queue->marker, NULL));
}

/* On an in-order queue, a command that has ended answers for all before it. That spares each its
 * own poll. */
static bool proves_earlier(harvest *work, const gprof_cl_pending *entry)
{
    bool is_lost = false;
    if (entry->proves > work->proven && may_poll(work, entry->event) &&
        poll_event(work->queue->object.real, entry->event, &is_lost) == CL_COMPLETE) {
        work->proven = entry->proves;
    }
    return entry->proves != 0 && entry->proves <= work->proven;
}

/* Tries the newest command, and else one in each batch from the oldest on. */
static void find_proven(harvest *work)
{
    const gprof_pending_list *list = &work->queue->pending;
    if (!list->newest || proves_earlier(work, ours(list->newest))) {
        return;
    }
    size_t place = 0;
    for (gprof_pending *entry = list->oldest; entry != list->newest; entry = entry->next) {
        if (++place % BATCH == 0 && !proves_earlier(work, ours(entry))) {
            return;
        }
    }
}

static void harvest_claimed(gprof_thread *thread, gprof_cl_queue *queue, gprof_cl_harvest_mode mode,
                            uint64_t proven)
{
    if (queue->marker) {
        poll_marker(thread, queue);
    }
    gprof_pending_receive(&queue->pending);
    harvest work;
    work.thread = thread;
    work.queue = queue;
    work.mode = mode;
    work.count = 0;
    work.proven = GPROF_MAX(proven, queue->progress->retired);

    if (mode != GPROF_CL_HARVEST_FINISHED) {
        find_proven(&work);
    }
    work.seen_ns = gprof_now_ns();

    size_t misses = 0;
    bool has_previewed = false;
    gprof_pending *kept = NULL;
    for (gprof_pending *entry = queue->pending.oldest, *next; entry; entry = next) {
        next = entry->next;
        const bool is_due = mode != GPROF_CL_HARVEST_FINISHED || entry->sequence <= work.proven;
        if (!is_due || !examine(&work, ours(entry))) {
            /* Threads that share a queue leave its list a little out of order. */
            const bool holds_up_the_rest = ours(entry)->proves >= entry->sequence;
            const bool is_thorough = mode == GPROF_CL_HARVEST_EXACT && ours(entry)->proves == 0;
            if (holds_up_the_rest || (++misses > PATIENCE && !is_thorough)) {
                break;
            }
            kept = entry;
            continue;
        }
        misses = 0;
        gprof_pending_remove(&queue->pending, kept, entry);
        if (work.count == BATCH) {
            if (!has_previewed) {
                preview_newest(&work);
                has_previewed = true;
            }
            deliver(&work);
        }
    }
    deliver(&work);
}

/* Whoever found the queue claimed has left its harvest to the holder. */
static void unclaim(gprof_thread *thread, gprof_cl_queue *queue)
{
    gprof_claim_give_back(&queue->claim);
    while (queue->harvest_again && gprof_claim_take(&queue->claim, 0)) {
        queue->harvest_again = false;
        harvest_claimed(thread, queue, GPROF_CL_HARVEST_POLL, 0);
        gprof_claim_give_back(&queue->claim);
    }
}

void gprof_cl_harvest(gprof_cl_queue *queue, gprof_cl_harvest_mode mode, uint64_t proven)
{
    gprof_thread *thread = gprof_cl_queue_has_work(queue) ? gprof_unmuted_thread() : NULL;
    if (!thread) {
        return;
    }
    GPROF_KEEP_ERRNO;
    gprof_assert_unlocked();
    const bool patient = mode == GPROF_CL_HARVEST_EXACT && !thread->stream.may_not_wait;
    thread->in_hook++;
    thread->in_call++;
    bool claimed = gprof_claim_take(&queue->claim, patient ? CLAIM_WAIT_NS : 0);
    if (!claimed && mode != GPROF_CL_HARVEST_QUIET) {
        queue->harvest_again = true;
        claimed = gprof_claim_take(&queue->claim, 0);
    }
    if (claimed) {
        harvest_claimed(thread, queue, mode, proven);
        unclaim(thread, queue);
    }
    thread->in_call--;
    thread->in_hook--;
}

void gprof_cl_harvest_all(gprof_cl_harvest_mode mode)
{
    for (gprof_cl_queue *queue = NULL; (queue = gprof_cl_queue_next(queue));) {
        gprof_cl_harvest(queue, mode, 0);
        gprof_cl_queue_reap(queue);
    }
}

void gprof_cl_release_finished(gprof_cl_queue *queue)
{
    if (queue) {
        gprof_cl_harvest(queue, GPROF_CL_HARVEST_EXACT, 0);
    } else {
        gprof_cl_harvest_all(GPROF_CL_HARVEST_EXACT);
    }
}

cl_int gprof_cl_count_event_references(gprof_cl_queue *queue, cl_event event, size_t capacity,
                                       void *value, size_t *size_ret)
{
    gprof_thread *thread = gprof_thread_self();
    const bool claimed =
        thread && gprof_claim_take(&queue->claim, thread->stream.may_not_wait ? 0 : CLAIM_WAIT_NS);
    const cl_int status = queue->object.real->clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT,
                                                             capacity, value, size_ret);
    if (!claimed) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    gprof_pending_receive(&queue->pending);
    gprof_pending *entry = queue->pending.oldest;
    while (entry && ours(entry)->event != event) {
        entry = entry->next;
    }
    if (entry && value && status == CL_SUCCESS) {
        cl_uint count;
        memcpy(&count, value, sizeof count);
        count--;
        memcpy(value, &count, sizeof count);
    }
    unclaim(thread, queue);
    return status;
}

/* The host's last release waits for the claim, so the handle stays valid while we have it. */
static void probe_claimed(gprof_thread *thread, gprof_cl_queue *queue)
{
    const gprof_cl_table *real = queue->object.real;
    const uint64_t settled = gprof_queue_settled(queue->progress);
    cl_event marker = NULL;
    if (queue->marker) {
        poll_marker(thread, queue);
    } else if (!queue->progress->is_released && settled > queue->progress->retired) {
        cl_int status =
            real->clEnqueueMarkerWithWaitList
                ? real->clEnqueueMarkerWithWaitList(queue->object.handle, 0, NULL, &marker)
                : real->clEnqueueMarker(queue->object.handle, &marker);
        if (status == CL_SUCCESS) {
            queue->marker_proves = settled;
            queue->marker = marker;
            gprof_harvester_notify(&gprof_cl_harvester);
            status = real->clFlush(queue->object.handle);
        }
        if (status != CL_SUCCESS) {
            gprof_cl_fault(thread, queue, status, 0, "a command");
        }
    }
}

void gprof_cl_probe_queue(uint64_t id)
{
    GPROF_KEEP_ERRNO;
    gprof_thread *thread = gprof_cl_is_exiting() ? NULL : gprof_thread_self();
    for (gprof_cl_queue *queue = NULL; thread && (queue = gprof_cl_queue_next(queue));) {
        if (queue->object.id == id && gprof_claim_take(&queue->claim, 0)) {
            thread->in_hook++;
            probe_claimed(thread, queue);
            unclaim(thread, queue);
            thread->in_hook--;
        }
    }
}
