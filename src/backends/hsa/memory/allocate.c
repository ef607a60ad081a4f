/* Allocations from pools and regions, locked host memory, and virtual memory. */
#include "backends/hsa/memory/blocks.h"

/* The owner of memory that came some other way, as a module's variables do; NULL if unknown. */
static gprof_hsa_agent *ask_owner(uint64_t address)
{
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    const hsa_status_t status =
        GPROF_HSA_DRIVER(hsa_amd_pointer_info)((void *)(uintptr_t)address, &info, NULL, NULL, NULL);
    const bool is_owned = status == HSA_STATUS_SUCCESS &&
                          info.type != HSA_EXT_POINTER_TYPE_UNKNOWN &&
                          info.type != HSA_EXT_POINTER_TYPE_LOCKED;
    return is_owned ? gprof_hsa_agent_of(info.agentOwner) : NULL;
}

bool gprof_hsa_memory_is_on_device(uint64_t address)
{
    gprof_hsa_range range;
    const bool is_known = gprof_hsa_memory_find(address, &range);
    const gprof_hsa_agent *owner = is_known ? range.agent : ask_owner(address);
    /* What another process has shared is device memory, whoever owns it. */
    return owner ? !owner->is_cpu : is_known;
}

static void add(gprof_hsa_sort sort, uint64_t key, const char *name, gprof_hsa_range range)
{
    gprof_hsa_block_add((gprof_hsa_block){
        .range = range, .sort = sort, .key = key, .name = name, .client = gprof_hsa_caller()});
}

static void add_allocation(const char *name, uint64_t pool, const void *pointer, size_t bytes)
{
    gprof_hsa_agent *agent = gprof_hsa_owner_of(pool);
    const uint8_t *host = agent && agent->is_cpu ? pointer : NULL;
    add(GPROF_HSA_ALLOCATION, (uintptr_t)pointer, name,
        (gprof_hsa_range){(uintptr_t)pointer, bytes, host, agent, .by_cpu = GPROF_HSA_UNTRIED});
}

static uint64_t begin_allocation(void)
{
    gprof_hsa_managed_sweep();
    return gprof_hsa_own_stall_begin();
}

static hsa_status_t region_allocate(hsa_region_t region, size_t bytes, void **pointer)
{
    const uint64_t start = begin_allocation();
    const hsa_status_t status = GPROF_HSA_NEXT(hsa_memory_allocate)(region, bytes, pointer);
    gprof_hsa_stall_end(start, gprof_row_hsa_memory_allocate, GPROF_STALL_ALLOCATION, 0, 0);
    if (status == HSA_STATUS_SUCCESS) {
        add_allocation("region", region.handle, *pointer, bytes);
    }
    return status;
}

static hsa_status_t pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                  void **pointer)
{
    const uint64_t start = begin_allocation();
    const hsa_status_t status =
        GPROF_HSA_NEXT(hsa_amd_memory_pool_allocate)(pool, bytes, flags, pointer);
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
        gprof_hsa_managed_sweep();
        add(GPROF_HSA_LOCKED, (uintptr_t)host, "lock",
            (gprof_hsa_range){(uintptr_t)*agent_pointer, bytes, host, .agent = agent});
    }
    return status;
}

static hsa_status_t lock(void *host, size_t bytes, hsa_agent_t *agents, int count, void **pointer)
{
    return add_lock(GPROF_HSA_NEXT(hsa_amd_memory_lock)(host, bytes, agents, count, pointer), host,
                    bytes, gprof_hsa_first_cpu(), pointer);
}

static hsa_status_t lock_to_pool(void *host, size_t bytes, hsa_agent_t *agents, int count,
                                 hsa_amd_memory_pool_t pool, uint32_t flags, void **pointer)
{
    return add_lock(GPROF_HSA_NEXT(hsa_amd_memory_lock_to_pool)(host, bytes, agents, count, pool,
                                                                flags, pointer),
                    host, bytes, gprof_hsa_owner_of(pool.handle), pointer);
}

static hsa_status_t create_physical(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t type,
                                    uint64_t flags, uint64_t *handle)
{
    const uint64_t start = begin_allocation();
    const hsa_status_t status =
        GPROF_HSA_NEXT(hsa_amd_vmem_handle_create)(pool, bytes, type, flags, handle);
    gprof_hsa_stall_end(start, gprof_row_hsa_amd_vmem_handle_create, GPROF_STALL_ALLOCATION, 0, 0);
    if (status == HSA_STATUS_SUCCESS) {
        add(GPROF_HSA_PHYSICAL, *handle, "vmem",
            (gprof_hsa_range){*handle, bytes, .agent = gprof_hsa_owner_of(pool.handle)});
    }
    return status;
}

static hsa_status_t retain_physical(uint64_t *handle, void *address)
{
    const hsa_status_t status = GPROF_HSA_NEXT(hsa_amd_vmem_retain_alloc_handle)(handle, address);
    if (status == HSA_STATUS_SUCCESS) {
        gprof_hsa_block_retain(GPROF_HSA_PHYSICAL, *handle, &(gprof_hsa_range){0});
    }
    return status;
}

static hsa_status_t release_physical(uint64_t handle)
{
    gprof_hsa_block_drop(GPROF_HSA_PHYSICAL, handle);
    return GPROF_HSA_NEXT(hsa_amd_vmem_handle_release)(handle);
}

/* A handle that the host has released lives on until its last mapping goes. */
static void add_mapping(const void *address, size_t bytes, uint64_t handle)
{
    gprof_hsa_range physical = {0};
    const bool is_ours = gprof_hsa_block_retain(GPROF_HSA_PHYSICAL, handle, &physical);
    gprof_hsa_block_add((gprof_hsa_block){
        .range = {(uintptr_t)address, bytes, .agent = physical.agent},
        .sort = GPROF_HSA_MAPPING,
        .key = (uintptr_t)address,
        .physical = is_ours ? handle : 0,
    });
}

static hsa_status_t map_virtual(void *address, size_t bytes, size_t offset, uint64_t handle,
                                uint64_t flags)
{
    const hsa_status_t status =
        GPROF_HSA_NEXT(hsa_amd_vmem_map)(address, bytes, offset, handle, flags);
    if (status == HSA_STATUS_SUCCESS) {
        add_mapping(address, bytes, handle);
    }
    return status;
}

/* One call may unmap several neighbours. */
static hsa_status_t unmap_virtual(void *address, size_t bytes)
{
    gprof_hsa_range range;
    for (uint64_t at = (uintptr_t)address;
         at - (uintptr_t)address < bytes && gprof_hsa_memory_find(at, &range); at += range.bytes) {
        gprof_hsa_block_drop(GPROF_HSA_MAPPING, at);
    }
    return GPROF_HSA_NEXT(hsa_amd_vmem_unmap)(address, bytes);
}

static hsa_status_t attach_shared(const hsa_amd_ipc_memory_t *shared, size_t bytes, uint32_t count,
                                  const hsa_agent_t *agents, void **pointer)
{
    const hsa_status_t status =
        GPROF_HSA_NEXT(hsa_amd_ipc_memory_attach)(shared, bytes, count, agents, pointer);
    if (status == HSA_STATUS_SUCCESS) {
        add_mapping(*pointer, bytes, 0);
    }
    return status;
}

#define ENDS(function, sort)                            \
    static hsa_status_t on_##function(void *pointer)    \
    {                                                   \
        gprof_hsa_block_drop(sort, (uintptr_t)pointer); \
        return GPROF_HSA_NEXT(function)(pointer);       \
    }
ENDS(hsa_memory_free, GPROF_HSA_ALLOCATION)
ENDS(hsa_amd_memory_pool_free, GPROF_HSA_ALLOCATION)
ENDS(hsa_amd_memory_unlock, GPROF_HSA_LOCKED)
ENDS(hsa_amd_ipc_memory_detach, GPROF_HSA_MAPPING)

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
    gprof_hsa_managed_hooks(hooks);
    gprof_hsa_kept_hooks(hooks);
}
