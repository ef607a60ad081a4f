/* A table of live allocations, which finds the one that holds an address.
 *
 * A look-up takes no lock and is async-signal-safe: it copies the record, and starts again if the
 * table changed meanwhile. Changes take GPROF_LOCK_HANDLES. Memory follows the most allocations
 * that were ever live at once. All of these keep errno.
 *
 * Each driver needs a table of its own, because one that runs on another reports the same
 * addresses. */
#ifndef GPROF_CORE_DEVICE_ALLOCATIONS_H
#define GPROF_CORE_DEVICE_ALLOCATIONS_H

#include "core/base/common.h"

/* Set `record_size` and zero the rest. A record is any struct that begins with two uint64_t, its
 * address and its size in bytes, as gprof_memory_event does. No two in a table overlap. */
typedef struct gprof_allocations {
    size_t record_size;

    _Atomic uint64_t version; /* odd during a change */
    struct gprof_allocation_node *_Atomic root;
    struct gprof_allocation_node *unused;
    uint64_t random;
} gprof_allocations;

/* Copies the lowest allocation that has any of these `bytes`; ask with 1 for the one that holds a
 * pointer. False if there is none, and `record` may have been written to even then. */
bool gprof_allocations_find(gprof_allocations *table, uint64_t address, uint64_t bytes,
                            void *record);

/* Adds a record, or replaces the one with the same address and size. False if it is empty, if it
 * overlaps any other, or if memory has run out. */
bool gprof_allocations_put(gprof_allocations *table, const void *record);

/* Removes the allocation that starts here, and copies it unless `record` is NULL. False if there is
 * none. */
bool gprof_allocations_take(gprof_allocations *table, uint64_t address, void *record);

void gprof_allocations_clear(gprof_allocations *table);

#endif
