/* The table is a treap: a search tree by address, in which no node has a higher priority than its
 * parent. Priorities are random, and that keeps it shallow. Nodes are reused but never freed, so a
 * reader that meets a change reads stale data at worst, and the version tells it so. */
#include "core/device/allocations.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/lock.h"

#include <stdlib.h>
#include <string.h>

/* A change calls nothing that can block. It outlasts this only if its thread has been stopped, or
 * is in the signal handler that is now asking. */
#define PATIENCE_NS GPROF_SECOND
#define TRIES_WITHOUT_NAP 100
#define NAP_NS (20 * GPROF_US)

enum {
    ADDRESS,
    BYTES
};

typedef struct gprof_allocation_node node;
typedef node *_Atomic branch;

struct gprof_allocation_node {
    branch below;
    branch above;
    uint64_t priority;
    _Atomic uint64_t words[]; /* the record */
};

static void read_record(const gprof_allocations *table, node *from, void *record)
{
    for (size_t i = 0; record && i < table->record_size / sizeof(uint64_t); i++) {
        const uint64_t word = from->words[i];
        memcpy((char *)record + i * sizeof word, &word, sizeof word);
    }
}

static void write_record(const gprof_allocations *table, node *to, const void *record)
{
    for (size_t i = 0; i < table->record_size / sizeof(uint64_t); i++) {
        uint64_t word;
        memcpy(&word, (const char *)record + i * sizeof word, sizeof word);
        atomic_store_explicit(&to->words[i], word, memory_order_release);
    }
}

/* The answer counts only if the table still has this version afterwards. */
static node *search(gprof_allocations *table, uint64_t version, uint64_t address, uint64_t bytes)
{
    node *lowest = NULL;
    for (node *at = table->root; at && table->version == version;) {
        const uint64_t start = at->words[ADDRESS];
        if (start > address) {
            lowest = start - address < bytes ? at : NULL;
            at = at->below;
        } else if (address - start < at->words[BYTES]) {
            return at;
        } else {
            at = at->above;
        }
    }
    return lowest;
}

bool gprof_allocations_find(gprof_allocations *table, uint64_t address, uint64_t bytes,
                            void *record)
{
    uint64_t deadline_ns = 0;
    for (unsigned tries = 0;; tries++) {
        const uint64_t version = table->version & ~UINT64_C(1);
        node *found = search(table, version, address, bytes);
        if (found) {
            read_record(table, found, record);
        }
        if (GPROF_LIKELY(table->version == version)) {
            return found != NULL;
        }
        if (tries == TRIES_WITHOUT_NAP) {
            deadline_ns = gprof_now_ns() + PATIENCE_NS;
        } else if (tries > TRIES_WITHOUT_NAP) {
            if (gprof_now_ns() > deadline_ns) {
                return false;
            }
            gprof_nap(NAP_NS);
        }
    }
}

static branch *towards(node *from, uint64_t address)
{
    return address < from->words[ADDRESS] ? &from->below : &from->above;
}

/* The new node goes as deep as its priority asks, and what was there is split between its sides. */
static void insert(gprof_allocations *table, node *fresh)
{
    const uint64_t address = fresh->words[ADDRESS];
    branch *place = &table->root;
    for (node *at; (at = *place) && at->priority > fresh->priority;) {
        place = towards(at, address);
    }
    branch *sides[] = {&fresh->below, &fresh->above};
    for (node *at = *place; at; at = *towards(at, address)) {
        const bool is_above = at->words[ADDRESS] > address;
        *sides[is_above] = at;
        sides[is_above] = towards(at, address);
    }
    *sides[0] = *sides[1] = NULL;
    *place = fresh;
}

/* The node's two sides are merged into its place. */
static void remove_at(gprof_allocations *table, branch *place)
{
    node *gone = *place;
    node *low = gone->below;
    node *high = gone->above;
    while (low && high) {
        if (low->priority > high->priority) {
            *place = low;
            place = &low->above;
            low = *place;
        } else {
            *place = high;
            place = &high->below;
            high = *place;
        }
    }
    *place = low ? low : high;
    gone->below = table->unused;
    table->unused = gone;
}

static node *new_node(gprof_allocations *table)
{
    GPROF_KEEP_ERRNO;
    node *fresh = table->unused;
    if (fresh) {
        table->unused = fresh->below;
    } else if (!(fresh = calloc(1, sizeof *fresh + table->record_size))) {
        return NULL;
    }
    fresh->priority = table->random = table->random * UINT64_C(6364136223846793005) + 1;
    return fresh;
}

bool gprof_allocations_put(gprof_allocations *table, const void *record)
{
    uint64_t range[2];
    memcpy(range, record, sizeof range);
    gprof_lock(GPROF_LOCK_HANDLES);
    node *old = search(table, table->version, range[ADDRESS], range[BYTES]);
    node *fresh = old || range[BYTES] == 0 ? NULL : new_node(table);
    const bool replaces =
        old && old->words[ADDRESS] == range[ADDRESS] && old->words[BYTES] == range[BYTES];
    if (fresh || replaces) {
        table->version++;
        write_record(table, fresh ? fresh : old, record);
        if (fresh) {
            insert(table, fresh);
        }
        table->version++;
    }
    gprof_unlock(GPROF_LOCK_HANDLES);
    return fresh || replaces;
}

bool gprof_allocations_take(gprof_allocations *table, uint64_t address, void *record)
{
    gprof_lock(GPROF_LOCK_HANDLES);
    branch *place = &table->root;
    node *found;
    while ((found = *place) && found->words[ADDRESS] != address) {
        place = towards(found, address);
    }
    if (found) {
        read_record(table, found, record);
        table->version++;
        remove_at(table, place);
        table->version++;
    }
    gprof_unlock(GPROF_LOCK_HANDLES);
    return found != NULL;
}

void gprof_allocations_clear(gprof_allocations *table)
{
    for (node *root; (root = table->root);) {
        gprof_allocations_take(table, root->words[ADDRESS], NULL);
    }
}
