#include "subscribers/dump/faults/history.h"

#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/note.h"
#include "subscribers/dump/faults/watchdog.h"

/* The newest commands lie in a ring. One that is still in flight when its turn is over moves to the
 * second part, if there is room, so that a backlog loses its middle and never its start. */
#define RING_SLOTS 1024
#define HELD_SLOTS 2048
#define QUEUE_PROBES 32

typedef struct slot {
    _Atomic uint64_t number; /* 0 while the slot is being written */
    _Atomic uint64_t ended;  /* the number, once it is known to have ended out of turn */
    _Atomic uint64_t refused;
    gprof_past_command command;
} slot;

typedef struct queue_state {
    _Atomic uint64_t id;
    _Atomic uint64_t retired;
    _Atomic uint64_t omitted;
    _Atomic uint64_t last_omitted; /* a sequence */
    const gprof_services *_Atomic services;
    _Atomic bool is_out_of_order;
    _Atomic bool is_released;
} queue_state;

static slot slots[RING_SLOTS + HELD_SLOTS];
static queue_state queues[GPROF_HISTORY_QUEUES];
static _Atomic uint64_t last_number;
static _Atomic uint64_t first_number;
static _Atomic uint64_t held_turns;

GPROF_INLINE queue_state *find_queue(uint64_t id)
{
    for (uint64_t probe = 0; probe < QUEUE_PROBES; probe++) {
        queue_state *queue = &queues[(id + probe) % GPROF_HISTORY_QUEUES];
        if (GPROF_LIKELY(atomic_load_explicit(&queue->id, memory_order_acquire) == id)) {
            return queue;
        }
    }
    return NULL;
}

static GPROF_COLD queue_state *add_queue(const gprof_command_event *command)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    queue_state *queue = find_queue(command->queue);
    for (uint64_t probe = 0; !queue && probe < QUEUE_PROBES; probe++) {
        queue_state *candidate = &queues[(command->queue + probe) % GPROF_HISTORY_QUEUES];
        if (candidate->id == 0 || candidate->is_released) {
            queue = candidate;
            queue->id = 0;
            queue->retired = 0;
            queue->omitted = 0;
            queue->last_omitted = 0;
            queue->services = command->services;
            queue->is_out_of_order = false;
            queue->is_released = false;
            queue->id = command->queue;
        }
    }
    gprof_unlock(GPROF_LOCK_DUMPS);
    if (!queue) {
        gprof_note_gap("dump_queues",
                       "there are too many queues for a dump to list all their work");
    }
    gprof_watchdog_update(); /* a forked child has lost its thread */
    return queue;
}

/* False too for an empty slot, whose number is 0. */
GPROF_INLINE bool is_in_flight(const slot *place, uint64_t number)
{
    const queue_state *queue = &queues[place->command.queue_index];
    return place->command.sequence > GPROF_LOAD(queue->retired) &&
           number > GPROF_LOAD(first_number) && GPROF_LOAD(place->ended) != number &&
           GPROF_LOAD(queue->id) == place->command.queue;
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
        queue_state *queue = &queues[old->command.queue_index];
        const bool are_retired = GPROF_LOAD(queue->last_omitted) <= GPROF_LOAD(queue->retired);
        GPROF_STORE(queue->omitted, are_retired ? 1 : GPROF_LOAD(queue->omitted) + 1);
        GPROF_STORE(queue->last_omitted, old->command.sequence);
        return;
    }
    open_slot(place);
    place->command = old->command;
    atomic_store_explicit(&place->number, number, memory_order_release);
}

void gprof_history_submit(gprof_thread *thread, gprof_command_event *command)
{
    queue_state *queue = find_queue(command->queue);
    if (GPROF_UNLIKELY(!queue) && !(queue = add_queue(command))) {
        return;
    }
    if (GPROF_UNLIKELY(command->flags & GPROF_FLAG_OUT_OF_ORDER)) {
        GPROF_STORE(queue->is_out_of_order, true);
    }
    const uint64_t number = atomic_fetch_add_explicit(&last_number, 1, memory_order_relaxed) + 1;
    slot *place = &slots[number % RING_SLOTS];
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
    past->step = gprof_thread_step(thread);
    past->command = command->command;
    past->device = command->device;
    past->op = thread->op;
    past->kind = (uint16_t)command->kind;
    past->queue_index = (uint16_t)(queue - queues);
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
    if (GPROF_UNLIKELY(thread->op >= GPROF_LOCAL_NAME)) {
        gprof_text_copy(past->local_op, sizeof past->local_op, gprof_thread_op_name(thread));
    }
    atomic_store_explicit(&place->number, number, memory_order_release);
}

static slot *find_slot(uint64_t correlation, uint64_t *number)
{
    const uint64_t last = last_number;
    const size_t count = RING_SLOTS + GPROF_MIN(held_turns, HELD_SLOTS);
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
        place->ended = number;
    }
}

static void retire_up_to(queue_state *queue, uint64_t sequence)
{
    uint64_t retired = GPROF_LOAD(queue->retired);
    while (retired < sequence &&
           !atomic_compare_exchange_weak(&queue->retired, &retired, sequence)) {
    }
}

/* A command that failed stays in flight, for the fault that follows to list. */
void gprof_history_complete(gprof_thread *thread, const gprof_complete_event *complete)
{
    (void)thread;
    queue_state *queue = find_queue(complete->queue);
    if (!queue || complete->flags & GPROF_FLAG_FAILED || complete->sequence <= queue->retired) {
        return;
    }
    if (!queue->is_out_of_order || complete->sequence == queue->retired + 1) {
        retire_up_to(queue, complete->sequence);
        return;
    }
    uint64_t number = 0;
    slot *place = find_slot(complete->correlation, &number);
    if (place) {
        place->ended = number;
    }
}

void gprof_history_retire(gprof_thread *thread, const gprof_retire_event *retire)
{
    (void)thread;
    queue_state *queue = find_queue(retire->queue);
    if (queue) {
        retire_up_to(queue, retire->sequence);
    }
}

void gprof_history_object(gprof_thread *thread, const gprof_object_event *object)
{
    (void)thread;
    queue_state *queue = object->destroyed ? find_queue(object->id) : NULL;
    if (queue) {
        queue->is_released = true;
    }
}

void gprof_history_reset(void)
{
    first_number = last_number;
    for (size_t i = 0; i < GPROF_HISTORY_QUEUES; i++) {
        if (queues[i].id != 0) {
            queues[i].id = 0;
        }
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
        const slot *end = slots + RING_SLOTS + GPROF_MIN(held_turns, HELD_SLOTS);
        for (const slot *place = slots; place < end; place++) {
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
    uint64_t omitted = 0;
    for (const queue_state *queue = queues; queue < queues + GPROF_HISTORY_QUEUES; queue++) {
        omitted += queue->id != 0 && queue->last_omitted > queue->retired ? queue->omitted : 0;
    }
    return omitted;
}

void gprof_history_progress(gprof_history_queue progress[GPROF_HISTORY_QUEUES])
{
    for (size_t i = 0; i < GPROF_HISTORY_QUEUES; i++) {
        progress[i] = (gprof_history_queue){.queue = queues[i].id, .services = queues[i].services};
    }
    const slot *end = slots + RING_SLOTS + GPROF_MIN(held_turns, HELD_SLOTS);
    for (const slot *place = slots; place < end; place++) {
        const uint64_t number = place->number;
        const size_t index = place->command.queue_index;
        if (is_in_flight(place, number) && !queues[index].is_released &&
            (progress[index].oldest == 0 || number < progress[index].oldest)) {
            progress[index].oldest = number;
        }
    }
}
