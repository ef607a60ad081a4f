/* Pages come one thread at a time, so an ending may be read before its beginning. Such an ending
 * waits until the round is settled. So does every memory record: addresses are used again, and only
 * the order in time tells which allocation a free ends. */
#include "core/record/ledger.h"

#include "core/record/open_ranges.h"
#include "core/record/skim.h"

#include <utlist.h>

typedef enum book {
    BOOK_DEVICES,
    BOOK_OBJECTS,
    BOOK_RESERVATIONS,
    BOOK_ALLOCATIONS,
    BOOK_SPANS,
    BOOK_COMMANDS,
    BOOK_QUEUES, /* the latest `retire` of each */
    BOOK_COUNT
} book;

/* In a full book, the oldest entry makes way. */
static const size_t limits[BOOK_COUNT] = {
    [BOOK_DEVICES] = 1024,       [BOOK_OBJECTS] = 131072, [BOOK_RESERVATIONS] = 65536,
    [BOOK_ALLOCATIONS] = 262144, [BOOK_SPANS] = 65536,    [BOOK_COMMANDS] = 131072,
    [BOOK_QUEUES] = 4096,
};

/* Allocations use all of it: address, offset, space and pool. Reservations use two words, since
 * pools on different devices may have blocks at one address: that, and a slot among those blocks.
 * The rest use the first word. */
typedef struct key {
    uint64_t words[4];
} key;

typedef struct entry {
    gprof_map_link link;
    key key;
    struct entry *next; /* a record that says more of this one, or the next that waits */
    int64_t tensors;    /* of a reservation: 0 only if it holds none, which spares a search */
    gprof_carried head;
    uint64_t words[]; /* then the data */
} entry;

typedef struct cursor {
    uint64_t serial;
    gprof_skim_place read;
} cursor;

/* Commands of one queue that ended out of turn. */
typedef struct overtakers {
    uint64_t queue;
    uint64_t first;
    uint64_t last;
} overtakers;

struct gprof_ledger {
    gprof_map books[BOOK_COUNT];
    gprof_map threads;
    entry *waiting;
    entry *last_waiting;
    overtakers *ended;
    size_t ended_count;
    size_t ended_capacity;
    uint64_t last_slot;
    bool has_retired;
    bool is_partial;
    gprof_skim_scratch scratch;
    cursor cursors[GPROF_PAGE_LIMIT];
};

static void release(void *item)
{
    for (entry *at = item, *next = NULL; at; at = next) {
        next = at->next;
        free(at);
    }
}

gprof_ledger *gprof_ledger_new(void)
{
    return calloc(1, sizeof(gprof_ledger));
}

void gprof_ledger_clear(gprof_ledger *ledger)
{
    for (book which = 0; which < BOOK_COUNT; which++) {
        gprof_map_clear(&ledger->books[which], release);
    }
    gprof_open_ranges_clear(&ledger->threads);
    release(ledger->waiting);
    ledger->waiting = NULL;
    ledger->is_partial = true;
}

void gprof_ledger_free(gprof_ledger *ledger)
{
    if (ledger) {
        gprof_ledger_clear(ledger);
        free(ledger->ended);
        free(ledger);
    }
}

bool gprof_ledger_is_whole(const gprof_ledger *ledger)
{
    return !ledger->is_partial;
}

static size_t key_size(book which)
{
    return which == BOOK_ALLOCATIONS ? sizeof(key)
                                     : sizeof(uint64_t) * (which == BOOK_RESERVATIONS ? 2 : 1);
}

static entry *find(const gprof_ledger *ledger, book which, key wanted)
{
    return gprof_map_find(&ledger->books[which], &wanted, key_size(which));
}

static bool strike(gprof_ledger *ledger, book which, entry *found)
{
    if (!found) {
        return false;
    }
    gprof_map_remove(&ledger->books[which], found);
    release(found);
    return true;
}

static bool close_entry(gprof_ledger *ledger, book which, key wanted)
{
    return strike(ledger, which, find(ledger, which, wanted));
}

static entry *copy_of(gprof_ledger *ledger, const gprof_wire_record *record, uint32_t tid)
{
#define KIND_WORDS(kind, role, ...) sizeof(gprof_wire_##kind) / sizeof(uint64_t),
    static const uint16_t word_counts[] = {GPROF_WIRE_KINDS(KIND_WORDS)};
    const size_t count = word_counts[record->kind];
    entry *copy = malloc(sizeof *copy + count * sizeof(uint64_t) + record->data_size);
    if (!copy) {
        ledger->is_partial = true;
        return NULL;
    }
    copy->next = NULL;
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

static bool open_entry(gprof_ledger *ledger, book which, key place, const gprof_wire_record *record,
                       uint32_t tid)
{
    gprof_map *map = &ledger->books[which];
    if (!close_entry(ledger, which, place) && gprof_map_count(map) >= limits[which]) {
        strike(ledger, which, gprof_map_oldest(map));
        ledger->is_partial |= which == BOOK_ALLOCATIONS || which == BOOK_RESERVATIONS;
    }
    entry *opened = copy_of(ledger, record, tid);
    if (opened) {
        opened->key = place;
        if (!gprof_map_add(map, &opened->link, &opened->key, key_size(which))) {
            ledger->is_partial = true;
            free(opened);
        }
    }
    return true;
}

/* An entry keeps one addition of each kind. */
static bool add_to(gprof_ledger *ledger, entry *owner, const gprof_wire_record *record)
{
    while (owner && owner->next && owner->next->head.kind != record->kind) {
        owner = owner->next;
    }
    if (owner && !owner->next) {
        owner->next = copy_of(ledger, record, owner->head.tid);
    }
    return owner != NULL;
}

static bool take_retire(gprof_ledger *ledger, const gprof_wire_record *record, uint32_t tid)
{
    const gprof_wire_retire *wire = (const void *)record->words;
    entry *known = find(ledger, BOOK_QUEUES, (key){{wire->queue}});
    ledger->has_retired = true;
    if (!known) {
        return open_entry(ledger, BOOK_QUEUES, (key){{wire->queue}}, record, tid);
    }
    gprof_wire_retire *latest = (void *)known->words;
    latest->sequence = GPROF_MAX(latest->sequence, wire->sequence);
    return true;
}

static bool take_ended(gprof_ledger *ledger, const gprof_wire_ended *wire)
{
    if (ledger->ended_count == ledger->ended_capacity) {
        const size_t capacity = 2 * ledger->ended_capacity + 64;
        overtakers *ended = reallocarray(ledger->ended, capacity, sizeof *ended);
        if (!ended) {
            return true;
        }
        ledger->ended = ended;
        ledger->ended_capacity = capacity;
    }
    ledger->ended[ledger->ended_count++] =
        (overtakers){wire->queue, wire->first, wire->first + wire->more};
    return true;
}

static entry *block_of_pool(gprof_ledger *ledger, uint64_t address, uint64_t pool)
{
    for (uint64_t slot = 0; pool != 0 && slot <= ledger->last_slot; slot++) {
        entry *block = find(ledger, BOOK_RESERVATIONS, (key){{address, slot}});
        if (block && ((const gprof_wire_reserve *)block->words)->pool == pool) {
            return block;
        }
    }
    return NULL;
}

static void count_tensor(gprof_ledger *ledger, uint64_t address, uint64_t pool, int change)
{
    entry *block = block_of_pool(ledger, address, pool);
    if (block) {
        block->tensors += change;
    }
}

static bool take_reserve(gprof_ledger *ledger, const gprof_wire_record *record, uint32_t tid)
{
    const gprof_wire_reserve *wire = (const void *)record->words;
    strike(ledger, BOOK_RESERVATIONS, block_of_pool(ledger, wire->address, wire->pool));
    key place = {{wire->address}};
    while (place.words[1] + 1 < GPROF_BLOCK_SHARERS && find(ledger, BOOK_RESERVATIONS, place)) {
        place.words[1]++;
    }
    ledger->last_slot = GPROF_MAX(ledger->last_slot, place.words[1]);
    return open_entry(ledger, BOOK_RESERVATIONS, place, record, tid);
}

/* A block that the driver destroys is given back: of several, the one of that size. */
static void destroy_block(gprof_ledger *ledger, const gprof_wire_free *wire)
{
    entry *found = NULL;
    for (uint64_t slot = 0; slot <= ledger->last_slot; slot++) {
        entry *block = find(ledger, BOOK_RESERVATIONS, (key){{wire->address, slot}});
        if (block && (!found || ((const gprof_wire_reserve *)block->words)->bytes == wire->bytes)) {
            found = block;
        }
    }
    strike(ledger, BOOK_RESERVATIONS, found);
}

static bool take_free(gprof_ledger *ledger, const gprof_wire_free *wire)
{
    if (wire->pool == 0) {
        destroy_block(ledger, wire);
    }
    const bool was_open = close_entry(
        ledger, BOOK_ALLOCATIONS, (key){{wire->address, wire->offset, wire->space, wire->pool}});
    count_tensor(ledger, wire->address, wire->pool, was_open ? -1 : 0);
    return was_open;
}

/* Those of one block or, with NULL, of all. */
static bool free_tensors(gprof_ledger *ledger, uint64_t pool, const uint64_t *address)
{
    GPROF_MAP_EACH (entry, allocation, &ledger->books[BOOK_ALLOCATIONS]) {
        const gprof_wire_alloc *tensor = (const void *)allocation->words;
        if (tensor->pool == pool && (!address || tensor->address == *address)) {
            strike(ledger, BOOK_ALLOCATIONS, allocation);
        }
    }
    return true;
}

static bool take_release(gprof_ledger *ledger, const gprof_wire_release *wire)
{
    entry *block = block_of_pool(ledger, wire->address, wire->pool);
    if (!block || block->tensors != 0) {
        free_tensors(ledger, wire->pool, &wire->address);
    }
    return strike(ledger, BOOK_RESERVATIONS, block);
}

/* False if the record refers to something that the ledger lacks. */
static bool apply(gprof_ledger *ledger, const gprof_wire_record *record, uint32_t tid)
{
    const void *words = record->words;
    const key first = {{record->words[0]}}; /* the id, correlation or address, as the kind has it */
    switch (record->kind) {
    case gprof_kind_submit:
        return open_entry(ledger, BOOK_COMMANDS, first, record, tid);
    case gprof_kind_shape:
    case gprof_kind_command_name:
    case gprof_kind_registers:
    case gprof_kind_origin:
        return add_to(ledger, find(ledger, BOOK_COMMANDS, first), record);
    case gprof_kind_complete:
    case gprof_kind_refused:
        return close_entry(ledger, BOOK_COMMANDS, first);
    case gprof_kind_retire:
        return take_retire(ledger, record, tid);
    case gprof_kind_ended:
        return take_ended(ledger, words);
    case gprof_kind_span_begin:
        return open_entry(ledger, BOOK_SPANS, first, record, tid);
    case gprof_kind_span_end:
        return close_entry(ledger, BOOK_SPANS, first);
    case gprof_kind_device:
        return open_entry(ledger, BOOK_DEVICES, first, record, tid);
    case gprof_kind_object:
        return ((const gprof_wire_object *)words)->flags & GPROF_FLAG_DESTROYED
                   ? close_entry(ledger, BOOK_OBJECTS, first)
                   : open_entry(ledger, BOOK_OBJECTS, first, record, tid);
    case gprof_kind_alloc: {
        const gprof_wire_alloc *wire = words;
        const key place = {{wire->address, wire->offset, wire->space, wire->pool}};
        count_tensor(ledger, wire->address, wire->pool, 1);
        return open_entry(ledger, BOOK_ALLOCATIONS, place, record, tid);
    }
    case gprof_kind_kept:
        return add_to(ledger, find(ledger, BOOK_ALLOCATIONS, first), record);
    case gprof_kind_free:
        return take_free(ledger, words);
    case gprof_kind_reserve:
        return take_reserve(ledger, record, tid);
    case gprof_kind_release:
        return take_release(ledger, words);
    case gprof_kind_pool_reset:
        return free_tensors(ledger, ((const gprof_wire_pool_reset *)words)->pool, NULL);
    default:
        return true;
    }
}

static bool needs_order(uint32_t kind)
{
    return kind == gprof_kind_alloc || kind == gprof_kind_free || kind == gprof_kind_kept ||
           kind == gprof_kind_reserve || kind == gprof_kind_release ||
           kind == gprof_kind_pool_reset || kind == gprof_kind_ended;
}

static void keep_waiting(gprof_ledger *ledger, entry *late)
{
    if (late) {
        late->next = NULL;
        *(ledger->waiting ? &ledger->last_waiting->next : &ledger->waiting) = late;
        ledger->last_waiting = late;
    }
}

static void take(gprof_ledger *ledger, const gprof_wire_record *record, uint32_t tid)
{
    if (needs_order(record->kind) || !apply(ledger, record, tid)) {
        keep_waiting(ledger, copy_of(ledger, record, tid));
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

void gprof_ledger_read(gprof_ledger *ledger, const gprof_page_view *views, size_t count,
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
        }
    }
}

static int compare_numbers(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

/* Ranges that overlap are equal, so that one command finds the range that it lies in. */
static int compare_overtakers(const void *left, const void *right)
{
    const overtakers *one = left;
    const overtakers *other = right;
    return one->queue != other->queue ? compare_numbers(one->queue, other->queue)
                                      : (one->first > other->last) - (one->last < other->first);
}

static bool has_ended(const gprof_ledger *ledger, const gprof_wire_submit *submit)
{
    const entry *queue = find(ledger, BOOK_QUEUES, (key){{submit->queue}});
    const overtakers alone = {submit->queue, submit->sequence, submit->sequence};
    return (queue && ((const gprof_wire_retire *)queue->words)->sequence >= submit->sequence) ||
           (ledger->ended_count != 0 &&
            bsearch(&alone, ledger->ended, ledger->ended_count, sizeof alone, compare_overtakers));
}

/* A command that is to be timed stays until its `complete`. */
static void strike_ended_commands(gprof_ledger *ledger)
{
    if (ledger->ended_count != 0) {
        qsort(ledger->ended, ledger->ended_count, sizeof *ledger->ended, compare_overtakers);
    }
    GPROF_MAP_EACH (entry, command, &ledger->books[BOOK_COMMANDS]) {
        const gprof_wire_submit *submit = (const void *)command->words;
        if (submit->weight == 0 && has_ended(ledger, submit)) {
            strike(ledger, BOOK_COMMANDS, command);
        }
    }
    ledger->ended_count = 0;
    ledger->has_retired = false;
}

static int compare_times(const entry *one, const entry *other)
{
    return compare_numbers(one->head.ticks, other->head.ticks);
}

/* With `all`, later records are applied too, and wait on only if they find no match. */
static void settle(gprof_ledger *ledger, uint64_t until_ticks, bool all)
{
    entry *list = ledger->waiting;
    ledger->waiting = NULL;
    LL_SORT(list, compare_times);
    for (entry *next = NULL; list; list = next) {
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
    if (ledger->has_retired || ledger->ended_count != 0 || all) {
        strike_ended_commands(ledger);
    }
}

void gprof_ledger_settle(gprof_ledger *ledger, uint64_t until_ticks)
{
    settle(ledger, until_ticks, false);
}

static void give_list(const entry *list, uint16_t flags, gprof_carried_taker *take_one, void *user)
{
    for (; list; list = list->next) {
        gprof_carried head = list->head;
        head.flags = flags;
        take_one(user, &head, list->words, list->words + head.word_count);
    }
}

void gprof_ledger_give(gprof_ledger *ledger, gprof_carried_taker *take_one, void *user)
{
    settle(ledger, 0, true);
    gprof_open_ranges_give(&ledger->threads, take_one, user);
    for (book which = 0; which < BOOK_COUNT; which++) {
        GPROF_MAP_EACH (entry, open, &ledger->books[which]) {
            give_list(open, 0, take_one, user);
        }
    }
    give_list(ledger->waiting, GPROF_CARRIED_EARLY, take_one, user);
}
