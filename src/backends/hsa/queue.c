/* Making and destroying queues. */
#include "backends/hsa/queue.h"

#include "core/error.h"
#include "core/note.h"

#include <stdlib.h>

static const char *_Atomic unwatched;

const char *gprof_hsa_unwatched_queue(void)
{
    return unwatched;
}

static void leave_unwatched(const char *why)
{
    unwatched = why;
    if (gprof_needs() & GPROF_NEED_COMMANDS) {
        gprof_note_gap("untimed_queue", "%s", why);
    }
}

static gprof_hsa_queue *new_queue(gprof_hsa_agent *agent, uint32_t size,
                                  gprof_hsa_error_callback on_error, void *data)
{
    GPROF_KEEP_ERRNO;
    gprof_hsa_queue *queue = malloc(sizeof *queue);
    gprof_hsa_lane *lane = queue ? gprof_hsa_lane_new(agent, size, false) : NULL;
    if (!lane) {
        free(queue);
        return NULL;
    }
    *queue = (gprof_hsa_queue){.lane = lane, .on_error = on_error, .error_data = data};
    return queue;
}

static void free_queue(gprof_hsa_queue *queue)
{
    gprof_hsa_lane_close(queue->lane);
    free(queue);
}

static bool watch(gprof_hsa_queue *queue, hsa_queue_t *handle)
{
    GPROF_KEEP_ERRNO;
    queue->device_ring = gprof_hsa_find_device_ring(handle);
    if (gprof_hsa_driver.hsa_amd_profiling_set_profiler_enabled(handle, 1) != HSA_STATUS_SUCCESS ||
        gprof_hsa_driver.hsa_amd_queue_intercept_register(handle, gprof_hsa_on_packets, queue) !=
            HSA_STATUS_SUCCESS ||
        !gprof_handle_map_put(&gprof_hsa_queues, (uintptr_t)handle, queue, queue->lane->id, NULL)) {
        return false;
    }
    const gprof_hsa_agent *agent = queue->lane->agent;
    gprof_hsa_agent_used(agent);
    gprof_hsa_announce("queue", NULL, queue->lane->id, (uintptr_t)handle, agent->device, false);
    return true;
}

static hsa_status_t create_with(__typeof__(gprof_hsa_next.hsa_queue_create) plainly,
                                hsa_agent_t handle, uint32_t size, uint32_t type,
                                gprof_hsa_error_callback on_error, void *data,
                                uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **made)
{
    /* An agent has one cooperative queue, which ROCr shares and an intercept queue would own. */
    const bool is_cooperative = type == HSA_QUEUE_TYPE_COOPERATIVE;
    gprof_hsa_agent *agent = gprof_hsa_agent_of(handle);
    gprof_hsa_queue *queue =
        agent && made && !is_cooperative ? new_queue(agent, size, on_error, data) : NULL;
    if (queue) {
        const hsa_status_t status = gprof_hsa_next.hsa_amd_queue_intercept_create(
            handle, size, type, gprof_hsa_on_queue_error, queue, private_bytes, group_bytes, made);
        if (status == HSA_STATUS_SUCCESS && watch(queue, *made)) {
            return status;
        }
        if (status == HSA_STATUS_SUCCESS) {
            gprof_hsa_driver.hsa_queue_destroy(*made);
        }
        free_queue(queue);
    }
    const hsa_status_t status =
        plainly(handle, size, type, on_error, data, private_bytes, group_bytes, made);
    if (status == HSA_STATUS_SUCCESS) {
        leave_unwatched(is_cooperative
                            ? "ROCr cannot intercept a cooperative queue, so its work is missing."
                            : "An HSA queue could not be intercepted, so its work is missing.");
    }
    return status;
}

static hsa_status_t create(hsa_agent_t agent, uint32_t size, uint32_t type,
                           gprof_hsa_error_callback on_error, void *data, uint32_t private_bytes,
                           uint32_t group_bytes, hsa_queue_t **made)
{
    return create_with(gprof_hsa_next.hsa_queue_create, agent, size, type, on_error, data,
                       private_bytes, group_bytes, made);
}

/* Another tool makes the host's queues this way. */
static hsa_status_t create_intercepted(hsa_agent_t agent, uint32_t size, uint32_t type,
                                       gprof_hsa_error_callback on_error, void *data,
                                       uint32_t private_bytes, uint32_t group_bytes,
                                       hsa_queue_t **made)
{
    return create_with(gprof_hsa_next.hsa_amd_queue_intercept_create, agent, size, type, on_error,
                       data, private_bytes, group_bytes, made);
}

static hsa_status_t destroy(hsa_queue_t *handle)
{
    gprof_hsa_queue *queue = gprof_handle_map_remove(&gprof_hsa_queues, (uintptr_t)handle);
    const hsa_status_t status = gprof_hsa_next.hsa_queue_destroy(handle);
    if (queue) {
        GPROF_KEEP_ERRNO;
        const uint64_t id = queue->lane->id;
        const gprof_entry device = queue->lane->agent->device;
        free_queue(queue);
        gprof_hsa_announce("queue", NULL, id, (uintptr_t)handle, device, true);
    }
    return status;
}

static hsa_status_t inactivate(hsa_queue_t *handle)
{
    gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_queues, (uintptr_t)handle);
    if (queue) {
        queue->lane->failure = HSA_STATUS_ERROR_INVALID_QUEUE;
    }
    return gprof_hsa_next.hsa_queue_inactivate(handle);
}

static hsa_status_t set_profiling(hsa_queue_t *handle, int enable)
{
    const bool is_ours = gprof_handle_map_id(&gprof_hsa_queues, (uintptr_t)handle) != 0;
    return gprof_hsa_next.hsa_amd_profiling_set_profiler_enabled(handle, is_ours ? 1 : enable);
}

/* An intercept queue counts a packet as read once it is passed on. The host must see the device's
 * progress, as it would without us, or it would never hold back. */
GPROF_INLINE uint64_t device_read_index(const hsa_queue_t *handle, uint64_t passed_on)
{
    const gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_queues, (uintptr_t)handle);
    if (!queue || !queue->device_ring) {
        return passed_on;
    }
    const uint64_t read = __atomic_load_n(&queue->device_ring->read_dispatch_id, __ATOMIC_ACQUIRE);
    return GPROF_MIN(read, passed_on);
}

static uint64_t read_index_acquire(const hsa_queue_t *handle)
{
    return device_read_index(handle, gprof_hsa_next.hsa_queue_load_read_index_scacquire(handle));
}

static uint64_t read_index_relaxed(const hsa_queue_t *handle)
{
    return device_read_index(handle, gprof_hsa_next.hsa_queue_load_read_index_relaxed(handle));
}

void gprof_hsa_queue_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_queue_create = create;
    hooks->hsa_amd_queue_intercept_create = create_intercepted;
    hooks->hsa_queue_destroy = destroy;
    hooks->hsa_queue_inactivate = inactivate;
    hooks->hsa_amd_profiling_set_profiler_enabled = set_profiling;
    hooks->hsa_queue_load_read_index_scacquire = read_index_acquire;
    hooks->hsa_queue_load_read_index_relaxed = read_index_relaxed;
}

static bool collect(uint64_t handle, void *queue, void *first)
{
    (void)queue;
    *(uint64_t *)first = handle;
    return true;
}

/* ROCr leaves the host's queues running as it shuts down, and they could call us. */
void gprof_hsa_queues_close(void)
{
    while (gprof_hsa_queues.count > 0) {
        uint64_t handle = 0;
        gprof_handle_map_sweep(&gprof_hsa_queues, collect, &handle);
        gprof_hsa_driver.hsa_queue_destroy((hsa_queue_t *)(uintptr_t)handle);
        free_queue(gprof_handle_map_remove(&gprof_hsa_queues, handle));
    }
    unwatched = NULL;
}
