/* The host's allocations, by address. */
#ifndef GPROF_HSA_MEMORY_H
#define GPROF_HSA_MEMORY_H

#include "backends/hsa/objects/object.h"

typedef struct gprof_hsa_range {
    uint64_t address; /* as kernels see it */
    uint64_t bytes;
    const uint8_t *host; /* where the host can read it; NULL for device memory */
    gprof_hsa_agent *agent;
    bool is_managed; /* and so may have been unmapped unseen */
    enum {
        GPROF_HSA_CHANGEABLE, /* only a pool's allocations keep the access that they were made with
                               */
        GPROF_HSA_UNTRIED,
        GPROF_HSA_READABLE,
        GPROF_HSA_UNREADABLE
    } by_cpu;
} gprof_hsa_range;

/* Finds the allocation that holds an address. It takes no lock, and calls no driver. */
bool gprof_hsa_memory_find(uint64_t address, gprof_hsa_range *range);

/* Copies up to `bytes` from an allocation that the CPU can read, which device memory is behind a
 * large PCIe window. Returns how many it copied, and never waits or faults. */
size_t gprof_hsa_memory_peek(uint64_t address, size_t bytes, void *to);

/* Copies from any allocation. For device memory it waits, as long as the dumps' patience. Errors:
 * DRIVER, LIMIT, UNSUPPORTED. */
gprof_status gprof_hsa_memory_read(const gprof_hsa_range *range, uint64_t offset, size_t bytes,
                                   void *to);

/* Whether an address is a GPU's memory. It asks ROCr about those that are in no allocation. */
bool gprof_hsa_memory_is_on_device(uint64_t address);

GPROF_INLINE gprof_direction gprof_hsa_direction(bool from_device, bool to_device)
{
    if (from_device) {
        return to_device ? GPROF_DIRECTION_ON_DEVICE : GPROF_DIRECTION_TO_HOST;
    }
    return to_device ? GPROF_DIRECTION_TO_DEVICE : GPROF_DIRECTION_ON_HOST;
}

/* Whether every page of a range is still there. */
bool gprof_hsa_range_is_mapped(const gprof_hsa_range *range);

/* Reports the live allocations that AMD's OpenCL made before it was adopted. */
void gprof_hsa_memory_announce_held_back(void);

/* As a recording ends: says which of the live allocations are not the host's to free. */
void gprof_hsa_memory_finish(void);

void gprof_hsa_memory_close(void);

#endif
