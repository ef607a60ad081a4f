#include "subscribers/dump/faults/allocations.h"

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/lock.h"
#include "subscribers/dump/format/settings.h"
#include "switch/switch.h"

#define ALLOCATION_LIMIT 32768

typedef struct allocation {
    _Atomic uint64_t address; /* 0 while unused; the rest is written first */
    uint64_t key;
    uint64_t bytes;
    uint64_t step;
    gprof_entry name;
    gprof_entry op;
    bool is_pointer;
    struct allocation *next_unused;
    UT_hash_handle hh;
} allocation;

/* The array never moves, so it can be read without the lock that guards the index. */
static allocation all[ALLOCATION_LIMIT];
static _Atomic size_t used;
static allocation *by_address;
static allocation *unused;
static _Atomic int64_t unlisted;

static void put_back(allocation *entry)
{
    entry->address = 0;
    entry->next_unused = unused;
    unused = entry;
}

static bool remove_entry(uint64_t address)
{
    allocation *entry = NULL;
    HASH_FIND(hh, by_address, &address, sizeof address, entry);
    if (entry) {
        HASH_DEL(by_address, entry);
        put_back(entry);
    }
    return entry != NULL;
}

static bool add_entry(const gprof_thread *thread, const gprof_memory_event *memory)
{
    remove_entry(memory->address);
    allocation *entry = unused;
    if (entry) {
        unused = entry->next_unused;
    } else if (used < ALLOCATION_LIMIT) {
        entry = &all[used++];
    } else {
        return false;
    }
    entry->key = memory->address;
    entry->bytes = memory->bytes;
    entry->step = gprof_thread_step(thread);
    entry->name = memory->name;
    entry->op = thread->op < GPROF_LOCAL_NAME ? thread->op : 0;
    entry->is_pointer = memory->is_pointer;
    HASH_ADD(hh, by_address, key, sizeof entry->key, entry);
    if (!GPROF_HASH_HOLDS(entry)) {
        put_back(entry);
        return false;
    }
    entry->address = memory->address;
    return true;
}

void gprof_dump_allocations_add(gprof_thread *thread, const gprof_memory_event *memory)
{
    bool is_listed = false;
    if (gprof_dump_on(GPROF_DUMPS_OF_FAULTS)) {
        GPROF_KEEP_ERRNO;
        gprof_lock(GPROF_LOCK_DUMPS);
        is_listed = add_entry(thread, memory);
        gprof_unlock(GPROF_LOCK_DUMPS);
    }
    if (!is_listed) {
        unlisted++;
    }
}

void gprof_dump_allocations_remove(gprof_thread *thread, const gprof_memory_event *memory)
{
    (void)thread;
    bool was_listed = false;
    if (used > 0) {
        gprof_lock(GPROF_LOCK_DUMPS);
        was_listed = remove_entry(memory->address);
        gprof_unlock(GPROF_LOCK_DUMPS);
    }
    if (!was_listed && unlisted > 0) {
        unlisted--;
    }
}

void gprof_dump_allocations_reset(void)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    HASH_CLEAR(hh, by_address);
    unused = NULL;
    used = 0;
    unlisted = 0;
    gprof_unlock(GPROF_LOCK_DUMPS);
}

static void put_members(gprof_manifest_writer *out, const allocation *entry)
{
    gprof_manifest_text(out, "kind", gprof_tables_text(&gprof_registry, entry->name));
    gprof_manifest_hex(out, entry->is_pointer ? "address" : "handle", entry->key);
    gprof_manifest_count(out, "bytes", entry->bytes);
    if (entry->op) {
        gprof_manifest_text(out, "op", gprof_tables_text(&gprof_registry, entry->op));
    }
    if (entry->step != GPROF_NO_STEP) {
        gprof_manifest_count(out, "step", entry->step);
    }
}

static uint64_t distance_from(const allocation *entry, uint64_t address)
{
    if (address < entry->key) {
        return entry->key - address;
    }
    return address - entry->key < entry->bytes ? 0 : address - entry->key - entry->bytes + 1;
}

void gprof_manifest_allocations(gprof_manifest_writer *out, uint64_t address)
{
    const allocation *const end = all + used;
    const allocation *nearest = NULL;
    for (const allocation *entry = all; address != 0 && entry < end; entry++) {
        if (entry->address != 0 && entry->is_pointer &&
            (!nearest || distance_from(entry, address) < distance_from(nearest, address))) {
            nearest = entry;
        }
    }
    if (nearest) {
        gprof_manifest_open(out, "nearest_allocation", '{');
        put_members(out, nearest);
        gprof_manifest_signed(out, "fault_offset", (int64_t)(address - nearest->key));
        gprof_manifest_close(out, '}');
    }
    gprof_manifest_count(out, "allocations_omitted", (uint64_t)GPROF_MAX(unlisted, 0));
    gprof_manifest_open(out, "allocations", '[');
    for (const allocation *entry = all; entry < end; entry++) {
        if (entry->address != 0) {
            gprof_manifest_open(out, NULL, '{');
            put_members(out, entry);
            gprof_manifest_close(out, '}');
        }
    }
    gprof_manifest_close(out, ']');
}
