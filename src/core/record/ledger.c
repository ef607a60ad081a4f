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

/* Reading stops to settle after so many pages, which bounds the records that wait. */
#define PAGES_TO_SETTLE 16

/* In a full book, the oldest entry makes way. Allocations differ: the oldest are the likeliest to
 * last, and turning a new one away costs a host that floods the book the least. */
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
    struct entry *previous_in_pool;
    struct entry *next_in_pool;
    gprof_carried head;
    uint64_t words[]; /* then the data */
} entry;

/* A pool's allocations, so that a reset need not look at any others. */
typedef struct pool_list {
    gprof_map_link link;
    uint64_t pool;
    entry *allocations;
} pool_list;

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
    gprof_map pools;
    entry *waiting;
    entry *last_waiting;
    overtakers *ended;
    size_t ended_count;
    size_t ended_capacity;
    uint64_t last_slot;
    uint64_t busy_since_ns;
    bool has_retired;
    bool waits_out_of_order;
    bool is_partial;
    gprof_skim_scratch scratch;
    cursor cursors[GPROF_PAGE_LIMIT];
};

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
    gprof_map_clear(&ledger->pools, free);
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

static uint64_t pool_of(const entry *allocation)
{
    return ((const gprof_wire_alloc *)allocation->words)->pool;
}

static bool join_pool(gprof_ledger *ledger, entry *allocation)
{
    const uint64_t pool = pool_of(allocation);
    pool_list *list = GPROF_MAP_FIND(&ledger->pools, pool);
    if (!list && (list = calloc(1, sizeof *list))) {
        list->pool = pool;
        if (!GPROF_MAP_ADD(&ledger->pools, list, pool)) {
            free(list);
            list = NULL;
        }
    }
    if (list) {
        DL_APPEND2(list->allocations, allocation, previous_in_pool, next_in_pool);
    }
    return list != NULL;
}

static void leave_pool(gprof_ledger *ledger, entry *allocation)
{
    const uint64_t pool = pool_of(allocation);
    pool_list *list = GPROF_MAP_FIND(&ledger->pools, pool);
    if (!list) {
        return;
    }
    DL_DELETE2(list->allocations, allocation, previous_in_pool, next_in_pool);
    if (!list->allocations) {
        gprof_map_remove(&ledger->pools, list);
        free(list);
    }
}

static bool strike(gprof_ledger *ledger, book which, entry *found)
{
    if (!found) {
        return false;
    }
    if (which == BOOK_ALLOCATIONS) {
        leave_pool(ledger, found);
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
    const bool is_full = gprof_map_count(map) >= limits[which];
    if (is_full && which == BOOK_ALLOCATIONS) {
        ledger->is_partial = true;
        return true;
    }
    if (!close_entry(ledger, which, place) && is_full) {
        ledger->is_partial |= which == BOOK_RESERVATIONS;
        strike(ledger, which, gprof_map_oldest(map));
    }
    entry *opened = copy_of(ledger, record, tid);
    if (!opened) {
        return true;
    }
    opened->key = place;
    const bool added = gprof_map_add(map, &opened->link, &opened->key, key_size(which));
    if (!added || (which == BOOK_ALLOCATIONS && !join_pool(ledger, opened))) {
        if (added) {
            gprof_map_remove(map, opened);
        }
        ledger->is_partial = true;
        free(opened);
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
    const pool_list *list = GPROF_MAP_FIND(&ledger->pools, pool);
    for (entry *allocation = list ? list->allocations : NULL, *next = NULL; allocation;
         allocation = next) {
        next = allocation->next_in_pool;
        if (!address || ((const gprof_wire_alloc *)allocation->words)->address == *address) {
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
        ledger->waits_out_of_order |=
            ledger->waiting && late->head.ticks < ledger->last_waiting->head.ticks;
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
    if (ledger->waits_out_of_order) {
        LL_SORT(list, compare_times);
        ledger->waits_out_of_order = false;
    }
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
