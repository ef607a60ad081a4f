/* Allocations from pools and regions, locked host memory, and virtual memory. */
#include "backends/hsa/memory.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/note.h"

#include <search.h>
#include <stdlib.h>

/* Each sort of memory has its own calls to end it, and its own keys. */
typedef enum memory_sort {
    SORT_ALLOCATION, /* by its address */
    SORT_LOCK,       /* by the host's address */
    SORT_PHYSICAL,   /* by its handle: counted, but at no address */
    SORT_MAPPING,    /* by its address: memory that is counted elsewhere */
    SORT_COUNT
} memory_sort;

typedef struct block {
    gprof_hsa_range range;
    const char *name; /* NULL if it raises no events */
    uint32_t references;
    bool is_findable;
} block;

static gprof_handle_map blocks[SORT_COUNT];
static void *by_address;

static int compare_ranges(const void *left, const void *right)
{
    const gprof_hsa_range *a = left;
    const gprof_hsa_range *b = right;
    if (a->address < b->address) {
        return b->address - a->address >= a->bytes ? -1 : 0;
    }
    return a->address - b->address >= b->bytes;
}

bool gprof_hsa_memory_find(uint64_t address, gprof_hsa_range *range)
{
    const gprof_hsa_range wanted = {.address = address, .bytes = 1};
    gprof_lock(GPROF_LOCK_HSA);
    gprof_hsa_range *const *found = tfind(&wanted, &by_address, compare_ranges);
    if (found) {
        *range = **found;
    }
    gprof_unlock(GPROF_LOCK_HSA);
    return found != NULL;
}

static void announce(const block *memory, memory_sort sort, bool is_new)
{
    gprof_thread *thread = memory->name ? gprof_hsa_thread() : NULL;
    if (!thread) {
        return;
    }
    const gprof_memory_event event = {
        .address = memory->range.address,
        .bytes = memory->range.bytes,
        .backend = gprof_intern_text("hsa"),
        .name = gprof_intern_text(memory->name),
        .device = memory->range.agent ? memory->range.agent->device : 0,
        .flags = memory->range.host ? GPROF_FLAG_HOST_MEMORY : 0,
        .is_pointer = sort != SORT_PHYSICAL,
    };
    if (is_new) {
        gprof_emit_alloc(thread, &event);
    } else {
        gprof_emit_free(thread, &event);
    }
}

/* The runtime counts references to a locked range and to a handle, and so do we. */
static void add(memory_sort sort, uint64_t key, const char *name, gprof_hsa_range range)
{
    GPROF_KEEP_ERRNO;
    block made = {.range = range, .name = name, .references = 1};
    block *memory = malloc(sizeof *memory);

    gprof_lock(GPROF_LOCK_HSA);
    block *known = gprof_handle_map_find(&blocks[sort], key);
    const bool added =
        !known && memory && gprof_handle_map_put(&blocks[sort], key, memory, 0, NULL);
    if (known) {
        known->references++;
    } else if (added) {
        *memory = made;
        block **placed =
            sort != SORT_PHYSICAL ? tsearch(memory, &by_address, compare_ranges) : NULL;
        memory->is_findable = placed && *placed == memory;
        if (placed && !memory->is_findable && (*placed)->range.address == range.address) {
            made.name = memory->name = NULL; /* a lock on what is an allocation already */
        }
    }
    gprof_unlock(GPROF_LOCK_HSA);

    if (added) {
        announce(&made, sort, true);
        return;
    }
    free(memory);
    if (!known) {
        gprof_note_gap("allocations_missed",
                       "Memory ran out, so some HSA allocations are missing.");
    }
}

static void drop(memory_sort sort, uint64_t key)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_HSA);
    block *memory = gprof_handle_map_find(&blocks[sort], key);
    const bool is_last = memory && --memory->references == 0;
    if (is_last) {
        gprof_handle_map_remove(&blocks[sort], key);
        if (memory->is_findable) {
            tdelete(memory, &by_address, compare_ranges);
        }
    }
    gprof_unlock(GPROF_LOCK_HSA);

    if (is_last) {
        announce(memory, sort, false);
        free(memory);
    }
}

static void add_allocation(const char *name, uint64_t pool, const void *pointer, size_t bytes)
{
    gprof_hsa_agent *agent = gprof_hsa_owner_of(pool);
    const uint8_t *host = agent && agent->is_cpu ? pointer : NULL;
    add(SORT_ALLOCATION, (uintptr_t)pointer, name,
        (gprof_hsa_range){(uintptr_t)pointer, bytes, host, agent});
}

static hsa_status_t region_allocate(hsa_region_t region, size_t bytes, void **pointer)
{
    const uint64_t start = gprof_hsa_stall_begin();
    const hsa_status_t status = gprof_hsa_next.hsa_memory_allocate(region, bytes, pointer);
    gprof_hsa_stall_end(start, gprof_row_hsa_memory_allocate, GPROF_STALL_ALLOCATION, 0, 0);
    if (status == HSA_STATUS_SUCCESS) {
        add_allocation("region", region.handle, *pointer, bytes);
    }
    return status;
}

static hsa_status_t pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                  void **pointer)
{
    const uint64_t start = gprof_hsa_stall_begin();
    const hsa_status_t status =
        gprof_hsa_next.hsa_amd_memory_pool_allocate(pool, bytes, flags, pointer);
    gprof_hsa_stall_end(start, gprof_row_hsa_amd_memory_pool_allocate, GPROF_STALL_ALLOCATION, 0,
                        0);
    if (status == HSA_STATUS_SUCCESS) {
        add_allocation("pool", pool.handle, *pointer, bytes);
    }
    return status;
}

static hsa_status_t add_lock(hsa_status_t status, const void *host, size_t bytes,
                             gprof_hsa_agent *agent, void *const *agent_pointer)
{
    if (status == HSA_STATUS_SUCCESS) {
        add(SORT_LOCK, (uintptr_t)host, "lock",
            (gprof_hsa_range){(uintptr_t)*agent_pointer, bytes, host, agent});
    }
    return status;
}

static hsa_status_t lock(void *host, size_t bytes, hsa_agent_t *agents, int count, void **pointer)
{
    return add_lock(gprof_hsa_next.hsa_amd_memory_lock(host, bytes, agents, count, pointer), host,
                    bytes, gprof_hsa_first_cpu(), pointer);
}

static hsa_status_t lock_to_pool(void *host, size_t bytes, hsa_agent_t *agents, int count,
                                 hsa_amd_memory_pool_t pool, uint32_t flags, void **pointer)
{
    return add_lock(gprof_hsa_next.hsa_amd_memory_lock_to_pool(host, bytes, agents, count, pool,
                                                               flags, pointer),
                    host, bytes, gprof_hsa_owner_of(pool.handle), pointer);
}

static hsa_status_t create_physical(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t type,
                                    uint64_t flags, uint64_t *handle)
{
    const hsa_status_t status =
        gprof_hsa_next.hsa_amd_vmem_handle_create(pool, bytes, type, flags, handle);
    if (status == HSA_STATUS_SUCCESS) {
        add(SORT_PHYSICAL, *handle, "vmem",
            (gprof_hsa_range){*handle, bytes, NULL, gprof_hsa_owner_of(pool.handle)});
    }
    return status;
}

static hsa_status_t retain_physical(uint64_t *handle, void *address)
{
    const hsa_status_t status = gprof_hsa_next.hsa_amd_vmem_retain_alloc_handle(handle, address);
    if (status == HSA_STATUS_SUCCESS) {
        add(SORT_PHYSICAL, *handle, NULL, (gprof_hsa_range){0});
    }
    return status;
}

static hsa_status_t release_physical(uint64_t handle)
{
    drop(SORT_PHYSICAL, handle);
    return gprof_hsa_next.hsa_amd_vmem_handle_release(handle);
}

static void add_mapping(const void *address, size_t bytes)
{
    add(SORT_MAPPING, (uintptr_t)address, NULL,
        (gprof_hsa_range){.address = (uintptr_t)address, .bytes = bytes});
}

static hsa_status_t map_virtual(void *address, size_t bytes, size_t offset, uint64_t handle,
                                uint64_t flags)
{
    const hsa_status_t status =
        gprof_hsa_next.hsa_amd_vmem_map(address, bytes, offset, handle, flags);
    if (status == HSA_STATUS_SUCCESS) {
        add_mapping(address, bytes);
    }
    return status;
}

/* One call may unmap several neighbours. */
static hsa_status_t unmap_virtual(void *address, size_t bytes)
{
    gprof_hsa_range range;
    for (uint64_t at = (uintptr_t)address;
         at - (uintptr_t)address < bytes && gprof_hsa_memory_find(at, &range); at += range.bytes) {
        drop(SORT_MAPPING, at);
    }
    return gprof_hsa_next.hsa_amd_vmem_unmap(address, bytes);
}

static hsa_status_t attach_shared(const hsa_amd_ipc_memory_t *shared, size_t bytes, uint32_t count,
                                  const hsa_agent_t *agents, void **pointer)
{
    const hsa_status_t status =
        gprof_hsa_next.hsa_amd_ipc_memory_attach(shared, bytes, count, agents, pointer);
    if (status == HSA_STATUS_SUCCESS) {
        add_mapping(*pointer, bytes);
    }
    return status;
}

#define ENDS(function, sort)                         \
    static hsa_status_t on_##function(void *pointer) \
    {                                                \
        drop(sort, (uintptr_t)pointer);              \
        return gprof_hsa_next.function(pointer);     \
    }
ENDS(hsa_memory_free, SORT_ALLOCATION)
ENDS(hsa_amd_memory_pool_free, SORT_ALLOCATION)
ENDS(hsa_amd_memory_unlock, SORT_LOCK)
ENDS(hsa_amd_ipc_memory_detach, SORT_MAPPING)

void gprof_hsa_memory_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_memory_allocate = region_allocate;
    hooks->hsa_memory_free = on_hsa_memory_free;
    hooks->hsa_amd_memory_pool_allocate = pool_allocate;
    hooks->hsa_amd_memory_pool_free = on_hsa_amd_memory_pool_free;
    hooks->hsa_amd_memory_lock = lock;
    hooks->hsa_amd_memory_lock_to_pool = lock_to_pool;
    hooks->hsa_amd_memory_unlock = on_hsa_amd_memory_unlock;
    hooks->hsa_amd_vmem_handle_create = create_physical;
    hooks->hsa_amd_vmem_retain_alloc_handle = retain_physical;
    hooks->hsa_amd_vmem_handle_release = release_physical;
    hooks->hsa_amd_vmem_map = map_virtual;
    hooks->hsa_amd_vmem_unmap = unmap_virtual;
    hooks->hsa_amd_ipc_memory_attach = attach_shared;
    hooks->hsa_amd_ipc_memory_detach = on_hsa_amd_ipc_memory_detach;
}

void gprof_hsa_memory_finish(void)
{
}

static void keep(void *range)
{
    (void)range;
}

/* What the host never freed gets no `free`, and so counts as a leak. */
void gprof_hsa_memory_close(void)
{
    gprof_lock(GPROF_LOCK_HSA);
    tdestroy(by_address, keep);
    by_address = NULL;
    for (memory_sort sort = 0; sort < SORT_COUNT; sort++) {
        gprof_handle_map_sweep(&blocks[sort], gprof_hsa_free_record, NULL);
    }
    gprof_unlock(GPROF_LOCK_HSA);
}
