/* HIP's managed memory. With HMM it is ordinary pages that HIP maps and then opens to the GPUs.
 * Before ROCm 7 it unmaps them with no call to ROCr, so we look for ourselves whether they are
 * still there. Without HMM it comes from a pool, as other memory does. */
#include "backends/hsa/memory/blocks.h"
#include "core/base/error.h"
#include "core/record/note.h"

#include <sys/mman.h>
#include <unistd.h>

/* Each look is a system call, so one allocation pays for no more than this many. */
#define SWEEP_LIMIT 256
#define BATCH 16

bool gprof_hsa_range_is_mapped(const gprof_hsa_range *range)
{
    GPROF_KEEP_ERRNO;
    const uint64_t lead = range->address % (uint64_t)sysconf(_SC_PAGESIZE);
    return msync((void *)(uintptr_t)(range->address - lead), lead + range->bytes, MS_ASYNC) == 0;
}

/* Returns whether it found one gone and could not look at them all. */
static bool sweep(size_t limit)
{
    gprof_hsa_block blocks[BATCH];
    const size_t count = gprof_hsa_blocks_list(GPROF_HSA_MANAGED, blocks, 0);
    bool found = false;
    for (size_t left = GPROF_MIN(count, limit), batch; left > 0; left -= batch) {
        batch = GPROF_MIN(left, BATCH);
        const size_t live = gprof_hsa_blocks_list(GPROF_HSA_MANAGED, blocks, batch);
        for (size_t i = 0; i < GPROF_MIN(live, batch); i++) {
            if (!gprof_hsa_range_is_mapped(&blocks[i].range)) {
                gprof_hsa_block_drop(GPROF_HSA_MANAGED, blocks[i].key);
                found = true;
            }
        }
    }
    return found && count > limit;
}

/* While nothing records allocations, a few looks are enough to keep the table small. */
void gprof_hsa_managed_sweep(void)
{
    if (!(gprof_needs() & GPROF_NEED_ALLOCATIONS)) {
        sweep(2);
    } else if (sweep(SWEEP_LIMIT)) {
        gprof_note_gap("memory_partial",
                       "This HIP frees managed memory without telling ROCr. With more than %d such "
                       "allocations some frees were seen late, so the peak may be too high.",
                       SWEEP_LIMIT);
    }
}

void gprof_hsa_managed_sweep_all(void)
{
    sweep(SIZE_MAX);
}

/* Advice on a part of the memory opens it once more. The whole of it again is taken as memory that
 * was freed, and whose address was used anew. */
static bool is_advice(uint64_t address, uint64_t bytes)
{
    gprof_hsa_range known;
    return gprof_hsa_memory_find(address, &known) &&
           (!known.is_managed ||
            (bytes < known.bytes && address + bytes <= known.address + known.bytes &&
             gprof_hsa_range_is_mapped(&known)));
}

static hsa_status_t set_attributes(void *pointer, size_t bytes,
                                   hsa_amd_svm_attribute_pair_t *attributes, size_t count)
{
    const hsa_status_t status =
        GPROF_HSA_NEXT(hsa_amd_svm_attributes_set)(pointer, bytes, attributes, count);
    const uint64_t address = (uintptr_t)pointer;
    if (status != HSA_STATUS_SUCCESS || count == 0 ||
        attributes[0].attribute != HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE) {
        return status;
    }
    /* What a host opens to the GPUs itself is memory of its own, and none of the driver's. */
    const gprof_hsa_client client = gprof_hsa_caller();
    if (client != GPROF_HSA_CLIENT_HOST && !is_advice(address, bytes)) {
        gprof_hsa_managed_sweep();
        gprof_hsa_block_add((gprof_hsa_block){
            .range = {address, bytes, pointer, gprof_hsa_first_cpu(), .is_managed = true},
            .sort = GPROF_HSA_MANAGED,
            .key = address,
            .name = "managed",
            .client = client,
        });
    }
    return status;
}

static hsa_status_t free_addresses(void *pointer, size_t bytes)
{
    gprof_hsa_block_drop(GPROF_HSA_MANAGED, (uintptr_t)pointer);
    return GPROF_HSA_NEXT(hsa_amd_vmem_address_free)(pointer, bytes);
}

void gprof_hsa_managed_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_amd_svm_attributes_set = set_attributes;
    hooks->hsa_amd_vmem_address_free = free_addresses;
}
