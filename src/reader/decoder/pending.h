/* The commands that wait for their end, oldest first, to be found by their correlation.
 *
 * Nearly every record is about the newest, or about the one after the last that completed. So
 * commands enter the hash map only when a search has missed both. */
#ifndef GPROF_READER_DECODER_PENDING_H
#define GPROF_READER_DECODER_PENDING_H

#include "core/base/map.h"

#include <utlist.h>

/* A command's first member. */
typedef struct gprof_pending_link {
    gprof_map_link in_map;
    bool is_in_map;
    uint64_t correlation;
    struct gprof_pending_link *prev;
    struct gprof_pending_link *next;
} gprof_pending_link;

/* Zero is empty. */
typedef struct gprof_pending_table {
    gprof_pending_link *oldest;
    gprof_pending_link *expected; /* NULL only if none has come since the newest left */
    size_t count;
    gprof_map map; /* of some of the oldest */
} gprof_pending_table;

void *gprof_pending_search(gprof_pending_table *self, uint64_t correlation);

/* The command, or NULL. */
GPROF_INLINE void *gprof_pending_find(gprof_pending_table *self, uint64_t correlation)
{
    if (self->oldest && self->oldest->prev->correlation == correlation) {
        return self->oldest->prev;
    }
    return GPROF_LIKELY(self->expected && self->expected->correlation == correlation)
               ? self->expected
               : gprof_pending_search(self, correlation);
}

GPROF_INLINE void gprof_pending_add(gprof_pending_table *self, gprof_pending_link *link,
                                    uint64_t correlation)
{
    link->correlation = correlation;
    link->is_in_map = false;
    DL_APPEND(self->oldest, link);
    self->expected = self->expected ? self->expected : link;
    self->count++;
}

/* Says that the commands from this one on are the likeliest to be sought next. */
GPROF_INLINE void gprof_pending_expect(gprof_pending_table *self, gprof_pending_link *link)
{
    self->expected = link;
}

GPROF_INLINE void gprof_pending_remove(gprof_pending_table *self, gprof_pending_link *link)
{
    self->expected = self->expected == link ? link->next : self->expected;
    if (link->is_in_map) {
        gprof_map_remove(&self->map, link);
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in this list */
    DL_DELETE(self->oldest, link);
    self->count--;
}

#endif
