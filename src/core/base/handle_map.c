#include "core/base/handle_map.h"

#include "core/base/error.h"
#include "core/base/lock.h"

#include <stdlib.h>

/* Linear probing in which no entry ever moves, so that a reader needs no retry. A removed slot
 * becomes empty again as soon as no live entry's search passes over it. */

enum {
    FIRST_SLOTS = 256,
    SLOTS_PER_ENTRY = 4
};

static bool is_key(uint64_t handle)
{
    return handle != GPROF_HANDLE_EMPTY && handle != GPROF_HANDLE_REMOVED;
}

static void insert(gprof_handle_table *table, uint64_t handle, void *object, uint64_t id)
{
    size_t at = gprof_handle_home(table, handle);
    while (is_key(GPROF_LOAD(table->slots[at].handle))) {
        at = (at + 1) & table->mask;
    }
    GPROF_STORE(table->slots[at].id, id);
    atomic_store_explicit(&table->slots[at].object, object, memory_order_release);
    atomic_store_explicit(&table->slots[at].handle, handle, memory_order_release);
}

static bool make_room(gprof_handle_map *map)
{
    gprof_handle_table *old = GPROF_LOAD(map->table);
    const size_t old_slots = old ? old->mask + 1 : 0;
    if ((GPROF_LOAD(map->count) + 1) * SLOTS_PER_ENTRY <= old_slots) {
        return true;
    }
    GPROF_KEEP_ERRNO;
    const size_t slots = old ? 2 * old_slots : FIRST_SLOTS;
    /* This can take long, and exit() in a handler that interrupts it hangs in the C library. */
    gprof_hold_signals();
    gprof_handle_table *table = calloc(1, sizeof *table + slots * sizeof table->slots[0]);
    gprof_release_signals();
    if (!table) {
        return false;
    }
    table->outgrown = old;
    table->mask = slots - 1;
    for (size_t at = 0; at < old_slots; at++) {
        const gprof_handle_slot *slot = &old->slots[at];
        if (is_key(GPROF_LOAD(slot->handle))) {
            insert(table, GPROF_LOAD(slot->handle), GPROF_LOAD(slot->object), GPROF_LOAD(slot->id));
        }
    }
    atomic_store_explicit(&map->table, table, memory_order_release);
    return true;
}

static void vacate(gprof_handle_map *map, gprof_handle_slot *slot)
{
    gprof_handle_table *table = GPROF_LOAD(map->table);
    GPROF_STORE(slot->handle, GPROF_HANDLE_REMOVED);
    GPROF_STORE(slot->id, 0);
    atomic_store_explicit(&slot->object, NULL, memory_order_release);
    GPROF_STORE(map->count, GPROF_LOAD(map->count) - 1);

    size_t at = (size_t)(slot - table->slots);
    while (GPROF_LOAD(table->slots[(at + 1) & table->mask].handle) != GPROF_HANDLE_EMPTY) {
        at = (at + 1) & table->mask;
    }
    /* Walks the run backwards. `reach` counts the slots, from this one down, that a search for a
     * later entry passes over. */
    for (size_t reach = 0;; at = (at - 1) & table->mask) {
        const uint64_t handle = GPROF_LOAD(table->slots[at].handle);
        if (handle == GPROF_HANDLE_EMPTY) {
            return;
        }
        if (handle != GPROF_HANDLE_REMOVED) {
            const size_t displaced = (at - gprof_handle_home(table, handle)) & table->mask;
            reach = GPROF_MAX(reach, displaced + 1);
        } else if (reach == 0) {
            GPROF_STORE(table->slots[at].handle, GPROF_HANDLE_EMPTY);
        }
        reach -= reach != 0;
    }
}

bool gprof_handle_map_put(gprof_handle_map *map, uint64_t handle, void *object, uint64_t id,
                          void **replaced)
{
    void *previous = NULL;
    bool stored = is_key(handle);
    gprof_lock(GPROF_LOCK_HANDLES);
    gprof_handle_slot *slot = stored ? gprof_handle_map_slot(map, handle) : NULL;
    if (slot) {
        GPROF_STORE(slot->id, id);
        previous = atomic_exchange(&slot->object, object);
    } else if (stored && make_room(map)) {
        insert(GPROF_LOAD(map->table), handle, object, id);
        GPROF_STORE(map->count, GPROF_LOAD(map->count) + 1);
    } else {
        stored = false;
    }
    gprof_unlock(GPROF_LOCK_HANDLES);
    if (replaced) {
        *replaced = previous;
    }
    return stored;
}

void *gprof_handle_map_remove(gprof_handle_map *map, uint64_t handle)
{
    void *object = NULL;
    gprof_lock(GPROF_LOCK_HANDLES);
    gprof_handle_slot *slot = is_key(handle) ? gprof_handle_map_slot(map, handle) : NULL;
    if (slot) {
        object = GPROF_LOAD(slot->object);
        vacate(map, slot);
    }
    gprof_unlock(GPROF_LOCK_HANDLES);
    return object;
}

void gprof_handle_map_sweep(gprof_handle_map *map,
                            bool (*visit)(uint64_t handle, void *object, void *context),
                            void *context)
{
    gprof_lock(GPROF_LOCK_HANDLES);
    gprof_handle_table *table = GPROF_LOAD(map->table);
    for (size_t at = 0; table && at <= table->mask; at++) {
        gprof_handle_slot *slot = &table->slots[at];
        const uint64_t handle = GPROF_LOAD(slot->handle);
        if (is_key(handle) && !visit(handle, GPROF_LOAD(slot->object), context)) {
            vacate(map, slot);
        }
    }
    gprof_unlock(GPROF_LOCK_HANDLES);
}
