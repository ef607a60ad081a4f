#include "subscribers/counters/builtin.h"

#include "core/device/queue.h"
#include "core/record/drain.h"
#include "core/record/note.h"
#include "subscribers/annotations/training_trace.h"
#include "subscribers/counters/busy.h"
#include "switch/switch.h"

#define FOLLOW_QUEUES (GPROF_BUILTIN_BIT(device_busy) | GPROF_BUILTIN_BIT(in_flight))

static const uint32_t needs_of[] = {
#define BUILTIN_NEEDS(name, kind, unit, scale, needs, description) needs,
    GPROF_BUILTINS(BUILTIN_NEEDS)
#undef BUILTIN_NEEDS
};

static _Atomic uint32_t selected[GPROF_READER_COUNT];
static _Atomic uint32_t counting;
static _Atomic bool times_all;
static _Atomic uint32_t session_with_untimed;

static _Atomic uint64_t device_keys[GPROF_DEVICE_PLACES]; /* each device's entry plus one */
static gprof_busy devices[GPROF_DEVICE_PLACES];

void gprof_builtins_select(gprof_counter_reader reader, uint32_t builtins)
{
    selected[reader] = builtins;
}

static bool counts(uint32_t builtins)
{
    return (GPROF_LOAD(counting) & builtins) != 0;
}

static bool is_on(uint32_t *needs)
{
    const uint32_t exact =
        selected[GPROF_READER_STREAM] |
        (gprof_profiling_on(GPROF_PROFILING_COUNTERS) ? selected[GPROF_READER_TRACE] : 0);
    const uint32_t wanted = exact | selected[GPROF_READER_METRICS];
    times_all = (exact & FOLLOW_QUEUES) != 0;
    if ((wanted & FOLLOW_QUEUES) && !counts(FOLLOW_QUEUES)) {
        gprof_queues_mark(GPROF_MARK_COUNTERS);
    }
    counting = wanted;
    *needs = 0;
    for (uint32_t left = wanted; left != 0; left &= left - 1) {
        *needs |= needs_of[__builtin_ctz(left)];
    }
    return *needs != 0;
}

static void note_untimed(void)
{
    if (counts(GPROF_BUILTIN_BIT(device_busy)) && session_with_untimed != gprof_session()) {
        session_with_untimed = gprof_session();
        gprof_note_gap(
            "busy_time_partial",
            "device_busy lacks commands that the device did not time, such as some drivers' "
            "blocking copies and those of a queue that was made before gprof_init()");
    }
}

uint8_t gprof_device_place(gprof_entry device)
{
    const uint64_t key = (uint64_t)device + 1;
    for (uint8_t place = 0; place < GPROF_DEVICE_PLACES; place++) {
        uint64_t held = GPROF_LOAD(device_keys[place]);
        if ((held == 0 && atomic_compare_exchange_strong(&device_keys[place], &held, key)) ||
            held == key) {
            return place + 1;
        }
    }
    gprof_note_gap("counters_overflow", "device_busy follows only %d devices", GPROF_DEVICE_PLACES);
    return 0;
}

gprof_entry gprof_device_in_place(size_t place)
{
    return (gprof_entry)(GPROF_MAX(device_keys[place], 1) - 1);
}

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    (void)thread;
    if (!GPROF_LOAD(times_all)) {
        return;
    }
    /* A replayed command needs no times of its own: those of its command buffer cover it. */
    if (command->can_time) {
        command->wants_timing = true;
        command->tag.busy_device = gprof_device_place(command->device);
    } else if (command->kind != GPROF_RECORD_COMMAND && !(command->flags & GPROF_FLAG_REPLAYED)) {
        note_untimed();
    }
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    (void)thread;
    if (command->status != 0) {
        return;
    }
    if (command->kind == GPROF_RECORD_KERNEL) {
        GPROF_BUILTIN_ADD(launches, counts(GPROF_BUILTIN_BIT(launches)));
    } else if (command->direction == GPROF_DIRECTION_TO_DEVICE) {
        GPROF_BUILTIN_ADD(bytes_to_device,
                          counts(GPROF_BUILTIN_BIT(bytes_to_device)) ? command->bytes : 0);
    } else if (command->direction == GPROF_DIRECTION_TO_HOST) {
        GPROF_BUILTIN_ADD(bytes_to_host,
                          counts(GPROF_BUILTIN_BIT(bytes_to_host)) ? command->bytes : 0);
    }
}

static void on_complete(gprof_thread *thread, const gprof_complete_event *command)
{
    (void)thread;
    if (command->flags & GPROF_FLAG_FALSE_STAMPS) {
        note_untimed();
    }
    if ((command->flags & GPROF_FLAG_TIMED) && command->tag.busy_device != 0 &&
        GPROF_LOAD(times_all)) {
        const gprof_busy_span span = {command->start_ns, command->end_ns};
        GPROF_BUILTIN_ADD(device_busy,
                          gprof_busy_add(&devices[command->tag.busy_device - 1], span));
    }
}

static void on_call(gprof_thread *thread, const gprof_call_event *call)
{
    (void)thread;
    if (call->failed && counts(GPROF_BUILTIN_BIT(driver_errors))) {
        GPROF_BUILTIN_ADD(driver_errors, 1);
    }
}

/* A wait or a submission that fails is a fault too, and is counted as a call. */
static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    const bool is_the_calls =
        thread && thread->in_call && !fault->fatal &&
        (fault->correlation == 0 || fault->correlation == thread->correlation);
    if (!is_the_calls && counts(GPROF_BUILTIN_BIT(driver_errors))) {
        GPROF_BUILTIN_ADD(driver_errors, 1);
    }
}

const gprof_listener gprof_builtin_listener = {
    .is_on = is_on,
    .on_call = on_call,
    .on_submit = on_submit,
    .on_submitted = on_submitted,
    .on_complete = on_complete,
    .on_fault = on_fault,
};

/* Nothing more will be learnt of a queue that its backend has closed, so that one is left out. */
static uint64_t count_in_flight(void)
{
    uint64_t total = 0;
    for (gprof_queue *queue = gprof_queue_newest(); queue; queue = queue->next) {
        if (queue->pins != 0) {
            total += gprof_queue_in_flight(queue, queue->marks[GPROF_MARK_COUNTERS]);
        }
    }
    return total;
}

int64_t gprof_counter_read(uint32_t index)
{
    switch (index) {
    case gprof_builtin_in_flight:
        return (int64_t)count_in_flight();
    case gprof_builtin_steps:
        return (int64_t)gprof_steps_ended();
    case gprof_builtin_lost_records:
        return (int64_t)gprof_lost_records();
    default:
        return gprof_counter_value(&gprof_counters[index]);
    }
}

void gprof_builtins_forked(void)
{
    for (size_t place = 0; place < GPROF_DEVICE_PLACES && device_keys[place] != 0; place++) {
        memset(&devices[place], 0, sizeof devices[place]);
    }
}
