/* Which of the allocations that are left at the end a runtime keeps for itself.
 *
 * To ROCr, HIP's pools look just like what the host asked HIP for, so we ask HIP which addresses it
 * has handed out. That happens once, while HIP is still whole, and on a thread of its own: the
 * host's threads keep their last error, and cannot be held up. */
#include "backends/hsa/memory/blocks.h"
#include "core/base/error.h"
#include "core/device/errand.h"
#include "core/record/note.h"

#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_NS (2 * GPROF_SECOND)
#define NO_ANSWER "HIP did not say which of its allocations are its own"

/* Values of hipMemPoolAttr. */
#define POOL_RESERVED_BYTES 5
#define POOL_USED_BYTES 7

typedef struct inquiry {
    int (*get_size)(void *pointer, size_t *bytes);
    int (*count_devices)(int *count);
    int (*get_pool)(void **pool, int device);
    int (*ask_pool)(void *pool, int attribute, void *value);
    size_t count;
    gprof_hsa_block blocks[];
} inquiry;

static _Atomic pid_t asker; /* the process in which HIP can be asked; a fork's child has no HIP */
static _Atomic bool hip_has_left;
static _Atomic uintptr_t asking_thread;

/* HIP would make itself a record for an address that ROCr knows and it does not, and free that
 * wrongly at exit. So while we ask, ROCr knows none. */
static hsa_status_t describe_pointer(const void *pointer, hsa_amd_pointer_info_t *info,
                                     void *(*allocate)(size_t), uint32_t *count,
                                     hsa_agent_t **agents)
{
    if (asking_thread == gprof_thread_pointer()) {
        info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
        return HSA_STATUS_SUCCESS;
    }
    return GPROF_HSA_NEXT(hsa_amd_pointer_info)(pointer, info, allocate, count, agents);
}

/* HIP may not be the first to start ROCr. */
static hsa_status_t start_again(void)
{
    gprof_hsa_note_start();
    return GPROF_HSA_NEXT(hsa_init)();
}

void gprof_hsa_kept_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_init = start_again;
    hooks->hsa_amd_pointer_info = describe_pointer;
}

/* The buffer through which kernels print begins with two pointers into itself, and a signal. */
static bool is_hostcall_buffer(const gprof_hsa_range *range)
{
    uint64_t words[3];
    return range->host && !range->is_managed &&
           gprof_hsa_memory_peek(range->address, sizeof words, words) == sizeof words &&
           words[0] - range->address < range->bytes && words[1] - range->address < range->bytes &&
           gprof_handle_map_id(&gprof_hsa_signals, words[2]) != 0;
}

/* For an address that it has not handed out, HIP fails or gives the size of all memory. */
static bool was_handed_out(const inquiry *hip, const gprof_hsa_block *block)
{
    size_t bytes = 0;
    return !block->route.is_start_up && hip->get_size((void *)(uintptr_t)block->key, &bytes) == 0 &&
           bytes <= block->range.bytes && !is_hostcall_buffer(&block->range);
}

static bool are_alike(const gprof_hsa_block *a, const gprof_hsa_block *b)
{
    return a->route.id == b->route.id && a->range.agent == b->range.agent;
}

static int compare_routes(const void *left, const void *right)
{
    const gprof_hsa_block *a = left;
    const gprof_hsa_block *b = right;
    if (a->route.id != b->route.id) {
        return a->route.id < b->route.id ? -1 : 1;
    }
    return (a->range.agent > b->range.agent) - (a->range.agent < b->range.agent);
}

/* hipMallocAsync() keeps what is freed in a pool, whose blocks HIP still knows as handed out. They
 * all came by one route, and add up to the pool's size. */
static void keep_pool(inquiry *hip, uint64_t pool_bytes)
{
    for (size_t first = 0, end = 0; first < hip->count; first = end) {
        uint64_t bytes = 0;
        for (; end < hip->count && are_alike(&hip->blocks[first], &hip->blocks[end]); end++) {
            bytes += hip->blocks[end].is_hosts ? hip->blocks[end].range.bytes : 0;
        }
        if (bytes == pool_bytes) {
            while (first < end) {
                hip->blocks[first++].is_hosts = false;
            }
            return;
        }
    }
}

static void keep_unused_pools(inquiry *hip)
{
    int devices = 0;
    if (!hip->count_devices || !hip->get_pool || !hip->ask_pool ||
        hip->count_devices(&devices) != 0) {
        return;
    }
    qsort(hip->blocks, hip->count, sizeof *hip->blocks, compare_routes);
    for (int device = 0; device < devices; device++) {
        void *pool = NULL;
        uint64_t reserved = 0;
        uint64_t used = 0;
        if (hip->get_pool(&pool, device) == 0 && pool &&
            hip->ask_pool(pool, POOL_RESERVED_BYTES, &reserved) == 0 &&
            hip->ask_pool(pool, POOL_USED_BYTES, &used) == 0 && reserved != 0 && used == 0) {
            keep_pool(hip, reserved);
        }
    }
}

static void ask_hip(void *context)
{
    inquiry *hip = context;
    asking_thread = gprof_thread_pointer();
    for (size_t i = 0; i < hip->count; i++) {
        hip->blocks[i].is_hosts = was_handed_out(hip, &hip->blocks[i]);
    }
    keep_unused_pools(hip);
    asking_thread = 0;
}

/* The recorded blocks of a client; NULL if there are none. */
static inquiry *list_blocks(gprof_hsa_client client)
{
    size_t room = 0;
    for (gprof_hsa_sort sort = 0; sort < GPROF_HSA_SORT_COUNT; sort++) {
        room += gprof_hsa_blocks_list(sort, NULL, 0);
    }
    inquiry *list = calloc(1, sizeof *list + room * sizeof *list->blocks);
    for (gprof_hsa_sort sort = 0; list && sort < GPROF_HSA_SORT_COUNT; sort++) {
        const gprof_hsa_block *found = list->blocks + list->count;
        const size_t limit = room - list->count;
        const size_t count = gprof_hsa_blocks_list(sort, list->blocks + list->count, limit);
        for (size_t i = 0; i < GPROF_MIN(count, limit); i++) {
            if (found[i].client == client && found[i].is_announced) {
                list->blocks[list->count++] = found[i];
            }
        }
    }
    if (list && list->count == 0) {
        free(list);
        return NULL;
    }
    return list;
}

static void announce_kept(inquiry *list)
{
    for (size_t i = 0; list && i < list->count; i++) {
        if (!list->blocks[i].is_hosts) {
            gprof_hsa_block_announce_kept(&list->blocks[i]);
        }
    }
    free(list);
}

static void withhold_leaks(gprof_hsa_client client, const char *why)
{
    inquiry *list = list_blocks(client);
    if (list && gprof_needs() & GPROF_NEED_ALLOCATIONS) {
        gprof_note_gap("memory_partial", "%s, so no leak among them is listed.", why);
    }
    announce_kept(list);
}

static void settle_hips(void)
{
    inquiry *hip = asker == getpid() && !hip_has_left ? list_blocks(GPROF_HSA_CLIENT_HIP) : NULL;
    if (!hip) {
        return;
    }
    hip->get_size = gprof_hsa_hip_function("hipMemPtrGetInfo");
    hip->count_devices = gprof_hsa_hip_function("hipGetDeviceCount");
    hip->get_pool = gprof_hsa_hip_function("hipDeviceGetDefaultMemPool");
    hip->ask_pool = gprof_hsa_hip_function("hipMemPoolGetAttribute");
    if (!hip->get_size) {
        free(hip);
    } else if (gprof_errand(ask_hip, hip, gprof_now_ns() + PATIENCE_NS)) {
        announce_kept(hip);
        return;
    }
    withhold_leaks(GPROF_HSA_CLIENT_HIP, NO_ANSWER);
}

/* Registered after HIP was loaded, so it runs before HIP's destructors. */
static void before_hip_leaves(void)
{
    GPROF_KEEP_ERRNO;
    settle_hips();
    hip_has_left = true;
}

void gprof_hsa_ask_hip_at_exit(void)
{
    pid_t none = 0;
    if (asker == 0 && atomic_compare_exchange_strong(&asker, &none, getpid()) &&
        atexit(before_hip_leaves) != 0) {
        hip_has_left = true;
    }
}

static void settle_the_rest(void)
{
    gprof_hsa_managed_sweep_all();
    withhold_leaks(
        GPROF_HSA_CLIENT_OPENCL,
        "Without the OpenCL backend, the buffers of AMD's OpenCL cannot be told from its "
        "own allocations");
}

void gprof_hsa_memory_finish(void)
{
    GPROF_KEEP_ERRNO;
    settle_hips();
    settle_the_rest();
}

/* It may be HIP that is shutting ROCr down, so HIP is not asked now. */
void gprof_hsa_memory_close(void)
{
    if (!hip_has_left) {
        withhold_leaks(GPROF_HSA_CLIENT_HIP, NO_ANSWER);
    }
    settle_the_rest();
    gprof_hsa_blocks_close();
}
