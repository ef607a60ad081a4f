/* Makes the installed ROCr look like one from after 7.2, which no distribution has yet. Loaded as
 * the first tool, it offers the later tools a longer AMD table, `newer_table`, of NEWER_SLOTS
 * functions. Those that start work are built on the old ones, as AMD's headers describe them. */
#include "newer_runtime.h"

#include <stdlib.h>

EXPORTED api_table newer_table;

/* A function that gprof has no row for, and so cannot hook. */
EXPORTED __typeof__(&hsa_signal_create) newer_signal_create;

static __typeof__(&hsa_queue_create) create_queue;
static __typeof__(&hsa_queue_destroy) destroy_queue;
static __typeof__(&hsa_amd_memory_async_copy) copy;
static hsa_queue_t *shared;
static unsigned users;

EXPORTED hsa_status_t hsa_amd_counted_queue_acquire(hsa_agent_t agent, uint32_t type,
                                                    uint32_t priority, error_callback callback,
                                                    void *data, uint64_t flags, hsa_queue_t **queue)
{
    (void)priority;
    (void)flags;
    const hsa_status_t status = users++ > 0
                                    ? HSA_STATUS_SUCCESS
                                    : create_queue(agent, 64, type, callback, data, 0, 0, &shared);
    *queue = shared;
    return status;
}

EXPORTED hsa_status_t hsa_amd_counted_queue_release(hsa_queue_t *queue)
{
    if (queue != shared) {
        return HSA_STATUS_ERROR_INVALID_QUEUE;
    }
    return --users > 0 ? HSA_STATUS_SUCCESS : destroy_queue(queue);
}

EXPORTED hsa_status_t hsa_amd_queue_create(hsa_agent_t agent, queue_descriptor *wanted,
                                           uint32_t count)
{
    hsa_status_t first = HSA_STATUS_SUCCESS;
    for (queue_descriptor *one = wanted; one < wanted + count; one++) {
        one->queue = NULL;
        const hsa_status_t status = create_queue(agent, one->ring_bytes / 64, HSA_QUEUE_TYPE_MULTI,
                                                 one->callback, one->data, 0, 0, &one->queue);
        first = first == HSA_STATUS_SUCCESS ? status : first;
    }
    return first;
}

/* The entries of one operation must lie side by side at both ends. */
EXPORTED hsa_status_t hsa_amd_memory_async_batch_copy(const copy_descriptor *operations,
                                                      uint32_t count, uint32_t after_count,
                                                      const hsa_signal_t *after)
{
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (uint32_t i = 0; i < count && status == HSA_STATUS_SUCCESS; i++) {
        copy_descriptor one = operations[i];
        if (one.entries > 0) {
            const size_t *sizes = (const size_t *)one.bytes;
            one.from = *(void **)one.from;
            one.to = *(void **)one.to;
            one.to_agent = *(const hsa_agent_t *)one.to_agent.handle;
            one.bytes = 0;
            for (uint16_t entry = 0; entry < one.entries; entry++) {
                one.bytes += sizes[entry];
            }
        }
        status = copy(one.to, one.to_agent, one.from, one.from_agent, one.bytes, after_count, after,
                      one.done);
    }
    return status;
}

#define ONLY_NAMED(name) EXPORTED const char hsa_amd_##name = 0
ONLY_NAMED(agent_preload);
ONLY_NAMED(svm_discard_batch_async);
ONLY_NAMED(signal_get_event_id);
ONLY_NAMED(external_semaphore_handle_open);
ONLY_NAMED(external_semaphore_handle_close);
ONLY_NAMED(vmem_export_fabric_handle);
ONLY_NAMED(vmem_import_fabric_handle);
ONLY_NAMED(queue_signal_external_semaphore);
ONLY_NAMED(queue_wait_external_semaphore);
ONLY_NAMED(image_create_v2);
ONLY_NAMED(interop_map_buffer_with_size);

EXPORTED bool OnLoad(api_table *root)
{
    const api_table *core = root->slots[ROOT_CORE];
    api_table *amd = root->slots[ROOT_AMD];
    const char *wanted = getenv("NEWER_SLOTS");
    const size_t slots = wanted ? strtoul(wanted, NULL, 10) : 0;
    create_queue = core->slots[CORE_QUEUE_CREATE];
    destroy_queue = core->slots[CORE_QUEUE_DESTROY];
    newer_signal_create = core->slots[CORE_SIGNAL_CREATE];
    copy = *amd_slot(amd, AMD_ASYNC_COPY);

    newer_table.major = amd->major;
    newer_table.size = (uint32_t)(offsetof(api_table, slots) + slots * sizeof(void *));
    for (size_t i = 0; i < slots; i++) {
        void **slot = amd_slot(amd, i);
        newer_table.slots[i] = slot ? *slot : NULL;
    }
    newer_table.slots[AMD_COUNTED_ACQUIRE] = hsa_amd_counted_queue_acquire;
    newer_table.slots[AMD_COUNTED_RELEASE] = hsa_amd_counted_queue_release;
    newer_table.slots[AMD_BATCH_COPY] = hsa_amd_memory_async_batch_copy;
    newer_table.slots[AMD_QUEUE_CREATE] = hsa_amd_queue_create;
    root->slots[ROOT_AMD] = &newer_table;
    return true;
}
