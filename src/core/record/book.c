#include "core/record/book.h"

gprof_book_entry *gprof_book_entry_new(const gprof_wire_record *record, uint32_t tid)
{
#define KIND_WORDS(kind, role, ...) sizeof(gprof_wire_##kind) / sizeof(uint64_t),
    static const uint16_t word_counts[] = {GPROF_WIRE_KINDS(KIND_WORDS)};
    const size_t count = word_counts[record->kind];
    gprof_book_entry *copy = malloc(sizeof *copy + count * sizeof(uint64_t) + record->data_size);
    if (!copy) {
        return NULL;
    }
    copy->next = NULL;
    copy->tensors = 0;
    copy->head = (gprof_carried){
        .ticks = record->ticks,
        .tid = tid,
        .kind = (uint16_t)record->kind,
        .word_count = (uint16_t)count,
        .data_size = (uint16_t)record->data_size,
    };
    memcpy(copy->words, record->words, count * sizeof(uint64_t));
    memcpy(copy->words + count, record->data, record->data_size);
    return copy;
}

void gprof_book_entries_free(void *first)
{
    for (gprof_book_entry *at = first, *next = NULL; at; at = next) {
        next = at->next;
        free(at);
    }
}

void gprof_book_entries_give(const gprof_book_entry *first, uint16_t flags,
                             gprof_carried_taker *take, void *user)
{
    for (const gprof_book_entry *at = first; at; at = at->next) {
        gprof_carried head = at->head;
        head.flags = flags;
        take(user, &head, at->words, at->words + head.word_count);
    }
}

gprof_book_entry *gprof_book_find(const gprof_book *book, gprof_book_key key)
{
    /* Most books have keys of one word, which a constant size makes much quicker to find. */
    return book->key_words == 1
               ? gprof_map_find(&book->entries, &key, sizeof(uint64_t))
               : gprof_map_find(&book->entries, &key, book->key_words * sizeof(uint64_t));
}

gprof_book_entry *gprof_book_open(gprof_book *book, gprof_book_key key,
                                  const gprof_wire_record *record, uint32_t tid)
{
    if (!gprof_book_close(book, key) && gprof_book_is_full(book)) {
        gprof_book_strike(book, gprof_map_oldest(&book->entries));
    }
    gprof_book_entry *opened = gprof_book_entry_new(record, tid);
    if (opened) {
        opened->key = key;
        if (gprof_map_add(&book->entries, &opened->link, &opened->key,
                          book->key_words * sizeof(uint64_t))) {
            return opened;
        }
    }
    free(opened);
    book->lacks_some = true;
    return NULL;
}

bool gprof_book_add_to(gprof_book *book, gprof_book_key key, const gprof_wire_record *record)
{
    gprof_book_entry *last = gprof_book_find(book, key);
    while (last && last->next && last->next->head.kind != record->kind) {
        last = last->next;
    }
    if (last && !last->next) {
        last->next = gprof_book_entry_new(record, last->head.tid);
        book->lacks_some |= !last->next;
    }
    return last != NULL;
}

bool gprof_book_strike(gprof_book *book, gprof_book_entry *entry)
{
    if (!entry) {
        return false;
    }
    gprof_map_remove(&book->entries, entry);
    gprof_book_entries_free(entry);
    return true;
}

bool gprof_book_close(gprof_book *book, gprof_book_key key)
{
    return gprof_book_strike(book, gprof_book_find(book, key));
}

void gprof_book_give(const gprof_book *book, gprof_carried_taker *take, void *user)
{
    GPROF_MAP_EACH (gprof_book_entry, open, &book->entries) {
        gprof_book_entries_give(open, 0, take, user);
    }
}

void gprof_book_clear(gprof_book *book)
{
    gprof_map_clear(&book->entries, gprof_book_entries_free);
}
