/* A map from a driver's handles to our objects and their ids.
 *
 * Reads take no lock and never wait, so they suit hot paths and signal handlers. Writes take
 * GPROF_LOCK_HANDLES. Memory follows the most handles that were ever live at once. The map owns no
 * object: the driver's own rule, that a handle is not used while it is destroyed, keeps them alive.
 */
#ifndef GPROF_CORE_BASE_HANDLE_MAP_H
#define GPROF_CORE_BASE_HANDLE_MAP_H

#include "core/base/common.h"

/* Neither is ever a key. */
#define GPROF_HANDLE_EMPTY UINT64_C(0)
#define GPROF_HANDLE_REMOVED UINT64_MAX

typedef struct gprof_handle_slot {
    _Atomic uint64_t handle;
    _Atomic uint64_t id;
    void *_Atomic object;
} gprof_handle_slot;

typedef struct gprof_handle_table {
    struct gprof_handle_table *outgrown; /* kept, since a reader may still be in it */
    size_t mask;
    gprof_handle_slot slots[];
} gprof_handle_table;

/* Zero is an empty map. */
typedef struct gprof_handle_map {
    gprof_handle_table *_Atomic table;
    _Atomic size_t count;
} gprof_handle_map;

GPROF_INLINE size_t gprof_handle_home(const gprof_handle_table *table, uint64_t handle)
{
    return (size_t)(handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) & table->mask;
}

GPROF_INLINE gprof_handle_slot *gprof_handle_map_slot(const gprof_handle_map *map, uint64_t handle)
{
    gprof_handle_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
    if (GPROF_UNLIKELY(!table)) {
        return NULL;
    }
    for (size_t at = gprof_handle_home(table, handle);; at = (at + 1) & table->mask) {
        const uint64_t found = atomic_load_explicit(&table->slots[at].handle, memory_order_acquire);
        if (GPROF_LIKELY(found == handle)) {
            return &table->slots[at]; /* an empty or removed slot holds NULL and 0 */
        }
        if (found == GPROF_HANDLE_EMPTY) {
            return NULL;
        }
    }
}

/* The handle's object, or NULL. Any value may be asked for. */
GPROF_INLINE void *gprof_handle_map_find(const gprof_handle_map *map, uint64_t handle)
{
    const gprof_handle_slot *slot = gprof_handle_map_slot(map, handle);
    if (!slot || handle + 1 <= 1) {
        return NULL;
    }
    void *object = atomic_load_explicit(&slot->object, memory_order_acquire);
    return GPROF_LOAD(slot->handle) == handle ? object : NULL;
}

/* As the next, for a value that is neither of the two that are never keys. */
GPROF_INLINE uint64_t gprof_handle_map_id_of_key(const gprof_handle_map *map, uint64_t key)
{
    const gprof_handle_slot *slot = gprof_handle_map_slot(map, key);
    return slot ? GPROF_LOAD(slot->id) : 0;
}

/* The handle's id, or 0. It touches no object, so it is safe with a handle that is going away. */
GPROF_INLINE uint64_t gprof_handle_map_id(const gprof_handle_map *map, uint64_t handle)
{
    return GPROF_LIKELY(handle + 1 > 1) ? gprof_handle_map_id_of_key(map, handle) : 0;
}

/* Adds or replaces. `*replaced`, unless NULL, gets the object that the handle had, or NULL. False
 * if memory has run out or the handle is no valid key. Keeps errno. */
bool gprof_handle_map_put(gprof_handle_map *map, uint64_t handle, void *object, uint64_t id,
                          void **replaced);

/* Returns the object that the handle had, or NULL. */
void *gprof_handle_map_remove(gprof_handle_map *map, uint64_t handle);

/* Calls `visit` for each entry, under GPROF_LOCK_HANDLES, and removes those for which it returns
 * false. */
void gprof_handle_map_sweep(gprof_handle_map *map,
                            bool (*visit)(uint64_t handle, void *object, void *context),
                            void *context);

#endif
