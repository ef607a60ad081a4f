#include "backends/opencl/commands/harvest.h"

#include "backends/opencl/commands/fault.h"
#include "core/base/error.h"

#include <string.h>

enum {
    /* On an out-of-order queue, a poll gives up after so many unfinished commands in a row. */
    PATIENCE = 256,
    /* An early harvest ends when the device has so few commands left, so as not to outlast them. */
    EARLY_MARGIN = 4,
    EARLY_LEAST = 16 /* fewer commands are not worth the question */
};

#define CLAIM_WAIT_NS (2 * GPROF_SECOND)
#define TAKE_OVER_NS (50 * GPROF_MS)
#define MOMENT_NS (10 * GPROF_US)

typedef struct harvest {
    gprof_cl_harvest_mode mode;
    uint64_t seen_ns; /* by when the proven commands had ended */
    cl_event guard;   /* an early harvest goes on until this has ended */
    gprof_cl_batch batch;
} harvest;

/* The event's status, or the query's own error with `*is_lost` set. */
static cl_int poll_event(const gprof_cl_table *real, cl_event event, bool *is_lost)
{
    cl_int status = CL_COMPLETE;
    const cl_int error = real->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof status, &status, NULL);
    *is_lost = error != CL_SUCCESS;
    return *is_lost ? error : status;
}

static cl_int status_of(const harvest *work, cl_event event)
{
    bool is_lost = false;
    return poll_event(work->batch.queue->object.real, event, &is_lost);
}

static bool is_quiet(gprof_cl_harvest_mode mode)
{
    return mode == GPROF_CL_HARVEST_QUIET || mode == GPROF_CL_HARVEST_IF_IDLE;
}

/* A driver gives no stamps for a command that has yet to end, and that question disturbs nothing.
 */
static bool has_end_stamp(const harvest *work, cl_event event)
{
    const __auto_type ask = work->batch.queue->object.real->clGetEventProfilingInfo;
    cl_ulong end;
    return ask(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) !=
           CL_PROFILING_INFO_NOT_AVAILABLE;
}

static bool may_poll(const harvest *work, cl_event event)
{
    return !is_quiet(work->mode) || has_end_stamp(work, event);
}

/* False if the command has yet to end. The driver has the last word on that, since some return from
 * a wait a little early. */
static bool examine(harvest *work, gprof_cl_pending *entry)
{
    gprof_cl_batch *batch = &work->batch;
    const gprof_cl_table *real = batch->queue->object.real;
    gprof_cl_outcome *result = &batch->outcomes[batch->count];
    cl_int status = CL_COMPLETE;
    result->entry = &entry->common;
    result->is_lost = false;
    result->seen_ns = work->seen_ns;
    result->has_stamps = entry->common.sequence <= batch->proven &&
                         gprof_cl_read_stamps(real, entry->event, &result->stamps) &&
                         result->stamps.end != 0;
    if (GPROF_UNLIKELY(!result->has_stamps)) {
        if (work->mode == GPROF_CL_HARVEST_EARLY || !may_poll(work, entry->event) ||
            (status = poll_event(real, entry->event, &result->is_lost)) > CL_COMPLETE) {
            return false;
        }
        result->seen_ns = 0;
        result->has_stamps =
            status == CL_COMPLETE && gprof_cl_read_stamps(real, entry->event, &result->stamps);
    }
    result->is_in_order = entry->proves != 0;
    result->event = gprof_pending_outcome(&entry->common, batch->queue->object.id);
    result->event.status = status;
    batch->count++;
    return true;
}

static void preview_newest(const harvest *work)
{
    const gprof_cl_queue *queue = work->batch.queue;
    const gprof_cl_pending *newest = gprof_cl_entry(queue->pending.newest);
    gprof_stamps stamps;
    if (newest && newest->common.sequence <= work->batch.proven &&
        gprof_cl_read_stamps(queue->object.real, newest->event, &stamps)) {
        gprof_cl_preview_stamps(queue->device, &newest->common, &stamps, work->seen_ns);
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
static bool proves_earlier(harvest *work, gprof_pending *command)
{
    const gprof_cl_pending *entry = gprof_cl_entry(command);
    if (entry->proves > work->batch.proven && may_poll(work, entry->event) &&
        status_of(work, entry->event) == CL_COMPLETE) {
        work->batch.proven = entry->proves;
    }
    return entry->proves != 0 && entry->proves <= work->batch.proven;
}

/* Tries the newest command, and else one in each batch from the oldest on. */
static void find_proven(harvest *work, const gprof_pending_list *list)
{
    size_t place = 0;
    for (gprof_pending *entry = proves_earlier(work, list->newest) ? list->newest : list->oldest;
         entry != list->newest; entry = entry->next) {
        if (++place % GPROF_CL_BATCH == 0 && !proves_earlier(work, entry)) {
            return;
        }
    }
}

/* The event of the newest command that has enough others after it; or NULL. */
static cl_event find_guard(const gprof_cl_queue *queue)
{
    const uint64_t numbered = queue->progress->numbered;
    cl_event guard = NULL;
    for (gprof_pending *entry = queue->pending.oldest;
         entry && entry->sequence + EARLY_MARGIN <= numbered; entry = entry->next) {
        guard = gprof_cl_entry(entry)->event;
    }
    return guard;
}

/* Even after a wait, NVIDIA's driver may answer slowly until it has been asked about the newest
 * event. */
static void ask_newest_first(const harvest *work, const gprof_pending_list *list)
{
    if (list->newest != list->oldest && list->newest->sequence <= work->batch.proven) {
        has_end_stamp(work, gprof_cl_entry(list->newest)->event);
    }
}

/* In a storm of tiny launches, the last one ends a moment after its call. */
static bool falls_idle(harvest *work, gprof_pending *newest)
{
    const uint64_t until_ns = gprof_now_ns() + MOMENT_NS;
    while (!proves_earlier(work, newest)) {
        if (gprof_cl_entry(newest)->proves == 0 || gprof_now_ns() > until_ns) {
            return false;
        }
    }
    return true;
}

/* Learns how far the queue has come. False if this is not the moment that the mode is for. */
static bool survey(harvest *work, gprof_cl_queue *queue)
{
    switch (work->mode) {
    case GPROF_CL_HARVEST_FINISHED:
        ask_newest_first(work, &queue->pending);
        return true;
    case GPROF_CL_HARVEST_IF_IDLE:
        if (!falls_idle(work, queue->pending.newest)) {
            return false;
        }
        GPROF_STORE(queue->rounds_off, GPROF_CL_ROUNDS_OFF);
        return true;
    case GPROF_CL_HARVEST_EARLY:
        work->guard = find_guard(queue);
        return work->guard;
    default:
        find_proven(work, &queue->pending);
        return true;
    }
}

static bool is_due_early(harvest *work, gprof_pending *entry)
{
    if (gprof_cl_entry(entry)->event == work->guard ||
        status_of(work, work->guard) <= CL_COMPLETE || !proves_earlier(work, entry)) {
        return false;
    }
    work->seen_ns = gprof_now_ns();
    return true;
}

static bool is_due(harvest *work, gprof_pending *entry)
{
    return work->mode == GPROF_CL_HARVEST_EARLY
               ? is_due_early(work, entry)
               : work->mode != GPROF_CL_HARVEST_FINISHED || entry->sequence <= work->batch.proven;
}

static void harvest_claimed(gprof_thread *thread, gprof_cl_queue *queue, gprof_cl_harvest_mode mode,
                            uint64_t proven)
{
    if (queue->marker && mode != GPROF_CL_HARVEST_EARLY) {
        poll_marker(thread, queue);
    }
    gprof_pending_receive(&queue->pending);
    harvest work;
    work.mode = mode;
    work.batch.thread = thread;
    work.batch.queue = queue;
    work.batch.count = 0;
    work.batch.proven = GPROF_MAX(proven, queue->progress->retired);
    if (!queue->pending.newest || !survey(&work, queue)) {
        return;
    }
    work.seen_ns = gprof_now_ns();

    size_t found = 0;
    size_t misses = 0;
    bool has_previewed = false;
    gprof_pending *kept = NULL;
    for (gprof_pending *entry = queue->pending.oldest, *next; entry; entry = next) {
        next = entry->next;
        __builtin_prefetch(next);
        if (!is_due(&work, entry) || !examine(&work, gprof_cl_entry(entry))) {
            /* Threads that share a queue leave its list a little out of order. */
            const uint64_t proves = gprof_cl_entry(entry)->proves;
            const bool ends_here = proves >= entry->sequence || mode == GPROF_CL_HARVEST_EARLY;
            const bool is_thorough = mode == GPROF_CL_HARVEST_EXACT && proves == 0;
            if (ends_here || (++misses > PATIENCE && !is_thorough)) {
                break;
            }
            kept = entry;
            continue;
        }
        found++;
        misses = 0;
        gprof_pending_remove(&queue->pending, kept, entry);
        if (work.batch.count == GPROF_CL_BATCH) {
            if (!has_previewed) {
                preview_newest(&work);
                has_previewed = true;
            }
            gprof_cl_deliver(&work.batch);
            if (GPROF_LOAD(queue->successors) != 0 &&
                (mode == GPROF_CL_HARVEST_QUIET || mode == GPROF_CL_HARVEST_POLL)) {
                break;
            }
        }
    }
    gprof_cl_deliver(&work.batch);
    if (found != 0 && mode != GPROF_CL_HARVEST_EARLY) {
        gprof_harvest_took(gprof_now_ns() - work.seen_ns, found);
    }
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

static bool claim(const gprof_thread *thread, gprof_cl_queue *queue, gprof_cl_harvest_mode mode)
{
    bool claimed = gprof_claim_take(&queue->claim, 0);
    const bool is_exact = mode == GPROF_CL_HARVEST_EXACT;
    if (!claimed && (is_exact || mode == GPROF_CL_HARVEST_TAKE_OVER) &&
        !thread->stream.may_not_wait) {
        queue->successors++;
        claimed = gprof_claim_await(&queue->claim, is_exact ? CLAIM_WAIT_NS : TAKE_OVER_NS);
        queue->successors--;
    }
    if (!claimed && !is_quiet(mode) && mode != GPROF_CL_HARVEST_EARLY) {
        queue->harvest_again = true;
        claimed = gprof_claim_take(&queue->claim, 0);
    }
    return claimed;
}

void gprof_cl_harvest(gprof_cl_queue *queue, gprof_cl_harvest_mode mode, uint64_t proven)
{
    gprof_thread *thread = gprof_cl_queue_has_work(queue) ? gprof_unmuted_thread() : NULL;
    if (!thread) {
        return;
    }
    GPROF_KEEP_ERRNO;
    gprof_assert_unlocked();
    thread->in_hook++;
    thread->in_call++;
    if (claim(thread, queue, mode)) {
        harvest_claimed(thread, queue, mode, proven);
        unclaim(thread, queue);
    }
    thread->in_call--;
    thread->in_hook--;
}

void gprof_cl_harvest_early(gprof_cl_queue *queue)
{
    const gprof_queue *progress = queue->progress;
    const uint64_t retired = progress->retired;
    if (progress->numbered - retired >= EARLY_LEAST && !progress->out_of_order) {
        gprof_cl_harvest(queue, GPROF_CL_HARVEST_EARLY, 0);
    }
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
    while (entry && gprof_cl_entry(entry)->event != event) {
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
