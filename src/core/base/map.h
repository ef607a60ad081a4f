/* A hash map for one thread at a time, which also keeps its items in order of arrival.
 *
 * An item's first member is a gprof_map_link named `link`. The map owns neither items nor keys: a
 * key must stay in place, unchanged, while its item is in the map. Running out of memory makes an
 * addition fail, and never ends the process. This is the only file that uses uthash. */
#ifndef GPROF_CORE_BASE_MAP_H
#define GPROF_CORE_BASE_MAP_H

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

/* Most keys are one to three numbers, for which this loop unrolls to a few instructions. */
GPROF_INLINE unsigned gprof_map_hash(const void *key, size_t size)
{
    uint64_t hash = 0;
    if (size > 3 * sizeof hash) {
        return (unsigned)gprof_hash(key, size, 0);
    }
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const uint8_t *)key + at, GPROF_MIN(size - at, sizeof word));
        hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (unsigned)(hash >> 32);
}

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = gprof_map_hash(key, size))
#include <uthash.h>

typedef struct gprof_map_link {
    UT_hash_handle hh;
} gprof_map_link;

/* Zero is an empty map. */
typedef struct gprof_map {
    gprof_map_link *oldest;
} gprof_map;

/* The item with this key, or NULL. */
GPROF_INLINE void *gprof_map_find(const gprof_map *map, const void *key, size_t size)
{
    gprof_map_link *found = NULL;
    HASH_FIND(hh, map->oldest, key, size, found);
    return found;
}

/* It does not look for an item with the same key. False if memory has run out. `key` is not const
 * only because clang-tidy would then take an item that holds its own key for leaked. */
GPROF_INLINE bool gprof_map_add(gprof_map *map, gprof_map_link *link, void *key, size_t size)
{
    HASH_ADD_KEYPTR(hh, map->oldest, key, size, link);
    return link->hh.tbl != NULL;
}

/* Short forms for a key of fixed size, which is a variable or a member of the item. */
#define GPROF_MAP_FIND(map, key) gprof_map_find(map, &(key), sizeof(key))
#define GPROF_MAP_ADD(map, item, member) \
    gprof_map_add(map, &(item)->link, &(item)->member, sizeof((item)->member))

/* The item must be in the map. */
void gprof_map_remove(gprof_map *map, void *item);

/* Empties the map, and gives each item to `release`, oldest first, unless that is NULL. */
void gprof_map_clear(gprof_map *map, void (*release)(void *item));

GPROF_INLINE size_t gprof_map_count(const gprof_map *map)
{
    return HASH_COUNT(map->oldest);
}

/* NULL if the map is empty. */
GPROF_INLINE void *gprof_map_oldest(const gprof_map *map)
{
    return map->oldest;
}

/* Visits the items in order of arrival. The current one may be removed and freed. */
#define GPROF_MAP_EACH(type, item, map)                                         \
    for (type *item = gprof_map_oldest(map), *item##_next = NULL;               \
         item && (item##_next = ((const gprof_map_link *)item)->hh.next, true); \
         item = item##_next)

#endif
