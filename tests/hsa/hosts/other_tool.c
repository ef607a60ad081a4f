/* Another tool for HSA_TOOLS_LIB. Like rocprofiler-sdk it hooks hsa_queue_create, and follows the
 * queue in one of two ways: by its doorbell or, if OTHER_TOOL_INTERCEPTS is set, as an intercept
 * queue in which it puts a barrier after each kernel. */
#include "other_tool.h"

#include "tables.h"

#include <stdio.h>
#include <stdlib.h>

typedef void (*packet_writer)(const void *packets, uint64_t count);
typedef void (*packet_handler)(const void *packets, uint64_t count, uint64_t index, void *data,
                               packet_writer writer);

EXPORTED other_tool_counts other_tool_saw;

static hsa_queue_t *followed;
static uint64_t followed_doorbell;
static __typeof__(&hsa_queue_create) next_create;
static __typeof__(&hsa_queue_destroy) next_destroy;
static __typeof__(&hsa_signal_store_screlease) next_store;
static __typeof__(&hsa_amd_queue_set_priority) next_set_priority;
static hsa_status_t (*register_handler)(hsa_queue_t *queue, packet_handler handler, void *data);

static void on_packets(const void *packets, uint64_t count, uint64_t index, void *data,
                       packet_writer writer)
{
    (void)index;
    (void)data;
    hsa_barrier_and_packet_t *written = calloc(2 * count, sizeof *written);
    uint64_t length = 0;
    for (uint64_t i = 0; i < count; i++) {
        written[length] = ((const hsa_barrier_and_packet_t *)packets)[i];
        if ((uint8_t)written[length++].header == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
            other_tool_saw.kernels++;
            written[length++].header = HSA_PACKET_TYPE_BARRIER_AND;
        }
    }
    writer(written, length);
    free(written);
}

static void store(hsa_signal_t signal, hsa_signal_value_t value)
{
    if (signal.handle == followed_doorbell) {
        /* The device may have taken the packet already, and spoilt its header. */
        const hsa_kernel_dispatch_packet_t *ring = followed->base_address;
        other_tool_saw.kernels += ring[(uint64_t)value % followed->size].kernel_object != 0;
    }
    next_store(signal, value);
}

static hsa_status_t create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                           error_callback callback, void *data, uint32_t private_bytes,
                           uint32_t group_bytes, hsa_queue_t **queue)
{
    const hsa_status_t status =
        next_create(agent, size, type, callback, data, private_bytes, group_bytes, queue);
    if (status != HSA_STATUS_SUCCESS) {
        return status;
    }
    other_tool_saw.queues++;
    followed = *queue;
    followed_doorbell = register_handler ? 0 : followed->doorbell_signal.handle;
    return register_handler ? register_handler(*queue, on_packets, NULL) : status;
}

static hsa_status_t destroy(hsa_queue_t *queue)
{
    if (queue == followed) {
        other_tool_saw.destroyed++;
        followed_doorbell = 0;
    }
    return next_destroy(queue);
}

static hsa_status_t set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority)
{
    other_tool_saw.priorities += queue == followed;
    return next_set_priority(queue, priority);
}

static void *replace(void **slot, void *ours)
{
    void *next = *slot;
    *slot = ours;
    return next;
}

EXPORTED bool OnLoad(api_table *root)
{
    api_table *core = root->slots[ROOT_CORE];
    api_table *amd = root->slots[ROOT_AMD];
    next_create = replace(&core->slots[CORE_QUEUE_CREATE], create);
    next_destroy = replace(&core->slots[CORE_QUEUE_DESTROY], destroy);
    next_store = replace(&core->slots[CORE_SIGNAL_STORE_RELEASE], store);
    next_set_priority = replace(amd_slot(amd, AMD_SET_PRIORITY), set_priority);
    if (getenv("OTHER_TOOL_INTERCEPTS")) {
        next_create = *amd_slot(amd, AMD_INTERCEPT_CREATE);
        register_handler = *amd_slot(amd, AMD_INTERCEPT_REGISTER);
    }
    return true;
}

EXPORTED void OnUnload(void)
{
    printf("the other tool saw %u queue\n", other_tool_saw.queues);
}
