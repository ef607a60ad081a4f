#include "subscribers/counters/queues.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"
#include "subscribers/counters/busy.h"

#include <string.h>

#define QUEUE_LIMIT 1024
#define DEVICE_LIMIT 32

typedef struct queue {
    _Atomic uint64_t first; /* sequence numbers */
    _Atomic uint64_t last;
    _Atomic uint64_t retired;
    _Atomic int64_t open;  /* submitted, less completed and refused */
    _Atomic int64_t timed; /* of those, the ones whose completion is still to come */
    _Atomic uint32_t device;
    _Atomic bool in_order;
    _Atomic bool destroyed;
} queue;

/* A program has few queues, so a search through their ids is the fastest map. */
static _Atomic uint64_t ids[QUEUE_LIMIT];
static queue queues[QUEUE_LIMIT];
static _Atomic uint32_t queue_count;
static _Atomic bool overflowed;

static gprof_entry device_entries[DEVICE_LIMIT];
static gprof_busy devices[DEVICE_LIMIT];
static uint32_t device_count;

void gprof_queues_reset(void)
{
    queue_count = 0;
    overflowed = false;
}

void gprof_queues_forked(void)
{
    gprof_queues_reset();
    memset(devices, 0, device_count * sizeof *devices);
}

static queue *find(uint64_t id)
{
    for (uint32_t i = 0, count = queue_count; i < count; i++) {
        if (ids[i] == id) {
            return &queues[i];
        }
    }
    return NULL;
}

/* DEVICE_LIMIT if there is no room. */
static uint32_t place_of_device(gprof_entry device)
{
    uint32_t place = 0;
    while (place < device_count && device_entries[place] != device) {
        place++;
    }
    if (place == device_count && place < DEVICE_LIMIT) {
        device_entries[device_count++] = device;
    }
    return place;
}

static queue *claim(const gprof_command_event *command)
{
    uint32_t place = 0;
    while (place < queue_count && !(queues[place].destroyed && queues[place].timed <= 0)) {
        place++;
    }
    const uint32_t device = place_of_device(command->device);
    if (place == QUEUE_LIMIT || device == DEVICE_LIMIT) {
        overflowed = true;
        gprof_note_gap("counters_overflow",
                       "in_flight and device_busy follow only %d queues on %d devices", QUEUE_LIMIT,
                       DEVICE_LIMIT);
        return NULL;
    }
    queue *claimed = &queues[place];
    claimed->first = command->sequence;
    claimed->last = command->sequence - 1;
    claimed->retired = command->sequence - 1;
    claimed->open = 0;
    claimed->timed = 0;
    claimed->device = device;
    claimed->in_order = true;
    claimed->destroyed = false;
    ids[place] = command->queue;
    queue_count = GPROF_MAX(queue_count, place + 1);
    return claimed;
}

GPROF_COLD static queue *add(const gprof_command_event *command)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_COUNTERS);
    queue *found = find(command->queue);
    found = found ? found : claim(command);
    gprof_unlock(GPROF_LOCK_COUNTERS);
    return found;
}

static void raise_to(_Atomic uint64_t *number, uint64_t value)
{
    uint64_t seen = GPROF_LOAD(*number);
    while (seen < value && !atomic_compare_exchange_weak(number, &seen, value)) {
    }
}

static queue *find_command(uint64_t id, uint64_t sequence)
{
    queue *found = find(id);
    return found && sequence >= found->first ? found : NULL;
}

void gprof_queues_submit(const gprof_command_event *command)
{
    queue *its = find(command->queue);
    if (GPROF_UNLIKELY(!its) && !overflowed) {
        its = add(command);
    }
    if (!its || command->sequence < its->first) {
        return;
    }
    if (command->flags & GPROF_FLAG_OUT_OF_ORDER) {
        GPROF_STORE(its->in_order, false);
    }
    its->open++;
    its->timed += command->can_time;
    raise_to(&its->last, command->sequence);
}

void gprof_queues_refused(const gprof_command_event *command)
{
    queue *its = find_command(command->queue, command->sequence);
    if (its) {
        uint64_t sequence = command->sequence;
        atomic_compare_exchange_strong(&its->last, &sequence, sequence - 1);
        its->open--;
        its->timed -= command->can_time;
    }
}

void gprof_queues_retire(const gprof_retire_event *retired)
{
    queue *its = find(retired->queue);
    if (its) {
        raise_to(&its->retired, retired->sequence);
    }
}

void gprof_queues_destroyed(uint64_t id)
{
    queue *its = find(id);
    if (its) {
        its->destroyed = true;
        overflowed = false;
    }
}

uint64_t gprof_queues_complete(const gprof_complete_event *command)
{
    queue *its = find_command(command->queue, command->sequence);
    if (!its) {
        return 0;
    }
    gprof_busy *device = &devices[its->device];
    if (its->in_order) {
        raise_to(&its->retired, command->sequence);
    }
    its->open--;
    its->timed--;
    if (!(command->flags & GPROF_FLAG_TIMED)) {
        return 0;
    }
    return gprof_busy_add(device, (gprof_busy_span){command->start_ns, command->end_ns});
}

/* Completions and waits each give a bound. A queue that is gone will have no more waits. */
uint64_t gprof_queues_in_flight(void)
{
    int64_t total = 0;
    for (uint32_t i = 0, count = queue_count; i < count; i++) {
        const queue *its = &queues[i];
        const int64_t by_waits = (int64_t)(its->last - its->retired);
        const int64_t by_completions = its->destroyed ? its->timed : its->open;
        total += GPROF_MAX(GPROF_MIN(by_waits, by_completions), 0);
    }
    return (uint64_t)total;
}
