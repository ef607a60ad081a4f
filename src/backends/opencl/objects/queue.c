#include "backends/opencl/objects/queue.h"

#include "backends/opencl/commands/harvest.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"

#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

static gprof_cl_queue *queues; /* under GPROF_LOCK_OPENCL, newest first */

void gprof_cl_queue_only_records(gprof_cl_queue *queue)
{
    if (!atomic_exchange(&queue->only_records, true) && gprof_cl.recordable_queues++ == 0) {
        gprof_cl_install();
    }
}

static bool has_timed_commands(const gprof_cl_queue *queue)
{
    return queue->inbox || queue->oldest || queue->marker;
}

gprof_cl_queue *gprof_cl_queue_pin(cl_command_queue handle)
{
    gprof_lock(GPROF_LOCK_OPENCL);
    gprof_cl_queue *queue = queues;
    while (queue && queue->object.handle != handle) {
        queue = queue->next;
    }
    if (queue) {
        queue->pins++;
    }
    gprof_unlock(GPROF_LOCK_OPENCL);
    return queue;
}

static void unpin_locked(gprof_cl_queue *queue)
{
    if (--queue->pins == 0 && !has_timed_commands(queue)) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list */
        DL_DELETE(queues, queue);
        free(queue->given);
        free(queue);
    }
}

void gprof_cl_queue_unpin(gprof_cl_queue *queue)
{
    gprof_lock(GPROF_LOCK_OPENCL);
    unpin_locked(queue);
    gprof_unlock(GPROF_LOCK_OPENCL);
}

gprof_cl_queue *gprof_cl_queue_next(gprof_cl_queue *queue)
{
    gprof_lock(GPROF_LOCK_OPENCL);
    gprof_cl_queue *next = queue ? queue->next : queues;
    if (next) {
        next->pins++;
    }
    if (queue) {
        unpin_locked(queue);
    }
    gprof_unlock(GPROF_LOCK_OPENCL);
    return next;
}

static bool any_queue(bool (*test)(const gprof_cl_queue *queue))
{
    gprof_lock(GPROF_LOCK_OPENCL);
    const gprof_cl_queue *queue = queues;
    while (queue && !test(queue)) {
        queue = queue->next;
    }
    gprof_unlock(GPROF_LOCK_OPENCL);
    return queue;
}

static bool is_busy(const gprof_cl_queue *queue)
{
    return queue->retired < queue->sequence;
}

bool gprof_cl_queues_busy(void)
{
    return any_queue(is_busy);
}

static bool is_untimed(const gprof_cl_queue *queue)
{
    return !queue->can_time && !queue->abandoned && !queue->only_records;
}

bool gprof_cl_has_untimed_queue(void)
{
    return any_queue(is_untimed);
}

void gprof_cl_queue_retire(gprof_thread *thread, gprof_cl_queue *queue, uint64_t sequence)
{
    uint64_t retired = queue->retired;
    do {
        if (sequence <= retired) {
            return;
        }
    } while (!atomic_compare_exchange_weak(&queue->retired, &retired, sequence));
    if (thread) {
        gprof_emit_retire(thread, &(gprof_retire_event){queue->object.id, sequence});
    }
    if (GPROF_UNLIKELY(!(gprof_needs() & GPROF_NEED_COMMANDS)) && !gprof_cl_queues_busy() &&
        atomic_exchange(&gprof_cl.draining, false)) {
        gprof_cl_install();
    }
}

void gprof_cl_queue_refused(gprof_cl_queue *queue, uint64_t sequence, uint64_t count)
{
    uint64_t previous = sequence - 1;
    atomic_compare_exchange_strong(&queue->retired, &previous, previous + count);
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
    object->device = queue->device->entry;
    queue->context_id = object->parent->id;
    queue->can_time = properties & CL_QUEUE_PROFILING_ENABLE;
    queue->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->pins = 1;
    gprof_lock(GPROF_LOCK_OPENCL);
    DL_PREPEND(queues, queue);
    gprof_unlock(GPROF_LOCK_OPENCL);
    if (properties & CL_QUEUE_RECORDABLE_QCOM) {
        gprof_cl_queue_only_records(queue);
    }

    gprof_thread *thread = gprof_thread_self();
    if (thread && !thread->muted) {
        gprof_emit_device(thread, &(gprof_device_event){object->device});
    }
    return true;
}

GPROF_CL_COUNTER(clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT)

static void abandon(gprof_cl_object *object)
{
    gprof_cl_queue *queue = (gprof_cl_queue *)object;
    queue->abandoned = true;
    gprof_cl_harvest(queue, GPROF_CL_HARVEST_EXACT);
    gprof_cl_queue_flag_expires(object->handle);
}

static void destroy(gprof_cl_object *object)
{
    gprof_cl_queue *queue = (gprof_cl_queue *)object;
    if (queue->pins == 0) {
        free(queue); /* `describe` failed */
        return;
    }
    queue->abandoned = true;
    if (queue->only_records && --gprof_cl.recordable_queues == 0) {
        gprof_cl_install();
    }
    gprof_cl_queue_unpin(queue);
}

gprof_cl_type gprof_cl_queue_type = {
    .name.text = "queue",
    .size = sizeof(gprof_cl_queue),
    .describe = describe,
    .count_references = count_references,
    .abandon = abandon,
    .destroy = destroy,
};

void gprof_cl_queues_forked(void)
{
    for (gprof_cl_queue *queue = queues; queue; queue = queue->next) {
        queue->inbox = queue->oldest = queue->newest = NULL;
        queue->marker = NULL;
        queue->claim = 0;
        queue->returned = queue->retired = queue->sequence;
    }
}
