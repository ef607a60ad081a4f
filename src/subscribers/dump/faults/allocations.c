#include "subscribers/dump/faults/allocations.h"

#include "core/device/allocations.h"
#include "subscribers/dump/format/settings.h"
#include "switch/switch.h"

#define LISTED_LIMIT 32768

typedef struct allocation {
    uint64_t key;
    uint64_t one; /* its size in the table, because a handle is no range of addresses */
    uint64_t address;
    uint64_t bytes;
    uint64_t step;
    gprof_entry name;
    gprof_entry op;
    bool is_pointer;
} allocation;

static gprof_allocations live = {.record_size = sizeof(allocation)};
static _Atomic bool was_used;
static _Atomic int64_t unlisted;

/* No device has addresses so high that its space would be lost in them. */
static uint64_t key_of(const gprof_memory_event *memory)
{
    return memory->address ^ (uint64_t)memory->space << 56;
}

static bool keep(const gprof_thread *thread, const gprof_memory_event *memory)
{
    const allocation entry = {
        .key = key_of(memory),
        .one = 1,
        .address = memory->address,
        .bytes = memory->bytes,
        .step = gprof_thread_step(thread),
        .name = memory->name,
        .op = thread->op < GPROF_LOCAL_NAME ? thread->op : 0,
        .is_pointer = memory->is_pointer,
    };
    was_used = true;
    return gprof_allocations_put(&live, &entry);
}

void gprof_dump_allocations_add(gprof_thread *thread, const gprof_memory_event *memory)
{
    if (!gprof_dump_on(GPROF_DUMPS_OF_FAULTS) || !keep(thread, memory)) {
        unlisted++;
    }
}

void gprof_dump_allocations_remove(gprof_thread *thread, const gprof_memory_event *memory)
{
    (void)thread;
    if (!(was_used && gprof_allocations_take(&live, key_of(memory), NULL)) && unlisted > 0) {
        unlisted--;
    }
}

void gprof_dump_allocations_reset(void)
{
    gprof_allocations_clear(&live);
    unlisted = 0;
}

/* Steps to the allocation with the next higher address. Begin with a zeroed one. */
static bool advance(allocation *entry)
{
    const uint64_t from = entry->key + 1;
    return from != 0 && gprof_allocations_find(&live, from, 0 - from, entry);
}

static void put_members(gprof_json_writer *out, const allocation *entry)
{
    gprof_json_put_text(out, "kind", gprof_tables_text(&gprof_registry, entry->name));
    gprof_json_put_hex(out, entry->is_pointer ? "address" : "handle", entry->address);
    gprof_json_put_count(out, "bytes", entry->bytes);
    if (entry->op) {
        gprof_json_put_text(out, "op", gprof_tables_text(&gprof_registry, entry->op));
    }
    if (entry->step != GPROF_NO_STEP) {
        gprof_json_put_count(out, "step", entry->step);
    }
}

static uint64_t distance_from(const allocation *entry, uint64_t address)
{
    if (address < entry->address) {
        return entry->address - address;
    }
    return address - entry->address < entry->bytes ? 0
                                                   : address - entry->address - entry->bytes + 1;
}

void gprof_manifest_allocations(gprof_json_writer *out, uint64_t address)
{
    allocation nearest = {0};
    uint64_t count = 0;
    gprof_json_open(out, "allocations", '[');
    for (allocation entry = {0}; advance(&entry);) {
        if (++count <= LISTED_LIMIT) {
            gprof_json_open(out, NULL, '{');
            put_members(out, &entry);
            gprof_json_close(out, '}');
        }
        if (entry.is_pointer && (!nearest.is_pointer || distance_from(&entry, address) <
                                                            distance_from(&nearest, address))) {
            nearest = entry;
        }
    }
    gprof_json_close(out, ']');
    gprof_json_put_count(out, "allocations_omitted",
                         (uint64_t)GPROF_MAX(unlisted, 0) + count - GPROF_MIN(count, LISTED_LIMIT));
    if (address != 0 && nearest.is_pointer) {
        gprof_json_open(out, "nearest_allocation", '{');
        put_members(out, &nearest);
        gprof_json_put_signed(out, "fault_offset", (int64_t)(address - nearest.address));
        gprof_json_close(out, '}');
    }
}
