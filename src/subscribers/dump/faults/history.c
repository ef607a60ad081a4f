#include "subscribers/dump/faults/history.h"

#include "core/base/text.h"
#include "subscribers/dump/format/subject.h"

#include <stdlib.h>

/* The newest commands lie in a ring. One that is still in flight when its turn is over moves to the
 * second part, if there is room, so that a backlog loses its middle and never its start. */
#define RING_SLOTS 1024
#define HELD_SLOTS 2048

#define CACHE_LINE 64

typedef struct slot {
    _Atomic uint64_t number;  /* 0 while the slot is being written */
    _Atomic uint64_t refused; /* the number, if the driver refused that command */
    gprof_past_command command;
} slot;

static slot *_Atomic slots;
static _Atomic uint64_t last_number;
static _Atomic uint64_t first_number;
static _Atomic uint64_t held_turns;
static _Atomic bool has_omitted;

bool gprof_history_begin(void)
{
    first_number = last_number;
    has_omitted = false;
    gprof_queues_mark(GPROF_MARK_DUMPS);
    if (!slots) {
        slots = calloc(RING_SLOTS + HELD_SLOTS, sizeof(slot));
    }
    return slots != NULL;
}

/* How many slots may have been written to. */
static size_t used_slots(void)
{
    const uint64_t held = held_turns;
    return last_number == 0 ? 0 : RING_SLOTS + GPROF_MIN(held, HELD_SLOTS);
}

/* False too for an empty slot, whose number is 0. */
GPROF_INLINE bool is_in_flight(const slot *place, uint64_t number)
{
    const gprof_past_command *past = &place->command;
    return number > GPROF_LOAD(first_number) &&
           !gprof_queue_has_ended(past->progress, past->sequence) &&
           past->progress->id == past->queue;
}

GPROF_INLINE void open_slot(slot *place)
{
    GPROF_STORE(place->number, 0);
    atomic_thread_fence(memory_order_release);
}

static __attribute__((noinline)) void hold(const slot *old, uint64_t number)
{
    slot *place = &slots[RING_SLOTS + held_turns++ % HELD_SLOTS];
    if (is_in_flight(place, GPROF_LOAD(place->number))) {
        GPROF_STORE(has_omitted, true);
        return;
    }
    open_slot(place);
    place->command = old->command;
    atomic_store_explicit(&place->number, number, memory_order_release);
}

void gprof_history_submit(gprof_thread *thread, const gprof_command_event *command)
{
    slot *const ring = slots;
    if (GPROF_UNLIKELY(!ring || !command->progress)) {
        return;
    }
    const gprof_entry path = gprof_command_path(thread, command);
    const uint64_t number = atomic_fetch_add_explicit(&last_number, 1, memory_order_relaxed) + 1;
    slot *place = &ring[number % RING_SLOTS];
    if (GPROF_UNLIKELY(is_in_flight(place, GPROF_LOAD(place->number)))) {
        hold(place, GPROF_LOAD(place->number));
    }
    open_slot(place);
    gprof_past_command *past = &place->command;
    past->correlation = command->correlation;
    past->ticks = command->ticks;
    past->queue = command->queue;
    past->sequence = command->sequence;
    past->bytes = command->bytes;
    past->progress = command->progress;
    past->step = gprof_command_step(thread, command);
    past->command = command->command;
    past->device = command->device;
    past->op = GPROF_UNLIKELY(command->origin) ? command->origin->op : thread->op;
    past->path = path;
    past->kind = command->kind;
    past->in_bulk = command->in_bulk;
    past->argument_count = command->argument_count;
    if (GPROF_LIKELY(command->shape)) {
        past->shape = *command->shape;
    } else {
        past->shape.dimensions = 0;
    }
    const uint32_t kept = GPROF_MIN(command->argument_count, GPROF_HISTORY_ARGUMENTS);
    for (uint32_t i = 0; i < kept; i++) {
        const gprof_argument *argument = &command->arguments[i];
        past->arguments[i].kind = argument->kind;
        past->arguments[i].value_size = argument->value_size;
        memcpy(past->arguments[i].value, argument->value, sizeof argument->value);
        past->arguments[i].handle = argument->handle;
        past->arguments[i].bytes = argument->bytes;
    }
    if (GPROF_UNLIKELY(past->op >= GPROF_LOCAL_NAME)) {
        gprof_text_copy(past->local_op, sizeof past->local_op, gprof_thread_op_name(thread));
    }
    atomic_store_explicit(&place->number, number, memory_order_release);

    /* The ring is too large to stay near the processor. The driver's call hides this fetch. */
    const char *next = (const char *)&ring[(number + 1) % RING_SLOTS];
#pragma GCC unroll 4
    for (size_t at = 0; at < offsetof(slot, command.arguments); at += CACHE_LINE) {
        __builtin_prefetch(next + at, 1);
    }
}

static slot *find_slot(uint64_t correlation, uint64_t *number)
{
    const uint64_t last = last_number;
    const size_t count = used_slots();
    for (size_t i = 0; i < count; i++) {
        slot *place = &slots[i < RING_SLOTS ? (last - i) % RING_SLOTS : i];
        *number = place->number;
        if (*number > first_number && place->command.correlation == correlation) {
            return place;
        }
    }
    return NULL;
}

void gprof_history_refuse(uint64_t correlation)
{
    uint64_t number = 0;
    slot *place = find_slot(correlation, &number);
    if (place) {
        place->refused = number;
    }
}

uint64_t gprof_history_last(void)
{
    return last_number;
}

/* False if the slot was taken over meanwhile. */
static bool copy_out(const slot *place, uint64_t number, gprof_past_command *command)
{
    *command = place->command;
    atomic_thread_fence(memory_order_acquire);
    return GPROF_LOAD(place->number) == number;
}

uint64_t gprof_history_next_in_flight(uint64_t after, gprof_past_command *command)
{
    for (;;) {
        const slot *oldest = NULL;
        uint64_t oldest_number = UINT64_MAX;
        for (size_t i = 0, count = used_slots(); i < count; i++) {
            const slot *place = &slots[i];
            const uint64_t number = place->number;
            if (number > after && number < oldest_number && is_in_flight(place, number)) {
                oldest = place;
                oldest_number = number;
            }
        }
        if (!oldest || copy_out(oldest, oldest_number, command)) {
            return oldest ? oldest_number : 0;
        }
    }
}

uint64_t gprof_history_previous_kernel(uint64_t before, gprof_past_command *command)
{
    for (uint64_t number = before - 1; number > first_number && before - number <= RING_SLOTS;
         number--) {
        const slot *place = &slots[number % RING_SLOTS];
        if (place->number == number && place->command.kind == GPROF_RECORD_KERNEL &&
            place->refused != number && !is_in_flight(place, number) &&
            copy_out(place, number, command)) {
            return number;
        }
    }
    return 0;
}

bool gprof_history_find(uint64_t correlation, gprof_past_command *command)
{
    uint64_t number = 0;
    const slot *place = find_slot(correlation, &number);
    return place && copy_out(place, number, command);
}

uint64_t gprof_history_omitted(void)
{
    if (!has_omitted) {
        return 0;
    }
    uint64_t listed = 0;
    for (size_t i = 0, count = used_slots(); i < count; i++) {
        listed += is_in_flight(&slots[i], slots[i].number);
    }
    uint64_t total = 0;
    for (gprof_queue *queue = gprof_queue_newest(); queue; queue = queue->next) {
        total += gprof_queue_in_flight(queue, queue->marks[GPROF_MARK_DUMPS]);
    }
    return total - GPROF_MIN(listed, total);
}
