/* A book of the ledger: copies of the records that began something, by a key. */
#ifndef GPROF_CORE_RECORD_BOOK_H
#define GPROF_CORE_RECORD_BOOK_H

#include "core/base/map.h"
#include "core/record/blocks.h"
#include "core/record/wire.h"

typedef struct gprof_book_key {
    uint64_t words[4];
} gprof_book_key;

typedef struct gprof_book_entry {
    gprof_map_link link;
    gprof_book_key key;
    struct gprof_book_entry *next; /* a record that says more of this one, or the next that waits */

    /* These three are for open_memory.c. */
    int64_t tensors; /* of a reservation: 0 only if it holds none, which spares a search */
    struct gprof_book_entry *previous_in_pool;
    struct gprof_book_entry *next_in_pool;

    gprof_carried head;
    uint64_t words[]; /* then the data */
} gprof_book_entry;

/* Set the first two, and zero the rest. */
typedef struct gprof_book {
    size_t key_words; /* so many of a key's count */
    size_t limit;
    gprof_map entries;
    bool lacks_some; /* memory ran out */
} gprof_book;

/* A copy of the record that is in no book. NULL without memory. */
gprof_book_entry *gprof_book_entry_new(const gprof_wire_record *record, uint32_t tid);

/* These two take the entry and all that follow it by `next`. It may be NULL. */
void gprof_book_entries_free(void *first);
void gprof_book_entries_give(const gprof_book_entry *first, uint16_t flags,
                             gprof_carried_taker *take, void *user);

GPROF_INLINE bool gprof_book_is_full(const gprof_book *book)
{
    return gprof_map_count(&book->entries) >= book->limit;
}

gprof_book_entry *gprof_book_find(const gprof_book *book, gprof_book_key key);

/* The record replaces any with that key. In a full book, the oldest makes way. NULL without memory.
 */
gprof_book_entry *gprof_book_open(gprof_book *book, gprof_book_key key,
                                  const gprof_wire_record *record, uint32_t tid);

/* Adds a record that says more of an entry, which keeps one of each kind. False if there is none.
 */
bool gprof_book_add_to(gprof_book *book, gprof_book_key key, const gprof_wire_record *record);

/* Removes an entry. False if that is NULL, or if the key has none. */
bool gprof_book_strike(gprof_book *book, gprof_book_entry *entry);
bool gprof_book_close(gprof_book *book, gprof_book_key key);

void gprof_book_give(const gprof_book *book, gprof_carried_taker *take, void *user);
void gprof_book_clear(gprof_book *book);

#endif
