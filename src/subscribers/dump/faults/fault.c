#include "subscribers/dump/faults/fault.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/note.h"
#include "core/record/trigger.h"
#include "subscribers/dump/faults/allocations.h"
#include "subscribers/dump/faults/history.h"
#include "subscribers/dump/format/manifest.h"
#include "subscribers/dump/tensors/running.h"

#include <signal.h>

#define RECENT_KERNELS 16
#define DUMPS_OF_A_SOURCE 8
#define TURN_PATIENCE (120 * GPROF_SECOND)

static const char *const source_names[GPROF_FAULT_SOURCES] = {"driver", "refusal", "hang", "signal",
                                                              "host_signal"};

/* One thread dumps at a time. The others wait, or a second fault would end the process half-way. */
static _Atomic uintptr_t dumping_thread;
static _Atomic uint32_t turns;

/* The rest belongs to that thread. It is static because a signal handler's stack may be tiny. */
static gprof_folder folder;
static gprof_past_command blamed;
static gprof_past_command listed;
static const gprof_launch *running[GPROF_RUNNING_LIMIT];

static struct {
    unsigned count[GPROF_FAULT_SOURCES];
    bool has_driver_fault;
    bool is_fatal;
    uint64_t covered; /* the last command that a driver fault's dump could list */
    int64_t signal;
    uint64_t signal_covered;
    gprof_entry refused[DUMPS_OF_A_SOURCE];
} told;

typedef struct fault_context {
    gprof_fault_source source;
    const gprof_fault_event *fault;
    size_t running_count;
} fault_context;

void gprof_faults_reset(void)
{
    memset(&told, 0, sizeof told);
    dumping_thread = 0;
}

static bool take_turn(void)
{
    const uintptr_t self = gprof_thread_pointer();
    const uint64_t deadline = gprof_now_ns() + TURN_PATIENCE;
    for (;;) {
        const uint32_t seen = turns;
        uintptr_t owner = 0;
        if (atomic_compare_exchange_strong(&dumping_thread, &owner, self)) {
            return true;
        }
        if (owner == self || !gprof_await(&turns, seen, deadline)) {
            return false;
        }
    }
}

static gprof_subject subject_of(const gprof_past_command *past)
{
    gprof_subject subject = {
        .op = past->op >= GPROF_LOCAL_NAME ? past->local_op
                                           : gprof_tables_text(&gprof_registry, past->op),
        .path = past->path,
        .step = past->step,
        .correlation = past->correlation,
        .queue = past->queue,
        .shape = past->shape,
    };
    gprof_subject_name(&subject, past->command, past->device);
    return subject;
}

static void put_command(gprof_json_writer *out, const gprof_past_command *past)
{
    const gprof_subject subject = subject_of(past);
    gprof_json_open(out, NULL, '{');
    gprof_json_put_text(out, "kind", gprof_record_kind_name(past->kind));
    gprof_manifest_subject(out, "name", &subject);
    gprof_json_put_count(out, "enqueue_ns", gprof_ticks_to_ns(past->ticks));
    if (past->kind != GPROF_RECORD_KERNEL) {
        gprof_json_put_count(out, "bytes", past->bytes);
        gprof_json_close(out, '}');
        return;
    }
    const uint32_t count = GPROF_MIN(past->argument_count, GPROF_HISTORY_ARGUMENTS);
    gprof_json_open(out, "arguments", '[');
    for (uint32_t i = 0; i < count; i++) {
        const gprof_past_argument *kept = &past->arguments[i];
        gprof_argument argument = {.kind = kept->kind,
                                   .value_size = kept->value_size,
                                   .handle = kept->handle,
                                   .bytes = kept->bytes};
        memcpy(argument.value, kept->value, sizeof argument.value);
        gprof_manifest_argument(out, i, &argument, NULL);
    }
    gprof_json_close(out, ']');
    if (count < past->argument_count) {
        gprof_json_put_count(out, "arguments_omitted", past->argument_count - count);
    }
    gprof_json_close(out, '}');
}

static void put_history(gprof_json_writer *out)
{
    /* Other threads may go on submitting. */
    const uint64_t last = gprof_history_last();
    gprof_json_put_count(out, "in_flight_omitted", gprof_history_omitted());
    gprof_json_open(out, "in_flight", '[');
    for (uint64_t number = 0;
         (number = gprof_history_next_in_flight(number, &listed)) && number <= last;) {
        put_command(out, &listed);
    }
    gprof_json_close(out, ']');

    uint64_t numbers[RECENT_KERNELS];
    size_t count = 0;
    for (uint64_t number = last + 1;
         count < RECENT_KERNELS && (number = gprof_history_previous_kernel(number, &listed));) {
        numbers[count++] = number;
    }
    gprof_json_open(out, "recent", '[');
    while (count-- > 0) {
        if (gprof_history_previous_kernel(numbers[count] + 1, &listed) == numbers[count]) {
            put_command(out, &listed);
        }
    }
    gprof_json_close(out, ']');
}

static void add_members(gprof_json_writer *out, const void *opaque)
{
    const fault_context *context = opaque;
    const gprof_fault_event *fault = context->fault;
    gprof_json_open(out, "error", '{');
    gprof_json_put_text(out, "source", source_names[context->source]);
    gprof_json_put_text(out, "name", gprof_tables_text(&gprof_registry, fault->name));
    gprof_json_put_signed(out, "status", fault->status);
    gprof_json_put_text(out, "detail", fault->detail);
    if (fault->address) {
        gprof_json_put_hex(out, "address", fault->address);
    }
    gprof_json_close(out, '}');
    if (context->running_count > 1) {
        gprof_json_put_count(out, "other_suspects", context->running_count - 1);
    }
    put_history(out);
    gprof_manifest_allocations(out, fault->address);
}

/* The oldest command in flight after that number that the fault can be about, in `listed`. */
static uint64_t next_suspect(const gprof_fault_event *fault, uint64_t number)
{
    do {
        number = gprof_history_next_in_flight(number, &listed);
    } while (number != 0 && fault->queue != 0 && listed.queue != fault->queue);
    return number;
}

/* Finds the command that the driver names, else the only kernel or graph in flight. It never
 * guesses. */
static bool find_blamed(const gprof_fault_event *fault)
{
    if (fault->correlation) {
        return gprof_history_find(fault->correlation, &blamed);
    }
    const uint64_t last = gprof_history_last();
    size_t kernels = 0;
    for (uint64_t number = 0;
         kernels < 2 && (number = next_suspect(fault, number)) && number <= last;) {
        const bool hides_kernels = listed.kind == GPROF_RECORD_COMMAND && listed.in_bulk != 0;
        if (listed.kind == GPROF_RECORD_KERNEL || hides_kernels) {
            blamed = listed;
            kernels++;
        }
    }
    return kernels == 1 && gprof_history_omitted() == 0;
}

/* A tuner may try many geometries that the driver refuses, so each kernel gets one dump. */
static bool is_new_refusal(const gprof_fault_event *fault)
{
    const unsigned count = told.count[GPROF_FAULT_REFUSAL];
    if (told.has_driver_fault || !gprof_history_find(fault->correlation, &listed)) {
        return false;
    }
    for (unsigned i = 0; i < count; i++) {
        if (told.refused[i] == listed.command) {
            return false;
        }
    }
    told.refused[count] = listed.command;
    return true;
}

/* A fault repeats an earlier one if that one's dump covered this command. */
static uint64_t oldest_suspect_or(const gprof_fault_event *fault, uint64_t last)
{
    const uint64_t oldest = next_suspect(fault, 0);
    return oldest ? oldest : last;
}

/* After a fault, every later wait may fail too, and the driver or the host often aborts. */
static bool is_news(gprof_fault_source source, const gprof_fault_event *fault)
{
    const uint64_t last = gprof_history_last();
    if (source == GPROF_FAULT_SIGNAL || source == GPROF_FAULT_HOST_SIGNAL) {
        const bool follows_fault = told.is_fatal || (told.has_driver_fault && told.covered == last);
        /* A CPU device's kernel traps on each of its threads, while the host may submit more. */
        const uint64_t suspect =
            source == GPROF_FAULT_SIGNAL ? oldest_suspect_or(fault, last) : last;
        const bool follows_signal = told.signal != 0 && suspect <= told.signal_covered;
        const bool is_echo = fault->status == SIGABRT
                                 ? follows_fault || follows_signal
                                 : follows_signal && fault->status == told.signal;
        told.signal = fault->status;
        told.signal_covered = last;
        return !is_echo;
    }
    if (told.count[source] >= DUMPS_OF_A_SOURCE && !fault->fatal) {
        return false;
    }
    if (source != GPROF_FAULT_DRIVER) {
        return source == GPROF_FAULT_HANG || is_new_refusal(fault);
    }
    const uint64_t suspect = oldest_suspect_or(fault, last);
    const bool is_echo = told.has_driver_fault && suspect <= told.covered;
    const bool was_fatal = told.is_fatal;
    told.has_driver_fault = true;
    told.is_fatal |= fault->fatal;
    told.covered = last;
    return fault->fatal ? !was_fatal : !is_echo;
}

/* Leaves, in `running`, those that the fault can be about. */
static size_t borrow_suspects(gprof_fault_source source, const gprof_fault_event *fault)
{
    const size_t borrowed = gprof_running_borrow(running);
    size_t count = 0;
    for (size_t i = 0; i < borrowed && source != GPROF_FAULT_HOST_SIGNAL; i++) {
        const gprof_subject *subject = &running[i]->subject;
        if ((!fault->correlation || fault->correlation == subject->correlation) &&
            (!fault->queue || fault->queue == subject->queue)) {
            running[count++] = running[i];
        }
    }
    return count;
}

static int write_dumps(gprof_thread *thread, gprof_fault_source source,
                       const gprof_fault_event *fault)
{
    const fault_context context = {source, fault, borrow_suspects(source, fault)};
    gprof_subject subject = {
        .backend = gprof_tables_text(&gprof_registry, fault->backend),
        .step = GPROF_NO_STEP,
    };
    gprof_dump dump = {
        .reason = gprof_dump_on(GPROF_DUMP_EXCEPTION) ? "exception" : "lite_exception",
        .subject = &subject,
        .keep = GPROF_KEEP_BOTH,
        .is_finding = true,
        .add_members = add_members,
        .context = &context,
    };
    int cause = 0;
    for (size_t i = 0; i < context.running_count; i++) {
        dump.launch = running[i];
        dump.subject = &running[i]->subject;
        gprof_dump_write(thread, &dump, &folder, &cause);
    }
    gprof_running_return();
    if (context.running_count == 0) {
        if (source != GPROF_FAULT_HOST_SIGNAL && find_blamed(fault)) {
            subject = subject_of(&blamed);
        }
        gprof_dump_write(thread, &dump, &folder, &cause);
    }
    return cause;
}

static void write_record(gprof_thread *thread, const gprof_fault_event *fault)
{
    const char *detail = fault->detail ? fault->detail : "";
    GPROF_WRITE_DATA(
        thread, fault, gprof_ticks(), detail, gprof_text_length(detail, GPROF_NAME_MAX),
        .name = fault->name, .status = (uint64_t)fault->status, .address = fault->address,
        .queue = fault->queue, .correlation = fault->correlation, .backend = fault->backend);
}

void gprof_fault_dump(gprof_thread *thread, gprof_fault_source source,
                      const gprof_fault_event *fault)
{
    GPROF_KEEP_ERRNO;
    const bool in_signal = source == GPROF_FAULT_SIGNAL || source == GPROF_FAULT_HOST_SIGNAL;
    if (!take_turn()) {
        return;
    }
    if (in_signal) {
        thread = gprof_thread_borrow_for_signal();
    } else {
        gprof_hold_cancellation(); /* or a cancelled thread would keep the turn */
    }
    const bool is_new = is_news(source, fault);
    const bool needs_record =
        source == GPROF_FAULT_DRIVER ? !gprof_profiling_on(GPROF_PROFILING_TASK_TIME) : is_new;
    if (thread && needs_record) {
        write_record(thread, fault);
    }
    int cause = 0;
    if (is_new) {
        told.count[source]++;
        cause = write_dumps(thread, source, fault);
        gprof_flight_trigger(source == GPROF_FAULT_HANG ? "hang" : "fault");
    }
    if (in_signal && thread) {
        gprof_thread_return_from_signal(thread);
    }
    dumping_thread = 0;
    gprof_signal(&turns);
    if (!in_signal) {
        gprof_release_cancellation();
    }
    if (is_new && !in_signal) {
        gprof_dump_note_failure(cause);
    }
}
