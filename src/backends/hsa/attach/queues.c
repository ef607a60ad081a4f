#include "backends/hsa/attach/queues.h"

#include "backends/hsa/clients.h"
#include "backends/hsa/commands/command.h"
#include "backends/hsa/commands/fault.h"
#include "backends/hsa/commands/packets.h"
#include "core/base/error.h"
#include "core/record/note.h"

#include <stdlib.h>

#define NOT_INTERCEPTED "An HSA queue could not be intercepted, so its work is missing."

typedef hsa_status_t (*destroy_function)(hsa_queue_t *queue);

static const char *_Atomic unwatched;

const char *gprof_hsa_unwatched_queue(void)
{
    return unwatched;
}

static void leave_unwatched(const char *why)
{
    GPROF_KEEP_ERRNO;
    unwatched = why;
    if (gprof_needs() & GPROF_NEED_COMMANDS) {
        gprof_note_gap("untimed_queue", "%s", why);
    }
}

static gprof_hsa_queue *new_queue(hsa_agent_t handle, gprof_hsa_error_callback on_error, void *data)
{
    GPROF_KEEP_ERRNO;
    gprof_hsa_agent *agent = gprof_hsa_agent_of(handle);
    gprof_hsa_queue *queue = agent ? malloc(sizeof *queue) : NULL;
    gprof_hsa_lane *lane = queue ? gprof_hsa_lane_new(agent, false) : NULL;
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

static bool intercept(gprof_hsa_queue *queue, hsa_queue_t *handle)
{
    queue->handle = handle;
    return GPROF_HSA_DRIVER(hsa_amd_queue_intercept_register)(handle, gprof_hsa_on_packets,
                                                              queue) == HSA_STATUS_SUCCESS;
}

static bool put_behind_a_front(gprof_hsa_queue *queue, hsa_queue_t *real)
{
    hsa_queue_t *front = NULL;
    if (GPROF_HSA_DRIVER(hsa_amd_queue_intercept_create)(queue->lane->agent->handle, real->size,
                                                         HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0,
                                                         &front) != HSA_STATUS_SUCCESS) {
        return false;
    }
    if (!intercept(queue, front) ||
        !gprof_handle_map_put(&gprof_hsa_queues, (uintptr_t)front, queue, queue->lane->id, NULL)) {
        GPROF_HSA_DRIVER(hsa_queue_destroy)(front);
        queue->handle = real;
        return false;
    }
    front->type = real->type;
    queue->way = GPROF_HSA_RELAYED;
    queue->device_ring = real;
    return true;
}

/* Takes over a queue that was just made, and returns the handle for the host. If that fails the
 * record stays for good, since the queue's error callback may lead to it. */
static hsa_queue_t *watch(gprof_hsa_queue *queue, hsa_queue_t *made, gprof_hsa_way way)
{
    GPROF_KEEP_ERRNO;
    queue->way = way;
    queue->handle = made;
    queue->lane->capacity = made->size;
    const bool is_watched =
        GPROF_HSA_DRIVER(hsa_amd_profiling_set_profiler_enabled)(made, 1) == HSA_STATUS_SUCCESS &&
        (intercept(queue, made) ? gprof_handle_map_put(&gprof_hsa_queues, (uintptr_t)made, queue,
                                                       queue->lane->id, NULL)
                                : put_behind_a_front(queue, made));
    if (!is_watched) {
        leave_unwatched(NOT_INTERCEPTED);
        return made;
    }
    gprof_handle_map_put(&gprof_hsa_doorbells, queue->handle->doorbell_signal.handle, queue, 0,
                         NULL);
    gprof_hsa_lane_announce(queue->lane, queue->handle);
    return queue->handle;
}

/* Ends every hook that makes a queue. `queue` is NULL if there was no memory for it. */
static hsa_status_t conclude(gprof_hsa_queue *queue, hsa_status_t status, hsa_queue_t **made,
                             gprof_hsa_way way)
{
    if (status == HSA_STATUS_SUCCESS && queue) {
        *made = watch(queue, *made, way);
    } else if (status == HSA_STATUS_SUCCESS) {
        leave_unwatched(NOT_INTERCEPTED);
    } else if (queue) {
        free_queue(queue);
    }
    return status;
}

static gprof_hsa_way way_of_a_new_intercept_queue(void)
{
    return gprof_hsa_runtime_is_known() &&
                   !gprof_hsa_was_hooked(gprof_row_hsa_amd_queue_intercept_create)
               ? GPROF_HSA_DIRECT
               : GPROF_HSA_CHAINED;
}

/* An earlier tool that hooks this function must get the call. And an agent has one cooperative
 * queue, which ROCr shares and an intercept queue would own. */
static hsa_status_t create(hsa_agent_t agent, uint32_t size, uint32_t type,
                           gprof_hsa_error_callback on_error, void *data, uint32_t private_bytes,
                           uint32_t group_bytes, hsa_queue_t **made)
{
    if (gprof_hsa_caller_is_claimed()) {
        return GPROF_HSA_NEXT(hsa_queue_create)(agent, size, type, on_error, data, private_bytes,
                                                group_bytes, made);
    }
    gprof_hsa_queue *queue = new_queue(agent, on_error, data);
    if (queue && type != HSA_QUEUE_TYPE_COOPERATIVE &&
        !gprof_hsa_was_hooked(gprof_row_hsa_queue_create) &&
        GPROF_HSA_NEXT(hsa_amd_queue_intercept_create)(agent, size, type, gprof_hsa_on_queue_error,
                                                       queue, private_bytes, group_bytes,
                                                       made) == HSA_STATUS_SUCCESS) {
        return conclude(queue, HSA_STATUS_SUCCESS, made, way_of_a_new_intercept_queue());
    }
    const hsa_status_t status = GPROF_HSA_NEXT(hsa_queue_create)(
        agent, size, type, queue ? gprof_hsa_on_queue_error : on_error, queue ? queue : data,
        private_bytes, group_bytes, made);
    return conclude(queue, status, made, GPROF_HSA_CHAINED);
}

/* A later tool makes the host's queues this way. */
static hsa_status_t create_intercepted(hsa_agent_t agent, uint32_t size, uint32_t type,
                                       gprof_hsa_error_callback on_error, void *data,
                                       uint32_t private_bytes, uint32_t group_bytes,
                                       hsa_queue_t **made)
{
    const bool is_claimed = gprof_hsa_caller_is_claimed();
    gprof_hsa_queue *queue = is_claimed ? NULL : new_queue(agent, on_error, data);
    const hsa_status_t status = GPROF_HSA_NEXT(hsa_amd_queue_intercept_create)(
        agent, size, type, queue ? gprof_hsa_on_queue_error : on_error, queue ? queue : data,
        private_bytes, group_bytes, made);
    return is_claimed ? status : conclude(queue, status, made, way_of_a_new_intercept_queue());
}

/* The hardware queue outlives this handle with its first error callback, so that stays the host's.
 */
static hsa_status_t acquire_counted(hsa_agent_t agent, uint32_t type, uint32_t priority,
                                    gprof_hsa_error_callback on_error, void *data, uint64_t flags,
                                    hsa_queue_t **made)
{
    const hsa_status_t status = GPROF_HSA_NEXT(hsa_amd_counted_queue_acquire)(
        agent, type, priority, on_error, data, flags, made);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): watch() keeps the record even if it fails */
    return gprof_hsa_caller_is_claimed()
               ? status
               : conclude(new_queue(agent, NULL, NULL), status, made, GPROF_HSA_CHAINED);
}

static hsa_status_t create_one_described(hsa_agent_t agent, gprof_hsa_queue_descriptor *hosts)
{
    gprof_hsa_queue_descriptor ours = *hosts;
    gprof_hsa_queue *queue =
        ours.engine == 0 ? new_queue(agent, ours.on_error, ours.error_data) : NULL;
    if (queue) {
        ours.on_error = gprof_hsa_on_queue_error;
        ours.error_data = queue;
    }
    const hsa_status_t status = GPROF_HSA_NEXT(hsa_amd_queue_create)(agent, &ours, 1);
    hosts->queue = ours.queue;
    if (status == HSA_STATUS_SUCCESS && ours.engine != 0) {
        leave_unwatched("The program drives a copy engine through a queue of its own, which ROCr "
                        "cannot intercept, so those transfers are missing.");
        return status;
    }
    return conclude(queue, status, &hosts->queue, GPROF_HSA_CHAINED);
}

/* As in ROCr, each descriptor is tried, and the first error is returned. */
static hsa_status_t create_described(hsa_agent_t agent, gprof_hsa_queue_descriptor *descriptors,
                                     uint32_t count)
{
    if (!descriptors || count == 0 || gprof_hsa_caller_is_claimed()) {
        return GPROF_HSA_NEXT(hsa_amd_queue_create)(agent, descriptors, count);
    }
    if (descriptors->version != GPROF_HSA_DESCRIPTOR_VERSION) {
        return conclude(NULL, GPROF_HSA_NEXT(hsa_amd_queue_create)(agent, descriptors, count), NULL,
                        GPROF_HSA_CHAINED);
    }
    hsa_status_t first = HSA_STATUS_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const hsa_status_t status = create_one_described(agent, &descriptors[i]);
        first = first == HSA_STATUS_SUCCESS ? status : first;
    }
    return first;
}

static hsa_status_t take_down(gprof_hsa_queue *queue, destroy_function destroy_real)
{
    gprof_handle_map_remove(&gprof_hsa_queues, (uintptr_t)queue->handle);
    gprof_handle_map_remove(&gprof_hsa_doorbells, queue->handle->doorbell_signal.handle);
    gprof_hsa_lane_forget_ring(queue->lane);
    if (queue->way == GPROF_HSA_RELAYED) {
        GPROF_HSA_DRIVER(hsa_queue_destroy)(queue->handle);
    }
    const hsa_status_t status = destroy_real(gprof_hsa_real_queue(queue));
    GPROF_KEEP_ERRNO;
    free_queue(queue);
    return status;
}

static hsa_status_t destroy_with(destroy_function destroy_real, hsa_queue_t *handle)
{
    gprof_hsa_queue *queue = gprof_handle_map_find(&gprof_hsa_queues, (uintptr_t)handle);
    if (!queue) {
        return destroy_real(handle);
    }
    const uint64_t id = queue->lane->id;
    const gprof_entry device = queue->lane->agent->device;
    const hsa_status_t status = take_down(queue, destroy_real);
    GPROF_KEEP_ERRNO;
    gprof_hsa_announce("queue", NULL, id, (uintptr_t)handle, device, true);
    return status;
}

static hsa_status_t destroy(hsa_queue_t *handle)
{
    return destroy_with(GPROF_HSA_NEXT(hsa_queue_destroy), handle);
}

static hsa_status_t release_counted(hsa_queue_t *handle)
{
    return destroy_with(GPROF_HSA_NEXT(hsa_amd_counted_queue_release), handle);
}

void gprof_hsa_intercept_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_queue_create = create;
    hooks->hsa_amd_queue_intercept_create = create_intercepted;
    hooks->hsa_amd_counted_queue_acquire = acquire_counted;
    hooks->hsa_amd_queue_create = create_described;
    hooks->hsa_queue_destroy = destroy;
    hooks->hsa_amd_counted_queue_release = release_counted;
}

static bool collect(uint64_t handle, void *queue, void *any)
{
    (void)handle;
    *(void **)any = queue;
    return true;
}

/* ROCr leaves the host's queues running as it shuts down, and they could call us. */
void gprof_hsa_queues_close(void)
{
    while (gprof_hsa_queues.count > 0) {
        void *queue = NULL;
        gprof_handle_map_sweep(&gprof_hsa_queues, collect, &queue);
        take_down(queue, GPROF_HSA_DRIVER(hsa_queue_destroy));
    }
    unwatched = NULL;
}
