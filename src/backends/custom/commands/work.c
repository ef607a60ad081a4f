/* The runtime keeps each submission and says when it ends, so nothing here is pending, and there is
 * no harvest. A submission holds handles, not pointers, and so may outlive its queue. */
#include "backends/custom/commands/work.h"

#include "backends/custom/objects/device.h"
#include "core/base/error.h"
#include "core/record/note.h"

#include <pthread.h>
#include <stdlib.h>

#define ARGUMENT_LIMIT 64

/* Tells a submission that is in flight from one that has ended or was never filled in. */
#define SEAL UINT64_C(0x6b726f7766707267)

/* What a gprof_submission holds. */
typedef struct __attribute__((may_alias)) flight {
    uint64_t correlation;
    uint64_t seal; /* SEAL ^ correlation, until it is completed */
    gprof_device device;
    gprof_device_queue queue;
    uint64_t sequence;
    uint64_t proves;
    uint64_t bytes;
    uint64_t issued_ns; /* of work that is to be timed */
    gprof_entry command;
    gprof_command_tag tag;
    bool wants_timing;
    bool lacks_shape;
} flight;
_Static_assert(sizeof(flight) <= sizeof(gprof_submission), "a submission holds a flight");

/* A thread's last submission. It is kept here, and not in the runtime's gprof_submission, because
 * another thread may complete and reuse that before the driver has returned on this one. */
typedef struct last_submission {
    bool awaits_answer;
    gprof_command_event event;
} last_submission;

static gprof_local_slot slot;
static _Atomic bool has_had_submission;

/* When the recording of work last began and ended. */
static _Atomic uint64_t recording_began_ns;
static _Atomic uint64_t recording_ended_ns;

/* Recording has ended lately, so reports are still checked for work that it should have had. */
static _Atomic bool may_lack_reports;
#define LATE_REPORT_NS (10 * GPROF_SECOND)

static void register_slot(void)
{
    slot = gprof_local_register();
}

void gprof_custom_work_setup(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_slot);
}

void gprof_custom_work_set_recording(bool is_recording)
{
    if (is_recording != (recording_began_ns > recording_ended_ns)) {
        *(is_recording ? &recording_began_ns : &recording_ended_ns) = gprof_now_ns();
        may_lack_reports = !is_recording;
    }
}

/* A thread that ends, or is lost in a fork, must not leave its queue waiting for an answer. */
static void release_last(void *data)
{
    const last_submission *last = data;
    gprof_queue *queue = last->awaits_answer ? gprof_custom_queue_of(last->event.queue) : NULL;
    if (queue) {
        gprof_queue_answered(queue, 1);
    }
    free(data);
}

static GPROF_COLD last_submission *make_last(gprof_local *local)
{
    GPROF_KEEP_ERRNO;
    local->data = calloc(1, sizeof(last_submission));
    if (local->data) {
        local->release = release_last;
        has_had_submission = true;
    } else {
        gprof_note_gap("thread_unrecorded", "a thread's work is missing: no memory for it");
    }
    return local->data;
}

static void answer_last(gprof_thread *thread, int64_t status)
{
    last_submission *last = gprof_thread_local(thread, slot)->data;
    if (last && last->awaits_answer && !thread->muted) {
        last->awaits_answer = false;
        if (gprof_custom_queue_of(last->event.queue)) {
            gprof_raise_submitted(thread, &last->event, 1, status);
        }
    }
}

/* False if the work names no command. */
static bool describe_work(gprof_command_event *event, gprof_queue *queue,
                          const gprof_device_work *work)
{
    const uint64_t kind = work->command >> 32;
    if (kind < GPROF_RECORD_KERNEL || kind > GPROF_RECORD_COMMAND) {
        return false;
    }
    gprof_command_begin(event, queue, (gprof_record_kind)kind, (gprof_entry)work->command);
    event->flags |= (work->flags & GPROF_WORK_BLOCKING ? GPROF_FLAG_BLOCKING : 0) |
                    (work->flags & GPROF_WORK_ONLY_ORDERS ? GPROF_FLAG_NO_WORK : 0) |
                    (work->parent != 0 ? GPROF_FLAG_REPLAYED : 0);
    event->parent = work->parent;
    event->bytes = work->bytes;
    event->direction = work->direction <= GPROF_DIRECTION_ON_HOST ? (uint32_t)work->direction : 0;
    event->can_time = !(work->flags & GPROF_WORK_UNTIMED);
    event->shape = kind == GPROF_RECORD_KERNEL ? work->shape : NULL;
    return true;
}

static uint32_t convert_arguments(const gprof_device_work *work, gprof_argument *arguments)
{
    if (work->argument_count > ARGUMENT_LIMIT) {
        gprof_note_gap("dump_arguments", "dumps have only the first %d arguments of a kernel",
                       ARGUMENT_LIMIT);
    }
    const uint32_t count = (uint32_t)GPROF_MIN(work->argument_count, ARGUMENT_LIMIT);
    for (uint32_t i = 0; i < count; i++) {
        const gprof_device_argument *given = &work->arguments[i];
        if (given->value) {
            arguments[i] = (gprof_argument){.kind = GPROF_ARGUMENT_VALUE,
                                            .value_size = (uint32_t)given->bytes,
                                            .whole_value = given->value};
            memcpy(arguments[i].value, given->value,
                   GPROF_MIN(given->bytes, sizeof arguments[i].value));
        } else {
            arguments[i] = (gprof_argument){.kind = GPROF_ARGUMENT_POINTER,
                                            .handle = given->address,
                                            .bytes = given->bytes,
                                            .allocation = given->address};
        }
    }
    return count;
}

/* Raises `submit`, and leaves the event without pointers into what the caller may free. */
static flight raise_submit(gprof_thread *thread, gprof_command_event *event)
{
    const uint64_t outer_correlation = thread->correlation; /* of a driver call that we are in */
    gprof_ticket ticket;
    gprof_raise_submit(thread, event, 1, &ticket);
    thread->correlation = outer_correlation;
    const flight made = {
        .correlation = event->correlation,
        .seal = SEAL ^ event->correlation,
        .device = ((const gprof_custom_device *)event->services)->handle,
        .queue = event->queue,
        .sequence = ticket.sequence,
        .proves = ticket.proves,
        .bytes = event->bytes,
        .command = event->command,
        .tag = event->tag,
        .wants_timing = event->wants_timing && event->can_time,
        .lacks_shape = event->kind == GPROF_RECORD_KERNEL && !event->shape,
    };
    event->shape = NULL;
    event->arguments = NULL;
    event->argument_count = 0;
    event->native = NULL;
    return made;
}

static __attribute__((noinline)) int submit(gprof_device_queue handle,
                                            const gprof_device_work *work, flight *kept)
{
    gprof_device_work spare;
    work = gprof_custom_sized(work, &spare, sizeof spare);
    gprof_queue *queue = gprof_custom_queue_of(handle);
    gprof_thread *thread = work && queue ? gprof_unmuted_thread() : NULL;
    if (!thread) {
        return 0;
    }
    gprof_local *local = gprof_thread_local(thread, slot);
    last_submission *last = GPROF_LIKELY(local->data) ? local->data : make_last(local);
    answer_last(thread, 0);
    if (!last || !describe_work(&last->event, queue, work)) {
        return 0;
    }
    gprof_argument arguments[ARGUMENT_LIMIT];
    if (work->arguments && gprof_needs() & GPROF_NEED_ARGUMENTS) {
        last->event.arguments = arguments;
        last->event.argument_count = convert_arguments(work, arguments);
        last->event.native = (void *)work;
    }
    last->event.can_time &= kept != NULL;
    const flight made = raise_submit(thread, &last->event);
    last->awaits_answer = true;
    if (kept) {
        *kept = made;
        kept->issued_ns = made.wants_timing ? gprof_now_ns() : 0;
    }
    return made.wants_timing;
}

int gprof_device_submit(gprof_device_queue queue, const gprof_device_work *work,
                        gprof_submission *submission)
{
    if (submission) {
        submission->correlation = 0;
    }
    return gprof_needs() & GPROF_NEED_COMMANDS ? submit(queue, work, (flight *)submission) : 0;
}

void gprof_device_submitted(int64_t status)
{
    gprof_thread *thread = has_had_submission ? gprof_thread_self() : NULL;
    if (thread) {
        answer_last(thread, status);
    }
}

/* Gives `done` the outcome's times, if it has any that can be true. */
static void take_times(gprof_complete_event *done, gprof_custom_device *device,
                       const gprof_device_outcome *outcome, uint64_t issued_ns, uint64_t seen_ns)
{
    if (outcome->status != 0 || (outcome->start_ticks | outcome->end_ticks) == 0) {
        return;
    }
    gprof_custom_times times;
    if (!gprof_custom_clock_map(&device->clock, outcome->start_ticks, outcome->end_ticks, issued_ns,
                                seen_ns, &times)) {
        GPROF_KEEP_ERRNO;
        done->flags |= GPROF_FLAG_FALSE_STAMPS;
        gprof_note_gap("false_stamps",
                       "a %s device gave times that cannot be true, so they were dropped. Its "
                       "runtime should check ns_per_tick, and call gprof_device_sync_clock()",
                       device->services.backend);
        return;
    }
    done->flags |= GPROF_FLAG_TIMED;
    done->queued_ns = done->submitted_ns = issued_ns != 0 ? issued_ns : times.start_ns;
    done->start_ns = times.start_ns;
    done->end_ns = times.end_ns;
    done->error_ns = times.error_ns;
}

/* `done` comes with the times, and gets the rest. */
static void end_work(gprof_thread *thread, const gprof_custom_device *device, const flight *work,
                     const gprof_device_outcome *outcome, gprof_complete_event *done)
{
    done->correlation = work->correlation;
    done->queue = work->queue;
    done->sequence = work->sequence;
    done->bytes = work->bytes;
    done->command = work->command;
    done->tag = work->tag;
    done->status = outcome->status;
    done->shape = work->lacks_shape ? outcome->shape : NULL;
    if (outcome->status != 0) {
        const gprof_fault_event fault = {.backend = device->backend,
                                         .status = outcome->status,
                                         .queue = work->queue,
                                         .correlation = work->correlation};
        gprof_raise_fault(thread, fault, outcome->error ? outcome->error : "command failed",
                          "a command failed");
        done->flags |= GPROF_FLAG_FAILED;
    }
    gprof_queue *queue = gprof_custom_queue_of(work->queue);
    if (work->wants_timing || outcome->status != 0 || done->shape || !queue) {
        gprof_emit_complete(thread, done);
    }
    if (queue && outcome->status == 0 && work->proves >= work->sequence) {
        gprof_queue_retire(thread, queue, work->proves);
    } else if (queue) {
        gprof_queue_retire(thread, queue, outcome->status == 0 ? work->proves : 0);
        gprof_queue_end(thread, queue, work->sequence, 1);
    }
}

static const gprof_device_outcome *outcome_or_success(const gprof_device_outcome *outcome,
                                                      gprof_device_outcome *spare)
{
    static const gprof_device_outcome success;
    outcome = gprof_custom_sized(outcome, spare, sizeof *spare);
    return outcome ? outcome : &success;
}

static __attribute__((noinline)) void complete(flight *kept, const gprof_device_outcome *outcome)
{
    const flight work = *kept;
    gprof_custom_device *device = gprof_custom_device_of(work.device);
    gprof_thread *thread = work.seal == (SEAL ^ work.correlation) ? gprof_thread_self() : NULL;
    if (!device || !thread) {
        return;
    }
    kept->seal = 0;
    gprof_device_outcome spare;
    outcome = outcome_or_success(outcome, &spare);
    gprof_complete_event done = {0};
    if (work.wants_timing) {
        take_times(&done, device, outcome, work.issued_ns, gprof_now_ns());
    }
    answer_last(thread, 0);
    end_work(thread, device, &work, outcome, &done);
}

void gprof_device_complete(gprof_submission *submission, const gprof_device_outcome *outcome)
{
    if (submission && submission->correlation != 0) {
        complete((flight *)submission, outcome);
    }
}

uint64_t gprof_device_fence(gprof_device_queue queue)
{
    gprof_device_submitted(0);
    gprof_queue *progress = gprof_custom_queue_of(queue);
    return progress ? gprof_queue_settled(progress) : 0;
}

void gprof_device_fence_passed(gprof_device_queue queue, uint64_t fence)
{
    gprof_queue *progress = fence != 0 ? gprof_custom_queue_of(queue) : NULL;
    if (progress && fence > progress->retired && fence <= progress->numbered) {
        gprof_queue_retire(gprof_thread_self(), progress, fence);
    }
}

static GPROF_COLD void note_if_too_late(uint64_t issued_ns)
{
    if (issued_ns > recording_ended_ns + LATE_REPORT_NS) {
        may_lack_reports = false;
    } else if (issued_ns >= recording_began_ns && issued_ns < recording_ended_ns) {
        GPROF_KEEP_ERRNO;
        may_lack_reports = false;
        gprof_note_gap("reported_late",
                       "some of a device's work is missing, since its runtime reported it only "
                       "after task_time was turned off. Call gprof_flush() before that");
    }
}

/* The three events of work that has already ended, under the context that issued it. */
static void raise_late(gprof_thread *thread, gprof_command_event *event,
                       const gprof_device_outcome *outcome, const gprof_context *context,
                       gprof_complete_event *done)
{
    static const gprof_context none = GPROF_CONTEXT_INIT;
    context = context && context->size >= sizeof none ? context : &none;
    const gprof_adoption adoption = gprof_context_adopt(context);
    const gprof_origin origin = {
        .step = context->step,
        .op = adoption != 0 ? thread->op : 0,
        .phase = adoption != 0 ? thread->phase : GPROF_PHASE_NONE,
        .tid = context->tid != 0 ? (uint32_t)context->tid : thread->stream.tid,
    };
    event->origin = &origin;
    flight work = raise_submit(thread, event);
    gprof_raise_submitted(thread, event, 1, 0);
    event->origin = NULL;
    gprof_context_restore(adoption);

    work.proves = 0; /* its number says when it was reported, not when it ran */
    done->flags = work.wants_timing ? done->flags : 0;
    end_work(thread, (const gprof_custom_device *)event->services, &work, outcome, done);
}

static __attribute__((noinline)) void report(gprof_device_queue handle,
                                             const gprof_device_work *work,
                                             const gprof_device_outcome *outcome,
                                             const gprof_context *context, uint64_t issued_ns)
{
    gprof_device_work spare_work;
    gprof_device_outcome spare_outcome;
    work = gprof_custom_sized(work, &spare_work, sizeof spare_work);
    outcome = outcome_or_success(outcome, &spare_outcome);
    gprof_queue *queue = gprof_custom_queue_of(handle);
    /* Even a muted thread reports, since a runtime may harvest inside the `wait` of a dump. */
    gprof_thread *thread = work && queue ? gprof_thread_self() : NULL;
    gprof_command_event event;
    if (!thread || !describe_work(&event, queue, work)) {
        return;
    }
    answer_last(thread, 0);
    const gprof_anchor now = gprof_clock_anchor();
    issued_ns = GPROF_MIN(issued_ns, now.ns);
    gprof_complete_event done = {0};
    take_times(&done, (gprof_custom_device *)queue->services, outcome, issued_ns, now.ns);
    if (issued_ns == 0) {
        issued_ns = done.flags & GPROF_FLAG_TIMED ? done.start_ns : now.ns;
    }
    const bool is_recording = recording_began_ns > recording_ended_ns;
    if (may_lack_reports) {
        note_if_too_late(issued_ns);
    }
    if (gprof_needs() & GPROF_NEED_COMMANDS && (!is_recording || issued_ns >= recording_began_ns)) {
        event.ticks = gprof_ticks_at(now, issued_ns);
        event.can_time = done.flags != 0;
        if (!event.shape && event.kind == GPROF_RECORD_KERNEL) {
            event.shape = outcome->shape;
        }
        raise_late(thread, &event, outcome, context, &done);
    }
}

void gprof_device_report(gprof_device_queue queue, const gprof_device_work *work,
                         const gprof_device_outcome *outcome, const gprof_context *context,
                         uint64_t enqueue_ns)
{
    if (gprof_needs() & GPROF_NEED_COMMANDS || GPROF_LOAD(may_lack_reports)) {
        report(queue, work, outcome, context, enqueue_ns);
    }
}
