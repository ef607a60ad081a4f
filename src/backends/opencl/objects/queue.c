#include "backends/opencl/objects/queue.h"

#include <stdlib.h>

/* From a handle to its gprof_queue and id. Unlike the map of objects, it keeps a queue that
 * lingers, and what it points at is never freed. Changes are made under gprof_cl_lock. */
static gprof_handle_map progress_by_handle;

void gprof_cl_queue_only_records(gprof_cl_queue *queue)
{
    if (!atomic_exchange(&queue->only_records, true) && gprof_cl.recordable_queues++ == 0) {
        gprof_cl_install();
    }
}

gprof_cl_queue *gprof_cl_queue_pin(cl_command_queue handle)
{
    gprof_queue *progress = gprof_handle_map_find(&progress_by_handle, (uintptr_t)handle);
    if (!progress || !gprof_queue_try_pin(progress)) {
        return NULL;
    }
    /* Between the look-up and the pin, it may have been given to a later queue. */
    gprof_cl_queue *queue = progress->services == &gprof_cl_services ? progress->native : NULL;
    if (queue && queue->is_published && queue->object.handle == handle) {
        return queue;
    }
    gprof_queue_unpin(progress);
    return NULL;
}

gprof_cl_queue *gprof_cl_queue_next(gprof_cl_queue *queue)
{
    gprof_queue *next = queue ? queue->progress : NULL;
    while ((next = gprof_queue_next(next, &gprof_cl_services))) {
        queue = next->native;
        if (queue->is_published) {
            return queue;
        }
    }
    return NULL;
}

void gprof_cl_queue_reap(gprof_cl_queue *queue)
{
    if (queue->lingers && !gprof_cl_queue_has_work(queue) &&
        atomic_exchange(&queue->lingers, false)) {
        gprof_queue_unpin(queue->progress);
    }
}

static bool any_queue(bool (*test)(const gprof_cl_queue *queue))
{
    for (gprof_cl_queue *queue = NULL; (queue = gprof_cl_queue_next(queue));) {
        if (test(queue)) {
            gprof_queue_unpin(queue->progress);
            return true;
        }
    }
    return false;
}

static bool is_busy(const gprof_cl_queue *queue)
{
    return !gprof_queue_is_idle(queue->progress);
}

bool gprof_cl_queues_busy(void)
{
    return any_queue(is_busy);
}

static bool is_untimed(const gprof_cl_queue *queue)
{
    return !queue->can_time && !queue->progress->is_released && !queue->only_records;
}

bool gprof_cl_has_untimed_queue(void)
{
    return any_queue(is_untimed);
}

static void free_queue(void *native)
{
    gprof_cl_queue *queue = native;
    const uint64_t key = (uintptr_t)queue->object.handle;
    gprof_lock(gprof_cl_lock);
    if (gprof_handle_map_id(&progress_by_handle, key) == queue->object.id) {
        gprof_handle_map_remove(&progress_by_handle, key);
    }
    gprof_unlock(gprof_cl_lock);
    free(queue->given);
    free(queue);
}

static bool describe(gprof_cl_object *object)
{
    gprof_cl_queue *queue = (gprof_cl_queue *)object;
    const __auto_type ask = object->real->clGetCommandQueueInfo;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    if (!GPROF_CL_ASK(ask, &context, object->handle, CL_QUEUE_CONTEXT) ||
        !GPROF_CL_ASK(ask, &queue->device_handle, object->handle, CL_QUEUE_DEVICE) ||
        !GPROF_CL_ASK(ask, &properties, object->handle, CL_QUEUE_PROPERTIES) ||
        !gprof_cl_set_parent(object, &gprof_cl_context_type, context) ||
        !(queue->device = gprof_cl_device_of(object->real, queue->device_handle))) {
        return false;
    }
    object->id = gprof_new_object_id();
    object->device = queue->device->entry;
    queue->context_id = object->parent->id;
    queue->can_time = properties & CL_QUEUE_PROFILING_ENABLE;
    queue->progress = gprof_queue_open(&(gprof_queue_info){
        .id = object->id,
        .device = object->device,
        .out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        .services = &gprof_cl_services,
        .native = queue,
        .destroy = free_queue,
    });
    if (queue->progress && (properties & CL_QUEUE_RECORDABLE_QCOM)) {
        gprof_cl_queue_only_records(queue);
    }
    return queue->progress != NULL;
}

static void publish(gprof_cl_object *object)
{
    gprof_cl_queue *queue = (gprof_cl_queue *)object;
    gprof_lock(gprof_cl_lock);
    gprof_handle_map_put(&progress_by_handle, (uintptr_t)object->handle, queue->progress,
                         object->id, NULL);
    gprof_unlock(gprof_cl_lock);
    queue->is_published = true;
    gprof_raise_device(gprof_unmuted_thread(), object->device);
}

GPROF_CL_COUNTER(clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT)

static void abandon(gprof_cl_object *object)
{
    gprof_cl_queue *queue = (gprof_cl_queue *)object;
    queue->progress->is_released = true;
    gprof_cl_release_finished(queue);
    gprof_cl_queue_flag_expires(object->handle);
}

/* A queue that still has work is reaped later, by the worker. */
static void destroy(gprof_cl_object *object)
{
    gprof_cl_queue *queue = (gprof_cl_queue *)object;
    gprof_queue *progress = queue->progress;
    if (!progress) {
        free(queue); /* `describe` failed */
        return;
    }
    progress->is_released = true;
    if (queue->only_records && --gprof_cl.recordable_queues == 0) {
        gprof_cl_install();
    }
    gprof_queue_pin(progress);
    queue->lingers = true;
    gprof_cl_queue_reap(queue);
    gprof_queue_unpin(progress);
}

gprof_cl_type gprof_cl_queue_type = {
    .name.text = "queue",
    .size = sizeof(gprof_cl_queue),
    .describe = describe,
    .count_references = count_references,
    .publish = publish,
    .abandon = abandon,
    .destroy = destroy,
};
