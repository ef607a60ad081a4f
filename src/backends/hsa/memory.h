/* The host's allocations, by address. */
#ifndef GPROF_HSA_MEMORY_H
#define GPROF_HSA_MEMORY_H

#include "backends/hsa/objects.h"

typedef struct gprof_hsa_range {
    uint64_t address; /* as kernels see it */
    uint64_t bytes;
    const uint8_t *host; /* where the host can read it; NULL for device memory */
    gprof_hsa_agent *agent;
} gprof_hsa_range;

/* Finds the allocation that holds an address. It takes GPROF_LOCK_HSA, and calls no driver. */
bool gprof_hsa_memory_find(uint64_t address, gprof_hsa_range *range);

/* As a recording ends: says which of the live allocations are not the host's to free. */
void gprof_hsa_memory_finish(void);

void gprof_hsa_memory_close(void);

#endif
