/* Pages come one thread at a time, so an ending may be read before its beginning. Such an ending
 * waits until the round is settled. So does every memory record: addresses are used again, and only
 * the order in time tells which allocation a free ends. */
#include "core/record/ledger.h"

#include "core/record/open_commands.h"
#include "core/record/open_memory.h"
#include "core/record/open_ranges.h"
#include "core/record/skim.h"

#include <utlist.h>

/* Reading stops to settle after so many pages, which bounds the records that wait. */
#define PAGES_TO_SETTLE 16

typedef struct cursor {
    uint64_t serial;
    gprof_skim_place read;
} cursor;

struct gprof_ledger {
    gprof_map threads;
    gprof_book devices;
    gprof_book objects;
    gprof_book spans;
    gprof_open_memory memory;
    gprof_open_commands commands;
    gprof_book_entry *waiting;
    gprof_book_entry *last_waiting;
    uint64_t busy_since_ns;
    bool waits_out_of_order;
    bool is_partial;
    gprof_skim_scratch scratch;
    cursor cursors[GPROF_PAGE_LIMIT];
};

/* In an order in which their records can be decoded. */
#define BOOKS_OF(ledger)                                                                   \
    {                                                                                      \
        &(ledger)->devices, &(ledger)->objects, &(ledger)->memory.reservations,            \
            &(ledger)->memory.allocations, &(ledger)->spans, &(ledger)->commands.commands, \
            &(ledger)->commands.queues                                                     \
    }

static _Atomic uint64_t busy_ns;

uint64_t gprof_ledger_busy_ns(void)
{
    return GPROF_LOAD(busy_ns);
}

static void count_time(gprof_ledger *ledger)
{
    const uint64_t now = gprof_now_ns();
    busy_ns += now - ledger->busy_since_ns;
    ledger->busy_since_ns = now;
}

gprof_ledger *gprof_ledger_new(void)
{
    gprof_ledger *ledger = calloc(1, sizeof *ledger);
    if (ledger) {
        ledger->devices = (gprof_book){.key_words = 1, .limit = 1024};
        ledger->objects = (gprof_book){.key_words = 1, .limit = 131072};
        ledger->spans = (gprof_book){.key_words = 1, .limit = 65536};
        ledger->memory = (gprof_open_memory)GPROF_NO_OPEN_MEMORY;
        ledger->commands = (gprof_open_commands)GPROF_NO_OPEN_COMMANDS;
    }
    return ledger;
}

void gprof_ledger_clear(gprof_ledger *ledger)
{
    gprof_open_ranges_clear(&ledger->threads);
    gprof_book_clear(&ledger->devices);
    gprof_book_clear(&ledger->objects);
    gprof_book_clear(&ledger->spans);
    gprof_open_memory_clear(&ledger->memory);
    gprof_open_commands_clear(&ledger->commands);
    gprof_book_entries_free(ledger->waiting);
    ledger->waiting = NULL;
    ledger->is_partial = true;
}

void gprof_ledger_free(gprof_ledger *ledger)
{
    if (ledger) {
        gprof_ledger_clear(ledger);
        free(ledger);
    }
}

bool gprof_ledger_is_whole(const gprof_ledger *ledger)
{
    const gprof_book *const books[] = BOOKS_OF(ledger);
    bool is_partial = ledger->is_partial || ledger->memory.lacks_some;
    for (size_t i = 0; i < GPROF_COUNT(books); i++) {
        is_partial |= books[i]->lacks_some;
    }
    return !is_partial;
}

/* False if the record refers to something that the ledger lacks. */
static bool apply(gprof_ledger *ledger, const gprof_wire_record *record, uint32_t tid)
{
    const gprof_book_key id = {{record->words[0]}};
    switch (record->kind) {
    case gprof_kind_span_begin:
        gprof_book_open(&ledger->spans, id, record, tid);
        return true;
    case gprof_kind_span_end:
        return gprof_book_close(&ledger->spans, id);
    case gprof_kind_device:
        gprof_book_open(&ledger->devices, id, record, tid);
        return true;
    case gprof_kind_object:
        if (((const gprof_wire_object *)record->words)->flags & GPROF_FLAG_DESTROYED) {
            return gprof_book_close(&ledger->objects, id);
        }
        gprof_book_open(&ledger->objects, id, record, tid);
        return true;
    default:
        return gprof_is_memory_kind(record->kind)
                   ? gprof_open_memory_take(&ledger->memory, record, tid)
                   : gprof_open_commands_take(&ledger->commands, record, tid);
    }
}

static bool needs_order(uint32_t kind)
{
    return gprof_is_memory_kind(kind) || kind == gprof_kind_ended;
}

static void keep_waiting(gprof_ledger *ledger, gprof_book_entry *late)
{
    ledger->is_partial |= !late;
    if (late) {
        late->next = NULL;
        ledger->waits_out_of_order |=
            ledger->waiting && late->head.ticks < ledger->last_waiting->head.ticks;
        *(ledger->waiting ? &ledger->last_waiting->next : &ledger->waiting) = late;
        ledger->last_waiting = late;
    }
}

static void take(gprof_ledger *ledger, const gprof_wire_record *record, uint32_t tid)
{
    if (needs_order(record->kind) || !apply(ledger, record, tid)) {
        keep_waiting(ledger, gprof_book_entry_new(record, tid));
    }
}

typedef struct page_reading {
    gprof_ledger *ledger;
    gprof_open_ranges *thread;
    uint32_t tid;
} page_reading;

static void take_from_page(void *user, const gprof_wire_record *record,
                           const gprof_delta_base *base)
{
    const page_reading *page = user;
    if (!page->thread || !gprof_open_ranges_take(page->thread, record, base)) {
        take(page->ledger, record, page->tid);
    }
}

static void read_page(gprof_ledger *ledger, const gprof_page_view *view, cursor *place,
                      uint64_t until_ticks)
{
    page_reading page = {ledger, gprof_open_ranges_enter(&ledger->threads, view->page),
                         view->page->tid};
    gprof_skim_page(&ledger->scratch, view, &place->read, until_ticks, take_from_page, &page);
    if (page.thread) {
        gprof_open_ranges_leave(&ledger->threads, page.thread);
    }
}

static void read_pages(gprof_ledger *ledger, const gprof_page_view *views, size_t count,
                       uint64_t until_ticks)
{
    for (const gprof_page_view *view = views; view < views + count; view++) {
        cursor *place = &ledger->cursors[view->index];
        if (place->serial != view->serial) {
            *place = (cursor){.serial = view->serial};
        }
        if (place->read.offset < view->committed && view->committed <= GPROF_PAGE_ROOM &&
            place->read.next_ticks <= until_ticks) {
            read_page(ledger, view, place, until_ticks);
            count_time(ledger);
        }
    }
}

static int compare_times(const gprof_book_entry *one, const gprof_book_entry *other)
{
    return (one->head.ticks > other->head.ticks) - (one->head.ticks < other->head.ticks);
}

/* With `all`, later records are applied too, and wait on only if they find no match. */
static void settle(gprof_ledger *ledger, uint64_t until_ticks, bool all)
{
    gprof_book_entry *list = ledger->waiting;
    ledger->waiting = NULL;
    if (ledger->waits_out_of_order) {
        LL_SORT(list, compare_times);
        ledger->waits_out_of_order = false;
    }
    for (gprof_book_entry *next = NULL; list; list = next) {
        next = list->next;
        const gprof_wire_record record = {
            .kind = list->head.kind,
            .data_size = list->head.data_size,
            .ticks = list->head.ticks,
            .words = list->words,
            .data = (const uint8_t *)(list->words + list->head.word_count),
        };
        const bool is_due = record.ticks <= until_ticks;
        const bool applied = (is_due || all) && apply(ledger, &record, list->head.tid);
        if (is_due || applied) {
            free(list);
        } else {
            keep_waiting(ledger, list);
        }
    }
    gprof_open_commands_settle(&ledger->commands, all);
}

void gprof_ledger_settle(gprof_ledger *ledger, uint64_t until_ticks)
{
    ledger->busy_since_ns = gprof_now_ns();
    settle(ledger, until_ticks, false);
    count_time(ledger);
}

/* Each stop reads a page of every busy thread again, so more threads get longer stretches. */
void gprof_ledger_read(gprof_ledger *ledger, const gprof_page_view *views, size_t count,
                       uint64_t whole_ticks, uint64_t until_ticks)
{
    size_t stretch = PAGES_TO_SETTLE;
    for (size_t i = 0; i < count; i++) {
        stretch += views[i].sealed ? 0 : 2;
    }
    ledger->busy_since_ns = gprof_now_ns();
    size_t passed = 0;
    uint64_t settled_ticks = 0;
    for (const gprof_page_view *view = views; view < views + count; view++) {
        const cursor *place = &ledger->cursors[view->index];
        if (!view->sealed ||
            (place->serial == view->serial && place->read.offset >= view->committed)) {
            continue;
        }
        const uint64_t ticks = view->page->last_ticks;
        if (++passed >= stretch && ticks > settled_ticks && ticks <= whole_ticks) {
            read_pages(ledger, views, count, ticks);
            gprof_ledger_settle(ledger, ticks);
            settled_ticks = ticks;
            passed = 0;
        }
    }
    read_pages(ledger, views, count, until_ticks);
}

void gprof_ledger_give(gprof_ledger *ledger, gprof_carried_taker *take_one, void *user)
{
    settle(ledger, 0, true);
    gprof_open_ranges_give(&ledger->threads, take_one, user);
    const gprof_book *const books[] = BOOKS_OF(ledger);
    for (size_t i = 0; i < GPROF_COUNT(books); i++) {
        gprof_book_give(books[i], take_one, user);
    }
    gprof_book_entries_give(ledger->waiting, GPROF_CARRIED_EARLY, take_one, user);
}
