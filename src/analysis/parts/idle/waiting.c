#include "analysis/parts/idle/waiting.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#define FIRST_CAPACITY 1024
#define RADIX_BITS 11

typedef struct sort_key {
    uint64_t ns;
    uint64_t index;
} sort_key;

void gprof_waiting_grow(gprof_waiting *waiting)
{
    waiting->capacity = waiting->capacity ? 8 * waiting->capacity : FIRST_CAPACITY;
    waiting->commands = xrealloc(waiting->commands, waiting->capacity * sizeof *waiting->commands);
}

/* A radix sort: with qsort(), ordering alone would take longer than reading the trace. Returns the
 * one of the two arrays that holds the result. */
static sort_key *sort_keys(sort_key *from, sort_key *to, size_t count, uint64_t most)
{
    for (int shift = 0; shift < 64 && most >> shift; shift += RADIX_BITS) {
        uint32_t places[(1 << RADIX_BITS) + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            places[(from[i].ns >> shift) % (1 << RADIX_BITS) + 1]++;
        }
        for (size_t digit = 1; digit < GPROF_COUNT(places); digit++) {
            places[digit] += places[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            to[places[(from[i].ns >> shift) % (1 << RADIX_BITS)]++] = from[i];
        }
        sort_key *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static void sort(gprof_waiting *waiting)
{
    const size_t count = waiting->count;
    gprof_gap_command *commands = waiting->commands;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = GPROF_MIN(least, commands[i].start_ns);
        most = GPROF_MAX(most, commands[i].start_ns);
    }
    sort_key *room = xmalloc(2 * count * sizeof *room);
    for (size_t i = 0; i < count; i++) {
        room[i] = (sort_key){commands[i].start_ns - least, i};
    }
    sort_key *keys = sort_keys(room, room + count, count, most - least);
    /* Most commands are in their place already. The others move round in cycles. */
    for (size_t first = 0; first < count; first++) {
        if (keys[first].index == first) {
            continue;
        }
        const gprof_gap_command moved = commands[first];
        size_t to = first;
        for (size_t from = keys[to].index; from != first; to = from, from = keys[to].index) {
            commands[to] = commands[from];
            keys[to].index = to;
        }
        commands[to] = moved;
        keys[to].index = to;
    }
    free(room);
    waiting->is_unsorted = false;
    waiting->last_start_ns = most;
}

/* A step needs its result, so its last read is no fault, even after its end. Reads with no kernel
 * between them are one round trip. Going backwards, a device keeps the turn of its next read, and
 * of the next one that a kernel comes before. */
static void mark_last_reads(gprof_gap_command *first, gprof_gap_command *end,
                            const gprof_table *devices)
{
    GPROF_TABLE_EACH (gprof_gap_device, device, devices) {
        device->next_read_turn = device->later_read_turn = UINT64_MAX;
        device->latest_turn = device->last_step;
    }
    for (gprof_gap_command *command = first; command < end; command++) {
        uint64_t *turn = &command->queue->device->latest_turn;
        command->turn = *turn = command->step ? command->step : *turn;
    }
    for (gprof_gap_command *command = end; command > first;) {
        command--;
        gprof_gap_device *device = command->queue->device;
        if (command->kind != GPROF_RECORD_COPY) {
            device->later_read_turn = device->next_read_turn;
        } else if (command->direction == GPROF_DIRECTION_TO_HOST) {
            command->is_last_read = device->later_read_turn != command->turn;
            device->next_read_turn = command->turn;
        }
    }
}

void gprof_waiting_order(gprof_waiting *waiting, const gprof_table *devices)
{
    if (waiting->is_unsorted) {
        sort(waiting);
    }
    if (waiting->count) {
        mark_last_reads(waiting->commands, waiting->commands + waiting->count, devices);
    }
}

void gprof_waiting_keep(gprof_waiting *waiting, size_t keep)
{
    for (size_t i = 0; i < keep; i++) {
        waiting->commands[i] = waiting->commands[waiting->count - keep + i];
    }
    waiting->count = keep;
    waiting->last_start_ns = keep ? waiting->last_start_ns : 0;
}

void gprof_waiting_clear(gprof_waiting *waiting)
{
    free(waiting->commands);
    *waiting = (gprof_waiting){0};
}
