#include "backends/hsa/objects/queue.h"

#include <stdlib.h>

/* The attributes of hsa_amd_queue_get_info() below this one describe a queue. Some later ones give
 * addresses through which a host could submit to it, round us. */
#define FIRST_RAW_ATTRIBUTE 4

gprof_handle_map gprof_hsa_doorbells;

gprof_hsa_lane *gprof_hsa_lane_new(gprof_hsa_agent *agent, bool is_copies)
{
    gprof_hsa_lane *lane = malloc(sizeof *lane);
    if (!lane) {
        return NULL;
    }
    *lane = (gprof_hsa_lane){.id = gprof_new_object_id(), .agent = agent, .is_copies = is_copies};
    lane->progress = gprof_queue_open(&(gprof_queue_info){.id = lane->id,
                                                          .device = agent->device,
                                                          .out_of_order = is_copies,
                                                          .services = &gprof_hsa_services,
                                                          .native = lane,
                                                          .destroy = free});
    if (!lane->progress) {
        free(lane);
        return NULL;
    }
    return lane;
}

/* What the host asks of a front is meant for the queue behind it. */

static hsa_queue_t *behind(const hsa_queue_t *handle)
{
    const gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_queues, (uintptr_t)handle);
    return queue ? gprof_hsa_real_queue(queue) : (hsa_queue_t *)handle;
}

static hsa_status_t inactivate(hsa_queue_t *handle)
{
    gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_queues, (uintptr_t)handle);
    if (queue) {
        queue->lane->failure = HSA_STATUS_ERROR_INVALID_QUEUE;
    }
    return GPROF_HSA_NEXT(hsa_queue_inactivate)(behind(handle));
}

static hsa_status_t set_profiling(hsa_queue_t *handle, int enable)
{
    const bool is_ours = gprof_handle_map_id(&gprof_hsa_queues, (uintptr_t)handle) != 0;
    return GPROF_HSA_NEXT(hsa_amd_profiling_set_profiler_enabled)(behind(handle),
                                                                  is_ours ? 1 : enable);
}

static hsa_status_t set_priority(hsa_queue_t *handle, hsa_amd_queue_priority_t priority)
{
    return GPROF_HSA_NEXT(hsa_amd_queue_set_priority)(behind(handle), priority);
}

static hsa_status_t set_mask(const hsa_queue_t *handle, uint32_t bits, const uint32_t *mask)
{
    return GPROF_HSA_NEXT(hsa_amd_queue_cu_set_mask)(behind(handle), bits, mask);
}

static hsa_status_t get_mask(const hsa_queue_t *handle, uint32_t bits, uint32_t *mask)
{
    return GPROF_HSA_NEXT(hsa_amd_queue_cu_get_mask)(behind(handle), bits, mask);
}

static hsa_status_t get_info(hsa_queue_t *handle, uint32_t attribute, void *value)
{
    return GPROF_HSA_NEXT(hsa_amd_queue_get_info)(
        attribute < FIRST_RAW_ATTRIBUTE ? behind(handle) : handle, attribute, value);
}

static hsa_status_t signal_semaphore(hsa_queue_t *handle, uint64_t semaphore, uint64_t value)
{
    return GPROF_HSA_NEXT(hsa_amd_queue_signal_external_semaphore)(behind(handle), semaphore,
                                                                   value);
}

static hsa_status_t await_semaphore(hsa_queue_t *handle, uint64_t semaphore, uint64_t value)
{
    return GPROF_HSA_NEXT(hsa_amd_queue_wait_external_semaphore)(behind(handle), semaphore, value);
}

void gprof_hsa_queue_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_queue_inactivate = inactivate;
    hooks->hsa_amd_profiling_set_profiler_enabled = set_profiling;
    hooks->hsa_amd_queue_set_priority = set_priority;
    hooks->hsa_amd_queue_cu_set_mask = set_mask;
    hooks->hsa_amd_queue_cu_get_mask = get_mask;
    hooks->hsa_amd_queue_get_info = get_info;
    hooks->hsa_amd_queue_signal_external_semaphore = signal_semaphore;
    hooks->hsa_amd_queue_wait_external_semaphore = await_semaphore;
}
