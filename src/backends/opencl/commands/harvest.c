#include "backends/opencl/commands/harvest.h"

#include "backends/opencl/commands/fault.h"
#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"

#include <string.h>
#include <time.h>

enum {
    BATCH = 32,
    /* On an out-of-order queue, a poll gives up after so many unfinished commands in a row. */
    PATIENCE = 256
};

#define CLAIM_WAIT_NS (2 * GPROF_SECOND)

typedef struct outcome {
    gprof_cl_pending *entry;
    gprof_stamps stamps;
    gprof_complete_event event;
    bool has_stamps;
    bool was_known; /* to have ended when the harvest began */
    bool is_lost;   /* the driver no longer says whether it ran */
} outcome;

typedef struct harvest {
    gprof_thread *thread;
    gprof_cl_queue *queue;
    gprof_cl_harvest_mode mode;
    uint64_t finished; /* commands up to this number need no poll */
    uint64_t seen_ns;  /* by when those had finished */
    size_t count;
    outcome outcomes[BATCH];
} harvest;

/* A claim is no lock: its holder calls the driver, so nobody waits for it without a limit. */
static bool claim(gprof_cl_queue *queue, bool patient)
{
    const uintptr_t self = gprof_thread_pointer();
    uint64_t deadline = 0;
    for (uintptr_t holder = 0; !atomic_compare_exchange_strong(&queue->claim, &holder, self);
         holder = 0) {
        if (!patient || holder == self || (deadline && gprof_now_ns() > deadline)) {
            return false;
        }
        deadline = deadline ? deadline : gprof_now_ns() + CLAIM_WAIT_NS;
        nanosleep(&(struct timespec){.tv_nsec = 20 * GPROF_US}, NULL);
    }
    return true;
}

static void empty_inbox(gprof_cl_queue *queue)
{
    gprof_cl_pending *newest =
        GPROF_LOAD(queue->inbox) ? atomic_exchange(&queue->inbox, NULL) : NULL;
    gprof_cl_pending *oldest = NULL;
    for (gprof_cl_pending *entry = newest, *older; entry; entry = older) {
        older = entry->next;
        entry->next = oldest;
        oldest = entry;
    }
    if (!oldest) {
        return;
    }
    if (queue->newest) {
        queue->newest->next = oldest;
    } else {
        queue->oldest = oldest;
    }
    queue->newest = newest;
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

static bool read_stamps(const gprof_cl_table *real, cl_event event, gprof_stamps *stamps)
{
    const __auto_type ask = real->clGetEventProfilingInfo;
    return GPROF_CL_ASK(ask, &stamps->end, event, CL_PROFILING_COMMAND_END) &&
           GPROF_CL_ASK(ask, &stamps->start, event, CL_PROFILING_COMMAND_START) &&
           GPROF_CL_ASK(ask, &stamps->submitted, event, CL_PROFILING_COMMAND_SUBMIT) &&
           GPROF_CL_ASK(ask, &stamps->queued, event, CL_PROFILING_COMMAND_QUEUED);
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
    outcome *result = &work->outcomes[work->count];
    cl_int status = CL_COMPLETE;
    result->is_lost = false;
    result->has_stamps = result->was_known = entry->sequence <= work->finished &&
                                             read_stamps(real, entry->event, &result->stamps) &&
                                             result->stamps.end != 0;
    if (!result->has_stamps) {
        if (!may_poll(work, entry->event) ||
            (status = poll_event(real, entry->event, &result->is_lost)) > CL_COMPLETE) {
            return false;
        }
        result->has_stamps =
            status == CL_COMPLETE && read_stamps(real, entry->event, &result->stamps);
    }
    result->entry = entry;
    result->event = (gprof_complete_event){
        .correlation = entry->correlation,
        .queue = work->queue->object.id,
        .sequence = entry->sequence,
        .bytes = entry->bytes,
        .command = entry->command,
        .status = GPROF_MIN(status, CL_COMPLETE),
    };
    work->count++;
    return true;
}

GPROF_INLINE gprof_host_bounds bounds_of(const gprof_cl_pending *entry, uint64_t seen_ns)
{
    const uint64_t call_ns = ((uint64_t)entry->call_ns + 1) << GPROF_CL_CALL_NS_SHIFT;
    return (gprof_host_bounds){
        .before_ns = entry->before_ns,
        .after_ns = entry->call_ns == UINT32_MAX ? seen_ns : entry->before_ns + call_ns,
        .seen_ns = seen_ns,
    };
}

/* The last command of a backlog ended closest to the host's look, and so shows best whether the
 * device has a second clock. The clock hears of it before the earlier ones are placed. */
static void preview(const harvest *work, const gprof_cl_pending *entry, const gprof_stamps *stamps,
                    uint64_t seen_ns)
{
    const gprof_host_bounds bounds = bounds_of(entry, seen_ns);
    gprof_device_clock_preview(&work->queue->device->clock, stamps, &bounds);
}

static void preview_newest(const harvest *work)
{
    const gprof_cl_pending *newest = work->queue->newest;
    gprof_stamps stamps;
    if (newest && newest->sequence <= work->finished &&
        read_stamps(work->queue->object.real, newest->event, &stamps)) {
        gprof_lock(GPROF_LOCK_OPENCL);
        preview(work, newest, &stamps, work->seen_ns);
        gprof_unlock(GPROF_LOCK_OPENCL);
    }
}

static void map_stamps(harvest *work, outcome *result, uint64_t now_ns)
{
    gprof_cl_queue *queue = work->queue;
    const gprof_cl_pending *entry = result->entry;
    const bool follows = entry->covers != 0 && result->stamps.start >= queue->last_device_end;
    gprof_host_bounds bounds = bounds_of(entry, result->was_known ? work->seen_ns : now_ns);
    bounds.floor_ns = follows ? queue->last_host_end : 0;
    gprof_stamps host;
    if (!gprof_device_clock_map(&queue->device->clock, &result->stamps, &bounds, &host,
                                &result->event.error_ns)) {
        result->event.flags = GPROF_FLAG_FALSE_STAMPS;
        return;
    }
    queue->last_device_end = result->stamps.end;
    queue->last_host_end = host.end;
    result->event.flags = GPROF_FLAG_TIMED;
    result->event.queued_ns = host.queued;
    result->event.submitted_ns = host.submitted;
    result->event.start_ns = host.start;
    result->event.end_ns = host.end;
}

/* Says why a command has no times. False if it is to stay in flight. */
static GPROF_COLD bool explain(const harvest *work, outcome *result)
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
        return result->entry->sequence <= work->finished;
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

static void deliver(harvest *work)
{
    if (work->count == 0) {
        return;
    }
    const uint64_t now_ns = gprof_now_ns();
    const outcome *last = &work->outcomes[work->count - 1];
    gprof_lock(GPROF_LOCK_OPENCL);
    if (work->count > 1 && last->has_stamps) {
        preview(work, last->entry, &last->stamps, last->was_known ? work->seen_ns : now_ns);
    }
    for (size_t i = 0; i < work->count; i++) {
        if (work->outcomes[i].has_stamps) {
            map_stamps(work, &work->outcomes[i], now_ns);
        }
    }
    gprof_unlock(GPROF_LOCK_OPENCL);

    gprof_cl_pending *spent = NULL;
    uint64_t covered = 0;
    for (size_t i = 0; i < work->count; i++) {
        outcome *result = &work->outcomes[i];
        if (GPROF_LIKELY(result->event.flags & GPROF_FLAG_TIMED) || explain(work, result)) {
            gprof_emit_complete(work->thread, &result->event);
            covered = result->event.status ? covered : GPROF_MAX(covered, result->entry->covers);
        }
        work->queue->object.real->clReleaseEvent(result->entry->event);
        result->entry->next = spent;
        spent = result->entry;
    }
    work->count = 0;
    gprof_cl_pending_free(spent);
    gprof_cl_queue_retire(work->thread, work->queue, covered);
}

static void poll_marker(gprof_thread *thread, gprof_cl_queue *queue)
{
    bool is_lost = false;
    const cl_int status = poll_event(queue->object.real, queue->marker, &is_lost);
    if (status > CL_COMPLETE) {
        return;
    }
    if (status == CL_COMPLETE) {
        gprof_cl_queue_retire(thread, queue, queue->marker_covers);
    } else {
        gprof_cl_fault(thread, queue, status, 0, "a command");
    }
    queue->object.real->clReleaseEvent(atomic_exchange(&queue->marker, NULL));
}

static void harvest_claimed(gprof_thread *thread, gprof_cl_queue *queue, gprof_cl_harvest_mode mode)
{
    if (queue->marker) {
        poll_marker(thread, queue);
    }
    empty_inbox(queue);
    harvest work;
    work.thread = thread;
    work.queue = queue;
    work.mode = mode;
    work.count = 0;
    work.finished = queue->finished;

    /* On an in-order queue, one poll of the newest command may answer for all. */
    bool is_lost = false;
    const gprof_cl_pending *newest = queue->newest;
    if (mode != GPROF_CL_HARVEST_FINISHED && newest && newest->covers > work.finished &&
        may_poll(&work, newest->event) &&
        poll_event(queue->object.real, newest->event, &is_lost) == CL_COMPLETE) {
        work.finished = newest->covers;
    }
    work.seen_ns = gprof_now_ns();

    size_t misses = 0;
    bool has_previewed = false;
    gprof_cl_pending *kept = NULL;
    for (gprof_cl_pending *entry = queue->oldest, *next; entry; entry = next) {
        next = entry->next;
        const bool is_due = mode != GPROF_CL_HARVEST_FINISHED || entry->sequence <= work.finished;
        if (!is_due || !examine(&work, entry)) {
            /* Threads that share a queue leave its list a little out of order. */
            const bool holds_up_the_rest = entry->covers >= entry->sequence;
            const bool is_thorough = mode == GPROF_CL_HARVEST_EXACT && entry->covers == 0;
            if (holds_up_the_rest || (++misses > PATIENCE && !is_thorough)) {
                break;
            }
            kept = entry;
            continue;
        }
        misses = 0;
        if (kept) {
            kept->next = next;
        } else {
            GPROF_STORE(queue->oldest, next);
        }
        queue->newest = next ? queue->newest : kept;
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

static bool has_work(const gprof_cl_queue *queue)
{
    return queue->inbox || queue->claim || queue->oldest || queue->marker;
}

/* Whoever found the queue claimed has left its harvest to the holder. */
static void unclaim(gprof_thread *thread, gprof_cl_queue *queue)
{
    queue->claim = 0;
    while (queue->harvest_again && claim(queue, false)) {
        queue->harvest_again = false;
        harvest_claimed(thread, queue, GPROF_CL_HARVEST_POLL);
        queue->claim = 0;
    }
}

void gprof_cl_harvest(gprof_cl_queue *queue, gprof_cl_harvest_mode mode)
{
    gprof_thread *thread = has_work(queue) ? gprof_thread_self() : NULL;
    if (!thread || thread->muted) {
        return;
    }
    GPROF_KEEP_ERRNO;
    const bool patient = mode == GPROF_CL_HARVEST_EXACT && !thread->stream.may_not_wait;
    thread->in_hook++;
    thread->in_call++;
    bool claimed = claim(queue, patient);
    if (!claimed && mode != GPROF_CL_HARVEST_QUIET) {
        queue->harvest_again = true;
        claimed = claim(queue, false);
    }
    if (claimed) {
        harvest_claimed(thread, queue, mode);
        unclaim(thread, queue);
    }
    thread->in_call--;
    thread->in_hook--;
}

bool gprof_cl_harvest_all(gprof_cl_harvest_mode mode)
{
    bool is_pending = false;
    for (gprof_cl_queue *queue = NULL; (queue = gprof_cl_queue_next(queue));) {
        gprof_cl_harvest(queue, mode);
        is_pending |= has_work(queue);
    }
    return is_pending;
}

bool gprof_cl_harvest_unattended(gprof_cl_harvest_mode mode)
{
    bool is_pending = false;
    for (gprof_cl_queue *queue = NULL; (queue = gprof_cl_queue_next(queue));) {
        const uint32_t rounds_off = GPROF_LOAD(queue->rounds_off);
        if (rounds_off == 0 || queue->marker) {
            gprof_cl_harvest(queue, mode);
        } else {
            GPROF_STORE(queue->rounds_off, rounds_off - 1);
        }
        is_pending |= has_work(queue);
    }
    return is_pending;
}

cl_int gprof_cl_count_event_references(gprof_cl_queue *queue, cl_event event, size_t capacity,
                                       void *value, size_t *size_ret)
{
    gprof_thread *thread = gprof_thread_self();
    const bool claimed = thread && claim(queue, !thread->stream.may_not_wait);
    const cl_int status = queue->object.real->clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT,
                                                             capacity, value, size_ret);
    if (!claimed) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    empty_inbox(queue);
    const gprof_cl_pending *entry = queue->oldest;
    while (entry && entry->event != event) {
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
    const uint64_t settled = gprof_cl_queue_settled(queue);
    cl_event marker = NULL;
    if (queue->marker) {
        poll_marker(thread, queue);
    } else if (!queue->abandoned && settled > queue->retired) {
        cl_int status =
            real->clEnqueueMarkerWithWaitList
                ? real->clEnqueueMarkerWithWaitList(queue->object.handle, 0, NULL, &marker)
                : real->clEnqueueMarker(queue->object.handle, &marker);
        if (status == CL_SUCCESS) {
            queue->marker_covers = settled;
            queue->marker = marker;
            gprof_cl_harvester_wake();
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
    gprof_thread *thread = gprof_cl.exiting ? NULL : gprof_thread_self();
    for (gprof_cl_queue *queue = NULL; thread && (queue = gprof_cl_queue_next(queue));) {
        if (queue->object.id == id && claim(queue, false)) {
            thread->in_hook++;
            probe_claimed(thread, queue);
            unclaim(thread, queue);
            thread->in_hook--;
        }
    }
}
