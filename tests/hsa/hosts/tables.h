/* ROCr's API tables, as the tests' own tools see them. */
#ifndef GPROF_TESTS_HSA_HOSTS_TABLES_H
#define GPROF_TESTS_HSA_HOSTS_TABLES_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct api_table {
    uint32_t major;
    uint32_t size;
    uint32_t unused[2];
    void *slots[128];
} api_table;

enum {
    ROOT_CORE = 0,
    ROOT_AMD = 1,

    CORE_QUEUE_CREATE = 7,
    CORE_QUEUE_DESTROY = 9,
    CORE_SIGNAL_CREATE = 37,
    CORE_SIGNAL_STORE_RELEASE = 42,

    /* As from ROCm 5.6 on. */
    AMD_ASYNC_COPY = 15,
    AMD_INTERCEPT_CREATE = 37,
    AMD_INTERCEPT_REGISTER = 38,
    AMD_SET_PRIORITY = 39,
    AMD_COUNTED_ACQUIRE = 76,
    AMD_COUNTED_RELEASE = 77,
    AMD_BATCH_COPY = 78,
    AMD_QUEUE_CREATE = 86
};

typedef void (*error_callback)(hsa_status_t status, hsa_queue_t *source, void *data);

static inline size_t slot_count(const api_table *table)
{
    return (table->size - offsetof(api_table, slots)) / sizeof(void *);
}

/* NULL where this release lacks the function. ROCm 5.2 lacks two at 16, and three at 49. */
static inline void **amd_slot(api_table *amd, size_t slot)
{
    if (slot_count(amd) == 48 && slot >= 16) {
        return slot >= 18 && slot < 49 ? &amd->slots[slot - 2]
               : slot == 52            ? &amd->slots[47]
                                       : NULL;
    }
    return slot < slot_count(amd) ? &amd->slots[slot] : NULL;
}

#endif
