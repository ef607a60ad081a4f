/* Lists of allocations, each in order of arrival, and one index that finds an allocation of any
 * list by its place. Most of a framework's records are allocations and frees, and its lists empty
 * and fill again all the time, which a gprof_map does at several times the cost. */
#ifndef GPROF_READER_DECODER_PLACES_H
#define GPROF_READER_DECODER_PLACES_H

#include "core/base/common.h"

#include <utlist.h>

typedef struct gprof_block_place {
    uint64_t address;
    uint64_t offset; /* of a pool's block: its slot among the blocks with this address */
    uint64_t space;
} gprof_block_place;

/* An allocation's first member. A list is a pointer to its oldest. */
typedef struct gprof_placed {
    gprof_block_place place;
    struct gprof_placed *const *list;
    struct gprof_placed *in_bucket; /* the next one there */
    struct gprof_placed *prev;
    struct gprof_placed *next;
} gprof_placed;

/* Zero is empty. Free `buckets` at the end. */
typedef struct gprof_places {
    gprof_placed **buckets;
    size_t bucket_count; /* a power of two */
    size_t count;
} gprof_places;

/* False if memory has run out. */
bool gprof_places_grow(gprof_places *self);

GPROF_INLINE gprof_placed **gprof_places_bucket(const gprof_places *self, gprof_placed *const *list,
                                                gprof_block_place place)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t mixed =
        ((place.address + (uintptr_t)list) * odd + place.offset + place.space) * odd;
    return &self->buckets[mixed >> 40 & (self->bucket_count - 1)];
}

/* The allocation, or NULL. */
GPROF_INLINE void *gprof_places_find(const gprof_places *self, gprof_placed *const *list,
                                     gprof_block_place place)
{
    gprof_placed *item = *list ? *gprof_places_bucket(self, list, place) : NULL;
    while (item && (item->place.address != place.address || item->place.offset != place.offset ||
                    item->place.space != place.space || item->list != list)) {
        item = item->in_bucket;
    }
    return item;
}

/* The list must not move while it has items. False if memory has run out. */
GPROF_INLINE bool gprof_places_add(gprof_places *self, gprof_placed **list, gprof_placed *item)
{
    if (GPROF_UNLIKELY(2 * self->count == self->bucket_count) && !gprof_places_grow(self)) {
        return false;
    }
    gprof_placed **bucket = gprof_places_bucket(self, list, item->place);
    item->list = list;
    item->in_bucket = *bucket;
    *bucket = item;
    DL_APPEND(*list, item);
    self->count++;
    return true;
}

GPROF_INLINE void gprof_places_remove(gprof_places *self, gprof_placed **list, gprof_placed *item)
{
    gprof_placed **link = gprof_places_bucket(self, list, item->place);
    while (*link != item) {
        link = &(*link)->in_bucket;
    }
    *link = item->in_bucket;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in this list */
    DL_DELETE(*list, item);
    self->count--;
}

#endif
