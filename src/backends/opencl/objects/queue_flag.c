/* Adds the profiling flag to the host's queues, and hides it from the host. */
#include "backends/opencl/objects/queue.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/note.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROPERTIES_MAX = 64,
    RELEASED_REMEMBERED = 256
};

gprof_handle_map gprof_cl_flagged_queues;

static void set_flag_ours(cl_command_queue handle, bool ours)
{
    if (ours) {
        gprof_handle_map_put(&gprof_cl_flagged_queues, (uintptr_t)handle, handle, 1, NULL);
    } else {
        gprof_handle_map_remove(&gprof_cl_flagged_queues, (uintptr_t)handle);
    }
}

void gprof_cl_queue_flag_expires(cl_command_queue handle)
{
    static cl_command_queue released[RELEASED_REMEMBERED];
    static size_t count;
    gprof_lock(gprof_cl_lock);
    bool is_listed = false;
    for (size_t i = 0; i < RELEASED_REMEMBERED; i++) {
        is_listed |= released[i] == handle;
    }
    if (!is_listed && gprof_cl_flag_is_ours(handle)) {
        cl_command_queue *oldest = &released[count++ % RELEASED_REMEMBERED];
        if (GPROF_CL_OBJECT_ID(*oldest) == 0) {
            set_flag_ours(*oldest, false);
        }
        *oldest = handle;
    }
    gprof_unlock(gprof_cl_lock);
}

static bool should_flag(cl_command_queue_properties properties)
{
    return gprof_cl.running && gprof_cl.may_flag_queues &&
           !(properties &
             (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_RECORDABLE_QCOM));
}

/* `asked` is what the host asked for: a driver need not report the recordable bit. */
static gprof_cl_queue *created(cl_command_queue handle, cl_command_queue_properties asked,
                               bool flagged)
{
    set_flag_ours(handle, flagged);
    gprof_cl_queue *queue = gprof_cl_created(&gprof_cl_queue_type, handle);
    if (queue && (asked & CL_QUEUE_RECORDABLE_QCOM)) {
        gprof_cl_queue_only_records(queue);
    }
    if (queue) {
        queue->flag_is_ours = flagged;
        gprof_cl_cost_measure(queue);
    }
    return queue;
}

static cl_command_queue_properties flags_in(const cl_queue_properties *list)
{
    for (; list && list[0]; list += 2) {
        if (list[0] == CL_QUEUE_PROPERTIES) {
            return list[1];
        }
    }
    return 0;
}

/* If a driver refuses our flag, the host gets the answer to its own request. */
static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *error)
{
    const __auto_type create = gprof_cl_real(context)->clCreateCommandQueue;
    cl_command_queue flagged =
        should_flag(properties)
            ? create(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error)
            : NULL;
    cl_command_queue handle = flagged ? flagged : create(context, device, properties, error);
    created(handle, properties, flagged);
    return handle;
}

/* Copies the host's list with the flag added. False if it needs none, or is too long. */
static bool add_flag(const cl_queue_properties *given, size_t *given_size,
                     cl_queue_properties list[PROPERTIES_MAX])
{
    cl_queue_properties *flags = NULL;
    size_t count = 0;
    for (; given && given[count]; count += 2) {
        if (count + 5 > PROPERTIES_MAX) {
            return false;
        }
        list[count] = given[count];
        list[count + 1] = given[count + 1];
        flags = given[count] == CL_QUEUE_PROPERTIES ? &list[count + 1] : flags;
    }
    *given_size = given ? (count + 1) * sizeof *given : 0;
    if (!flags) {
        list[count] = CL_QUEUE_PROPERTIES;
        flags = &list[count + 1];
    }
    const bool wanted = should_flag(*flags);
    *flags |= CL_QUEUE_PROFILING_ENABLE;
    return wanted;
}

static cl_command_queue create_with(GPROF_CL_TYPE(clCreateCommandQueueWithProperties) create,
                                    cl_context context, cl_device_id device,
                                    const cl_queue_properties *given, cl_int *error)
{
    cl_queue_properties list[PROPERTIES_MAX] = {0};
    size_t given_size = 0;
    cl_command_queue flagged =
        add_flag(given, &given_size, list) ? create(context, device, list, error) : NULL;
    cl_command_queue handle = flagged ? flagged : create(context, device, given, error);
    gprof_cl_queue *queue = created(handle, flags_in(given), flagged);
    if (queue && flagged) {
        GPROF_KEEP_ERRNO;
        queue->given = given ? malloc(given_size) : NULL;
        queue->list_is_ours = !given || queue->given;
        if (queue->given) {
            memcpy(queue->given, given, given_size);
            queue->given_size = given_size;
        }
    }
    return handle;
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device,
                                          const cl_queue_properties *given, cl_int *error)
{
    return create_with(gprof_cl_real(context)->clCreateCommandQueueWithProperties, context, device,
                       given, error);
}

static cl_command_queue create_queue_with_khr(cl_context context, cl_device_id device,
                                              const cl_queue_properties *given, cl_int *error)
{
    return create_with(gprof_cl_real(context)->clCreateCommandQueueWithPropertiesKHR, context,
                       device, given, error);
}

/* Drivers differ on a list with no entries: PoCL repeats its closing zero, and NVIDIA's answers
 * nothing. Only a queue that was made with that very list can tell. */
static size_t size_of_given(const gprof_cl_queue *queue)
{
    const gprof_cl_table *real = queue->object.real;
    size_t size = queue->given_size;
    cl_command_queue twin =
        size == sizeof *queue->given && real->clCreateCommandQueueWithProperties
            ? real->clCreateCommandQueueWithProperties(queue->object.parent->handle,
                                                       queue->device_handle, queue->given, NULL)
            : NULL;
    if (twin) {
        real->clGetCommandQueueInfo(twin, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size);
        real->clReleaseCommandQueue(twin);
    }
    return GPROF_MIN(size, queue->given_size);
}

static cl_int get_queue_info(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                             void *value, size_t *size_ret)
{
    const __auto_type ask = gprof_cl_real(handle)->clGetCommandQueueInfo;
    gprof_cl_queue *queue = gprof_cl_find(&gprof_cl_queue_type, handle);
    if (queue && name == CL_QUEUE_REFERENCE_COUNT) {
        gprof_cl_release_finished(queue);
    }
    size_t size = 0;
    if (queue && queue->list_is_ours && name == CL_QUEUE_PROPERTIES_ARRAY &&
        ask(handle, name, 0, NULL, &size) == CL_SUCCESS && size != 0) {
        size = size_of_given(queue);
        return gprof_cl_answer(queue->given, size, capacity, size != 0 ? value : NULL, size_ret);
    }
    const cl_int status = ask(handle, name, capacity, value, size_ret);
    if (status == CL_SUCCESS && value && name == CL_QUEUE_PROPERTIES &&
        gprof_cl_flag_is_ours(handle)) {
        cl_command_queue_properties properties;
        memcpy(&properties, value, sizeof properties);
        properties &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
        memcpy(value, &properties, sizeof properties);
    }
    return status;
}

static void read_properties(gprof_cl_queue *queue)
{
    cl_command_queue_properties properties = 0;
    if (GPROF_CL_ASK(queue->object.real->clGetCommandQueueInfo, &properties, queue->object.handle,
                     CL_QUEUE_PROPERTIES)) {
        queue->can_time = properties & CL_QUEUE_PROFILING_ENABLE;
        queue->progress->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    }
}

/* When the host turns profiling off, the flag stays and becomes ours. */
static cl_int set_queue_property(cl_command_queue handle, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old)
{
    const cl_command_queue_properties flag = CL_QUEUE_PROFILING_ENABLE;
    gprof_cl_queue *queue = gprof_cl_find(&gprof_cl_queue_type, handle);
    const bool was_ours = gprof_cl_flag_is_ours(handle);
    const bool keeps = queue && queue->can_time && !enable && (was_ours || should_flag(0));
    const cl_int status = gprof_cl_real(handle)->clSetCommandQueueProperty(
        handle, keeps ? properties & ~flag : properties, enable, old);
    if (status != CL_SUCCESS || !queue) {
        return status;
    }
    GPROF_KEEP_ERRNO;
    if (old && was_ours) {
        *old &= ~flag;
    }
    if (properties & flag) {
        set_flag_ours(handle, keeps);
        queue->flag_is_ours = keeps;
    }
    read_properties(queue);
    return status;
}

void gprof_cl_queue_seek_timing(gprof_cl_queue *queue)
{
    GPROF_KEEP_ERRNO;
    const __auto_type set = queue->object.real->clSetCommandQueueProperty;
    cl_command_queue_properties old = 0;
    if (set && should_flag(0) &&
        set(queue->object.handle, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, &old) == CL_SUCCESS) {
        read_properties(queue);
        set_flag_ours(queue->object.handle, queue->can_time);
        queue->flag_is_ours = queue->can_time;
    }
    if (!queue->can_time) {
        gprof_note_gap("untimed_queue", "an OpenCL queue's commands have no device times: %s",
                       !gprof_cl.may_flag_queues
                           ? "opencl.queue_profiling is false, and the host did not ask for "
                             "CL_QUEUE_PROFILING_ENABLE"
                           : "it lacks CL_QUEUE_PROFILING_ENABLE. Call gprof_init() before making "
                             "queues, or use gprofctl run");
    }
}

const gprof_cl_hook gprof_cl_queue_hooks[] = {
    GPROF_CL_HOOK(clCreateCommandQueue, create_queue, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateCommandQueueWithProperties, create_queue_with, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateCommandQueueWithPropertiesKHR, create_queue_with_khr, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetCommandQueueInfo, get_queue_info, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clSetCommandQueueProperty, set_queue_property, GPROF_CL_ALWAYS),
    {0},
};
