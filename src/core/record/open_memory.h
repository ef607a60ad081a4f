/* The ledger's part for live allocations, and for the blocks that pools have reserved. */
#ifndef GPROF_CORE_RECORD_OPEN_MEMORY_H
#define GPROF_CORE_RECORD_OPEN_MEMORY_H

#include "core/record/book.h"

typedef struct gprof_open_memory {
    gprof_book reservations; /* by address, and a slot among the blocks at that address */
    gprof_book allocations;  /* by address, offset, space and pool */
    gprof_map pools;
    uint64_t last_slot;
    bool lacks_some; /* a book was full, or memory ran out */
} gprof_open_memory;

#define GPROF_NO_OPEN_MEMORY                                               \
    {                                                                      \
        .reservations = {.key_words = 2, .limit = 65536}, .allocations = { \
            .key_words = 4,                                                \
            .limit = 262144                                                \
        }                                                                  \
    }

GPROF_INLINE bool gprof_is_memory_kind(uint32_t kind)
{
    return kind == gprof_kind_alloc || kind == gprof_kind_free || kind == gprof_kind_kept ||
           kind == gprof_kind_reserve || kind == gprof_kind_release ||
           kind == gprof_kind_pool_reset;
}

/* Give it the records of those kinds in their order in time. False if one refers to memory that is
 * not live. */
bool gprof_open_memory_take(gprof_open_memory *open, const gprof_wire_record *record, uint32_t tid);

void gprof_open_memory_clear(gprof_open_memory *open);

#endif
