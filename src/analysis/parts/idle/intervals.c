#include "analysis/parts/idle/intervals.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#define FIRST_CAPACITY 8
#define RING_LIMIT (256 * 1024)
#define MEMORY_LIMIT (24 * GPROF_MIB)

static void grow(gprof_interval_ring *ring, gprof_interval_budget *budget)
{
    const uint64_t capacity = ring->capacity ? 2 * ring->capacity : FIRST_CAPACITY;
    gprof_interval *items = xmalloc(capacity * sizeof *items);
    for (uint64_t i = ring->oldest; ring->items && i < ring->count; i++) {
        items[i & (capacity - 1)] = ring->items[i & (ring->capacity - 1)];
    }
    budget->bytes += (capacity - ring->capacity) * sizeof *items;
    free(ring->items);
    ring->items = items;
    ring->capacity = capacity;
}

void gprof_interval_make_room(gprof_interval_ring *ring, gprof_interval_budget *budget)
{
    const gprof_interval *oldest = gprof_interval_at(ring, ring->oldest);
    const bool can_grow = ring->capacity < RING_LIMIT && budget->bytes < MEMORY_LIMIT;
    if (!ring->items || !oldest || (can_grow && oldest->end_ns > budget->needed_from_ns)) {
        grow(ring, budget);
    } else {
        ring->forgotten_ns = oldest->end_ns;
        ring->oldest++;
    }
}

void gprof_interval_add_range(gprof_interval_ring *ring, gprof_interval_budget *budget,
                              uint64_t start_ns, uint64_t end_ns, const struct gprof_path *path)
{
    gprof_interval *place = gprof_interval_add(ring, budget);
    const uint64_t number = ring->count - 1;
    uint64_t first = number;
    while (first > ring->oldest) {
        gprof_interval *child = &ring->items[(first - 1) & (ring->capacity - 1)];
        if (child->start_ns < start_ns) {
            break;
        }
        child->range.parent = number;
        first = child->range.first;
    }
    *place = (gprof_interval){start_ns, end_ns, path, .range.first = first};
}

void gprof_interval_unite(gprof_interval_ring *ring, gprof_interval_budget *budget,
                          gprof_interval time)
{
    for (const gprof_interval *last = NULL;
         (last = gprof_interval_at(ring, ring->count - 1)) && last->end_ns >= time.start_ns;
         ring->count--) {
        time.start_ns = GPROF_MIN(time.start_ns, last->start_ns);
        time.end_ns = GPROF_MAX(time.end_ns, last->end_ns);
    }
    ring->hint = 0;
    *gprof_interval_add(ring, budget) = time;
}

void gprof_interval_clear(gprof_interval_ring *ring, gprof_interval_budget *budget)
{
    budget->bytes -= ring->capacity * sizeof *ring->items;
    free(ring->items);
    *ring = (gprof_interval_ring){0};
}

uint64_t gprof_interval_after(gprof_interval_ring *ring, uint64_t ns)
{
    const uint64_t mask = ring->capacity - 1;
    uint64_t low = ring->oldest;
    uint64_t high = ring->count;

    /* Look-ups mostly come in order of time, so the search starts just after the last one's result.
     */
    if (ring->hint > low && ring->items[(ring->hint - 1) & mask].end_ns <= ns) {
        low = ring->hint;
        for (uint64_t reach = 1; low + reach <= high; reach *= 2) {
            if (ring->items[(low + reach - 1) & mask].end_ns > ns) {
                high = low + reach - 1;
                break;
            }
            low += reach;
        }
    }
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (ring->items[middle & mask].end_ns > ns) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return ring->hint = low;
}

const gprof_interval *gprof_interval_innermost(gprof_interval_ring *ring, uint64_t ns,
                                               uint64_t *until_ns)
{
    const gprof_interval *range = gprof_interval_at(ring, gprof_interval_after(ring, ns));
    *until_ns = UINT64_MAX;
    while (range && range->start_ns > ns) {
        *until_ns = range->start_ns;
        range = range->range.parent ? gprof_interval_at(ring, range->range.parent) : NULL;
    }
    if (range && range->end_ns > ns) {
        *until_ns = GPROF_MIN(*until_ns, range->end_ns);
    }
    return range;
}
