#include "backends/hsa/memory/blocks.h"

#include "core/base/error.h"
#include "core/device/allocations.h"
#include "core/record/note.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

/* Under gprof_hsa_lock. */
static struct {
    gprof_handle_map by_key;
    gprof_hsa_block *ring;
} sorts[GPROF_HSA_SORT_COUNT];

/* The ranges of the blocks that are findable. It changes only under that lock too. */
static gprof_allocations by_address = {.record_size = sizeof(gprof_hsa_range)};

bool gprof_hsa_memory_find(uint64_t address, gprof_hsa_range *range)
{
    return gprof_allocations_find(&by_address, address, 1, range);
}

/* Where the CPU would fault, a write to a pipe only fails. process_vm_readv() would not do, since
 * it refuses all device memory. */
static bool try_reading(uint64_t address)
{
    GPROF_KEEP_ERRNO;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    const bool is_readable = write(ends[1], (const void *)(uintptr_t)address, 1) == 1;
    close(ends[0]);
    close(ends[1]);

    return is_readable;
}

static bool learn_access(uint64_t address)
{
    const bool is_readable = try_reading(address);
    gprof_hsa_range range;
    gprof_lock(gprof_hsa_lock);
    if (gprof_hsa_memory_find(address, &range) && range.by_cpu == GPROF_HSA_UNTRIED) {
        range.by_cpu = is_readable ? GPROF_HSA_READABLE : GPROF_HSA_UNREADABLE;
        gprof_allocations_put(&by_address, &range);
    }
    gprof_unlock(gprof_hsa_lock);
    return is_readable;
}

size_t gprof_hsa_memory_peek(uint64_t address, size_t bytes, void *to)
{
    gprof_hsa_range range;
    if (!gprof_hsa_memory_find(address, &range)) {
        return 0;
    }
    const bool is_readable = (range.host && !range.is_managed) ||
                             range.by_cpu == GPROF_HSA_READABLE ||
                             (range.by_cpu == GPROF_HSA_UNTRIED && learn_access(address)) ||
                             (range.by_cpu == GPROF_HSA_CHANGEABLE && try_reading(address));
    const uint64_t offset = address - range.address;
    const size_t size = is_readable ? GPROF_MIN(bytes, range.bytes - offset) : 0;
    memcpy(to, range.host ? range.host + offset : (const void *)(uintptr_t)address, size);
    return size;
}

static void announce(const gprof_hsa_block *block,
                     void (*emit)(gprof_thread *, const gprof_memory_event *))
{
    gprof_thread *thread = block->is_announced ? gprof_unmuted_thread() : NULL;
    if (!thread) {
        return;
    }
    const gprof_memory_event event = {
        .address = block->range.address,
        .bytes = block->range.bytes,
        .backend = GPROF_LITERAL_ENTRY("hsa"),
        .name = gprof_intern_text(block->name),
        .device = block->range.agent ? block->range.agent->device : 0,
        .flags = block->range.host ? GPROF_FLAG_HOST_MEMORY : 0,
        .is_pointer = block->sort != GPROF_HSA_PHYSICAL,
    };
    emit(thread, &event);
}

void gprof_hsa_block_announce_kept(const gprof_hsa_block *block)
{
    announce(block, gprof_emit_kept);
}

bool gprof_hsa_block_retain(gprof_hsa_sort sort, uint64_t key, gprof_hsa_range *range)
{
    gprof_lock(gprof_hsa_lock);
    gprof_hsa_block *block = gprof_handle_map_find(&sorts[sort].by_key, key);
    if (block) {
        block->references++;
        *range = block->range;
    }
    gprof_unlock(gprof_hsa_lock);
    return block != NULL;
}

static bool insert(gprof_hsa_block *block)
{
    if (!gprof_handle_map_put(&sorts[block->sort].by_key, block->key, block, 0, NULL)) {
        return false;
    }
    CDL_PREPEND(sorts[block->sort].ring, block);
    gprof_hsa_range other;
    const bool has_address = block->sort != GPROF_HSA_PHYSICAL;
    if (has_address &&
        gprof_allocations_find(&by_address, block->range.address, block->range.bytes, &other)) {
        /* A lock on what is an allocation already must not be counted a second time. */
        block->name = other.address == block->range.address ? NULL : block->name;
    } else {
        block->is_findable = has_address && gprof_allocations_put(&by_address, &block->range);
    }
    block->references = 1;
    block->is_announced = block->name && gprof_hsa_reports(block->client);
    return true;
}

/* Managed memory that lies where something new now does has gone. */
static void drop_managed_under(const gprof_hsa_range *range)
{
    gprof_hsa_range old;
    while (gprof_allocations_find(&by_address, range->address, range->bytes, &old) &&
           old.is_managed) {
        gprof_hsa_block_drop(GPROF_HSA_MANAGED, old.address);
    }
}

void gprof_hsa_block_add(gprof_hsa_block block)
{
    GPROF_KEEP_ERRNO;
    if (block.sort != GPROF_HSA_PHYSICAL && block.sort != GPROF_HSA_LOCKED) {
        drop_managed_under(&block.range);
    }
    if (block.client == GPROF_HSA_CLIENT_HIP && gprof_needs() & GPROF_NEED_ALLOCATIONS) {
        block.route = gprof_hsa_hip_route();
        gprof_hsa_ask_hip_at_exit();
    }
    gprof_hsa_block *made = malloc(sizeof *made);

    gprof_lock(gprof_hsa_lock);
    gprof_hsa_block *known = gprof_handle_map_find(&sorts[block.sort].by_key, block.key);
    bool is_added = false;
    if (known) {
        known->references++;
    } else if (made) {
        *made = block;
        is_added = insert(made);
        block = *made;
    }
    gprof_unlock(gprof_hsa_lock);

    if (is_added) {
        announce(&block, gprof_raise_alloc);
        return;
    }
    free(made);
    if (!known) {
        gprof_note_gap("allocations_missed",
                       "Memory ran out, so some HSA allocations are missing.");
    }
}

/* Returns the handle that the block kept alive, or 0. */
static uint64_t release(gprof_hsa_sort sort, uint64_t key)
{
    gprof_lock(gprof_hsa_lock);
    gprof_hsa_block *block = gprof_handle_map_find(&sorts[sort].by_key, key);
    const bool is_last = block && --block->references == 0;
    if (is_last) {
        gprof_handle_map_remove(&sorts[sort].by_key, key);
        CDL_DELETE(sorts[sort].ring, block);
        if (block->is_findable) {
            gprof_allocations_take(&by_address, block->range.address, NULL);
        }
    }
    gprof_unlock(gprof_hsa_lock);
    if (!is_last) {
        return 0;
    }
    const uint64_t physical = block->physical;
    announce(block, gprof_raise_free);
    free(block);
    return physical;
}

void gprof_hsa_block_drop(gprof_hsa_sort sort, uint64_t key)
{
    GPROF_KEEP_ERRNO;
    const uint64_t physical = release(sort, key);
    if (physical != 0) {
        release(GPROF_HSA_PHYSICAL, physical);
    }
}

size_t gprof_hsa_blocks_list(gprof_hsa_sort sort, gprof_hsa_block *copies, size_t limit)
{
    gprof_lock(gprof_hsa_lock);
    const size_t count = sorts[sort].by_key.count;
    for (size_t i = 0; i < GPROF_MIN(count, limit); i++) {
        copies[i] = *sorts[sort].ring;
        sorts[sort].ring = sorts[sort].ring->next;
    }
    gprof_unlock(gprof_hsa_lock);
    return count;
}

/* Marks one block that was held back as announced, and copies it. */
static bool take_held_back(gprof_hsa_sort sort, gprof_hsa_block *copy)
{
    gprof_hsa_block *block = NULL;
    bool found = false;
    gprof_lock(gprof_hsa_lock);
    CDL_FOREACH(sorts[sort].ring, block)
    {
        if (block->name && !block->is_announced) {
            found = block->is_announced = true;
            *copy = *block;
            break;
        }
    }
    gprof_unlock(gprof_hsa_lock);
    return found;
}

void gprof_hsa_memory_announce_held_back(void)
{
    gprof_hsa_block block;
    for (gprof_hsa_sort sort = 0; sort < GPROF_HSA_SORT_COUNT; sort++) {
        while (take_held_back(sort, &block)) {
            announce(&block, gprof_raise_alloc);
        }
    }
}

/* What the host never freed gets no `free`, and so counts as a leak. */
void gprof_hsa_blocks_close(void)
{
    gprof_lock(gprof_hsa_lock);
    gprof_allocations_clear(&by_address);
    for (gprof_hsa_sort sort = 0; sort < GPROF_HSA_SORT_COUNT; sort++) {
        gprof_handle_map_sweep(&sorts[sort].by_key, gprof_hsa_free_record, NULL);
        sorts[sort].ring = NULL;
    }
    gprof_unlock(gprof_hsa_lock);
}
