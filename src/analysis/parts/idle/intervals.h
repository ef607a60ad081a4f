/* What one host thread did lately: its stalls, or its ranges, in the order in which they ended. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_INTERVALS_H
#define GPROF_ANALYSIS_PARTS_IDLE_INTERVALS_H

#include "core/base/common.h"

typedef struct gprof_interval {
    uint64_t start_ns;
    uint64_t end_ns;
    const struct gprof_path *path;
    union {
        struct {
            uint64_t queue;
            uint32_t cause;
            uint32_t own_ns; /* at its end, in gprof */
        } stall;
        struct {
            uint64_t parent; /* its number, or 0 while that has not ended */
            uint64_t first;  /* the number of its earliest descendant, or its own */
        } range;
    };
} gprof_interval;

/* Zero it to begin. Intervals are numbered from 0, and those from `oldest` on are kept. */
typedef struct gprof_interval_ring {
    gprof_interval *items;
    uint64_t capacity;
    uint64_t oldest;
    uint64_t count;
    uint64_t hint;         /* the number that was last found */
    uint64_t forgotten_ns; /* nothing that ended before this is kept */
} gprof_interval_ring;

/* What all rings share. */
typedef struct gprof_interval_budget {
    size_t bytes;
    uint64_t needed_from_ns; /* a ring grows rather than forget what ended after this */
} gprof_interval_budget;

/* Makes a full ring larger, or has it forget its oldest interval. */
void gprof_interval_make_room(gprof_interval_ring *ring, gprof_interval_budget *budget);

/* Room for the next interval. */
GPROF_INLINE gprof_interval *gprof_interval_add(gprof_interval_ring *ring,
                                                gprof_interval_budget *budget)
{
    if (ring->count - ring->oldest == ring->capacity) {
        gprof_interval_make_room(ring, budget);
    }
    return &ring->items[ring->count++ & (ring->capacity - 1)];
}

/* Adds a range, which becomes the parent of those inside it that have none. */
void gprof_interval_add_range(gprof_interval_ring *ring, gprof_interval_budget *budget,
                              uint64_t start_ns, uint64_t end_ns, const struct gprof_path *path);

/* Adds a time that ends no earlier than the others, and joins it to those that it overlaps. */
void gprof_interval_unite(gprof_interval_ring *ring, gprof_interval_budget *budget,
                          gprof_interval time);

/* Frees the ring's memory. It is then as new. */
void gprof_interval_clear(gprof_interval_ring *ring, gprof_interval_budget *budget);

/* The interval with this number, or NULL. */
GPROF_INLINE gprof_interval *gprof_interval_at(const gprof_interval_ring *ring, uint64_t number)
{
    const bool is_kept = number >= ring->oldest && number < ring->count;
    return is_kept ? &ring->items[number & (ring->capacity - 1)] : NULL;
}

/* The number of the first interval that ends after `ns`; `count` if there is none. */
uint64_t gprof_interval_after(gprof_interval_ring *ring, uint64_t ns);

/* That interval itself, or NULL. */
GPROF_INLINE const gprof_interval *gprof_interval_seek(gprof_interval_ring *ring, uint64_t ns)
{
    if (ring->count == 0) {
        return NULL;
    }
    const uint64_t mask = ring->capacity - 1;
    const uint64_t hint = ring->hint;
    if (hint > ring->oldest && ring->items[(hint - 1) & mask].end_ns <= ns) {
        if (hint == ring->count) {
            return NULL;
        }
        if (ring->items[hint & mask].end_ns > ns) {
            return &ring->items[hint & mask];
        }
    }
    return gprof_interval_at(ring, gprof_interval_after(ring, ns));
}

/* The interval after the one that was last found, or NULL. There must have been one. */
GPROF_INLINE const gprof_interval *gprof_interval_next(gprof_interval_ring *ring)
{
    return ++ring->hint < ring->count ? &ring->items[ring->hint & (ring->capacity - 1)] : NULL;
}

/* The innermost range at `ns`, or NULL, and in `*until_ns` how long that stays so. */
const gprof_interval *gprof_interval_innermost(gprof_interval_ring *ring, uint64_t ns,
                                               uint64_t *until_ns);

#endif
