#include "core/record/open_memory.h"

#include <utlist.h>

/* A pool's allocations, so that a reset need not look at any others. */
typedef struct pool_list {
    gprof_map_link link;
    uint64_t pool;
    gprof_book_entry *allocations;
} pool_list;

static uint64_t pool_of(const gprof_book_entry *allocation)
{
    return ((const gprof_wire_alloc *)allocation->words)->pool;
}

static bool join_pool(gprof_open_memory *open, gprof_book_entry *allocation)
{
    const uint64_t pool = pool_of(allocation);
    pool_list *list = GPROF_MAP_FIND(&open->pools, pool);
    if (!list && (list = calloc(1, sizeof *list))) {
        list->pool = pool;
        if (!GPROF_MAP_ADD(&open->pools, list, pool)) {
            free(list);
            list = NULL;
        }
    }
    if (list) {
        DL_APPEND2(list->allocations, allocation, previous_in_pool, next_in_pool);
    }
    return list != NULL;
}

static void leave_pool(gprof_open_memory *open, gprof_book_entry *allocation)
{
    const uint64_t pool = pool_of(allocation);
    pool_list *list = GPROF_MAP_FIND(&open->pools, pool);
    if (!list) {
        return;
    }
    DL_DELETE2(list->allocations, allocation, previous_in_pool, next_in_pool);
    if (!list->allocations) {
        gprof_map_remove(&open->pools, list);
        free(list);
    }
}

static bool strike_allocation(gprof_open_memory *open, gprof_book_entry *allocation)
{
    if (allocation) {
        leave_pool(open, allocation);
    }
    return gprof_book_strike(&open->allocations, allocation);
}

static gprof_book_entry *block_of_pool(gprof_open_memory *open, uint64_t address, uint64_t pool)
{
    for (uint64_t slot = 0; pool != 0 && slot <= open->last_slot; slot++) {
        gprof_book_entry *block =
            gprof_book_find(&open->reservations, (gprof_book_key){{address, slot}});
        if (block && ((const gprof_wire_reserve *)block->words)->pool == pool) {
            return block;
        }
    }
    return NULL;
}

static void count_tensor(gprof_open_memory *open, uint64_t address, uint64_t pool, int change)
{
    gprof_book_entry *block = block_of_pool(open, address, pool);
    if (block) {
        block->tensors += change;
    }
}

/* A full book turns a new allocation away. The oldest are the likeliest to last, and this costs a
 * host that floods the book the least. */
static void take_alloc(gprof_open_memory *open, const gprof_wire_record *record, uint32_t tid)
{
    const gprof_wire_alloc *wire = (const void *)record->words;
    const gprof_book_key place = {{wire->address, wire->offset, wire->space, wire->pool}};
    count_tensor(open, wire->address, wire->pool, 1);
    if (gprof_book_is_full(&open->allocations)) {
        open->lacks_some = true;
        return;
    }
    strike_allocation(open, gprof_book_find(&open->allocations, place));
    gprof_book_entry *opened = gprof_book_open(&open->allocations, place, record, tid);
    if (opened && !join_pool(open, opened)) {
        gprof_book_strike(&open->allocations, opened);
        open->lacks_some = true;
    }
}

static void take_reserve(gprof_open_memory *open, const gprof_wire_record *record, uint32_t tid)
{
    const gprof_wire_reserve *wire = (const void *)record->words;
    gprof_book_strike(&open->reservations, block_of_pool(open, wire->address, wire->pool));
    gprof_book_key place = {{wire->address}};
    while (place.words[1] + 1 < GPROF_BLOCK_SHARERS &&
           gprof_book_find(&open->reservations, place)) {
        place.words[1]++;
    }
    open->last_slot = GPROF_MAX(open->last_slot, place.words[1]);
    open->lacks_some |= gprof_book_is_full(&open->reservations);
    gprof_book_open(&open->reservations, place, record, tid);
}

/* A block that the driver destroys is given back: of several, the one of that size. */
static void destroy_block(gprof_open_memory *open, const gprof_wire_free *wire)
{
    gprof_book_entry *found = NULL;
    for (uint64_t slot = 0; slot <= open->last_slot; slot++) {
        gprof_book_entry *block =
            gprof_book_find(&open->reservations, (gprof_book_key){{wire->address, slot}});
        if (block && (!found || ((const gprof_wire_reserve *)block->words)->bytes == wire->bytes)) {
            found = block;
        }
    }
    gprof_book_strike(&open->reservations, found);
}

static bool take_free(gprof_open_memory *open, const gprof_wire_free *wire)
{
    if (wire->pool == 0) {
        destroy_block(open, wire);
    }
    const gprof_book_key place = {{wire->address, wire->offset, wire->space, wire->pool}};
    const bool was_open = strike_allocation(open, gprof_book_find(&open->allocations, place));
    count_tensor(open, wire->address, wire->pool, was_open ? -1 : 0);
    return was_open;
}

/* Those of one block or, with NULL, of all. */
static void free_tensors(gprof_open_memory *open, uint64_t pool, const uint64_t *address)
{
    const pool_list *list = GPROF_MAP_FIND(&open->pools, pool);
    for (gprof_book_entry *allocation = list ? list->allocations : NULL, *next = NULL; allocation;
         allocation = next) {
        next = allocation->next_in_pool;
        if (!address || ((const gprof_wire_alloc *)allocation->words)->address == *address) {
            strike_allocation(open, allocation);
        }
    }
}

static bool take_release(gprof_open_memory *open, const gprof_wire_release *wire)
{
    gprof_book_entry *block = block_of_pool(open, wire->address, wire->pool);
    if (!block || block->tensors != 0) {
        free_tensors(open, wire->pool, &wire->address);
    }
    return gprof_book_strike(&open->reservations, block);
}

bool gprof_open_memory_take(gprof_open_memory *open, const gprof_wire_record *record, uint32_t tid)
{
    const void *words = record->words;
    switch (record->kind) {
    case gprof_kind_alloc:
        take_alloc(open, record, tid);
        return true;
    case gprof_kind_kept:
        return gprof_book_add_to(&open->allocations, (gprof_book_key){{record->words[0]}}, record);
    case gprof_kind_free:
        return take_free(open, words);
    case gprof_kind_reserve:
        take_reserve(open, record, tid);
        return true;
    case gprof_kind_release:
        return take_release(open, words);
    case gprof_kind_pool_reset:
        free_tensors(open, ((const gprof_wire_pool_reset *)words)->pool, NULL);
        return true;
    default:
        return true;
    }
}

void gprof_open_memory_clear(gprof_open_memory *open)
{
    gprof_book_clear(&open->reservations);
    gprof_book_clear(&open->allocations);
    gprof_map_clear(&open->pools, free);
}
