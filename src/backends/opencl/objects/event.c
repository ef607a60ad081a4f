#include "backends/opencl/objects/event.h"

#include "core/base/error.h"
#include "core/base/lock.h"

#include <stdlib.h>
#include <utlist.h>

/* Only user events are kept, unless GPROF_NEED_OBJECTS asks for all. */
typedef struct event_object {
    gprof_cl_object object;
    _Atomic bool is_open;   /* a user event that has yet to be set */
    _Atomic bool is_waited; /* it has been in a wait list */
    uint32_t epoch;         /* in which it was made: wait lists are seen only while hooks are in */
    struct event_object *prev;
    struct event_object *next;
} event_object;

static event_object *open_events; /* under gprof_cl_lock */

static bool describe(gprof_cl_object *object)
{
    const __auto_type ask = object->real->clGetEventInfo;
    cl_context context = NULL;
    cl_command_type type = 0;
    if (!GPROF_CL_ASK(ask, &context, object->handle, CL_EVENT_CONTEXT) ||
        !GPROF_CL_ASK(ask, &type, object->handle, CL_EVENT_COMMAND_TYPE) ||
        !gprof_cl_set_parent(object, &gprof_cl_context_type, context)) {
        return false;
    }
    event_object *event = (event_object *)object;
    if (type == CL_COMMAND_USER) {
        event->is_open = true;
        event->is_waited = object->adopted || !(gprof_needs() & GPROF_NEED_COMMANDS);
        event->epoch = gprof_cl.wait_list_epoch;
        gprof_lock(gprof_cl_lock);
        DL_APPEND(open_events, event);
        gprof_cl_context_of(object)->open_user_events++;
        gprof_unlock(gprof_cl_lock);
    }
    return true;
}

static bool may_gate(const event_object *event)
{
    return event->is_waited || event->epoch != gprof_cl.wait_list_epoch;
}

static void close_event(event_object *event)
{
    if (event && atomic_exchange(&event->is_open, false)) {
        gprof_lock(gprof_cl_lock);
        DL_DELETE(open_events, event);
        gprof_cl_context_of(&event->object)->open_user_events--;
        gprof_unlock(gprof_cl_lock);
    }
}

GPROF_CL_COUNTER(clGetEventInfo, CL_EVENT_REFERENCE_COUNT)

/* A user event that is released unset holds its waiters back for good. */
static void destroy(gprof_cl_object *object)
{
    event_object *event = (event_object *)object;
    if (event->is_open && event->is_waited && !object->adopted) {
        gprof_cl_context_of(object)->is_stuck = true;
    }
    close_event(event);
    free(event);
}

gprof_cl_type gprof_cl_event_type = {
    .name.text = "event",
    .size = sizeof(event_object),
    .describe = describe,
    .count_references = count_references,
    .destroy = destroy,
};

static GPROF_COLD event_object *adopt_if_open(cl_event handle)
{
    GPROF_KEEP_ERRNO;
    const __auto_type ask = gprof_cl_real(handle)->clGetEventInfo;
    cl_command_type type = 0;
    cl_int status = CL_COMPLETE;
    const bool is_open = GPROF_CL_ASK(ask, &type, handle, CL_EVENT_COMMAND_TYPE) &&
                         type == CL_COMMAND_USER &&
                         GPROF_CL_ASK(ask, &status, handle, CL_EVENT_COMMAND_EXECUTION_STATUS) &&
                         status > CL_COMPLETE;
    return is_open ? gprof_cl_get(&gprof_cl_event_type, handle) : NULL;
}

void gprof_cl_note_wait_list(cl_uint count, const cl_event *events)
{
    const bool seeks_unseen = gprof_cl.missed_memory && (gprof_needs() & GPROF_NEED_BUFFERS);
    for (cl_uint i = 0; events && i < count; i++) {
        event_object *event = gprof_cl_find(&gprof_cl_event_type, events[i]);
        if (!event && events[i] && seeks_unseen) {
            event = adopt_if_open(events[i]);
        }
        if (event) {
            GPROF_STORE(event->is_waited, true);
        }
    }
}

/* The whole context counts, since a driver may order commands that share a buffer across queues. */
bool gprof_cl_context_is_gated(const gprof_cl_context *context)
{
    bool is_gated = context->is_stuck;
    if (context->open_user_events != 0) {
        gprof_lock(gprof_cl_lock);
        for (const event_object *event = open_events; event && !is_gated; event = event->next) {
            is_gated = event->object.parent == &context->object && may_gate(event);
        }
        gprof_unlock(gprof_cl_lock);
    }
    return is_gated;
}

static cl_event create_user_event(cl_context context, cl_int *error)
{
    cl_event handle = gprof_cl_real(context)->clCreateUserEvent(context, error);
    gprof_cl_created(&gprof_cl_event_type, handle);
    return handle;
}

/* The event's callbacks may release it before the driver returns. */
static cl_int set_user_event(cl_event handle, cl_int outcome)
{
    if (outcome <= CL_COMPLETE) {
        close_event(gprof_cl_find(&gprof_cl_event_type, handle));
    }
    return gprof_cl_real(handle)->clSetUserEventStatus(handle, outcome);
}

cl_command_queue gprof_cl_event_queue(const gprof_cl_table *real, cl_event event)
{
    GPROF_KEEP_ERRNO;
    cl_command_queue queue = NULL;
    (void)GPROF_CL_ASK(real->clGetEventInfo, &queue, event, CL_EVENT_COMMAND_QUEUE);
    return queue;
}

/* Tries a marker on a queue of our own, which nothing else can hold up. */
static GPROF_COLD bool stamps_without_flag(const gprof_cl_table *real, cl_event hosts)
{
    cl_context context = NULL;
    size_t size = 0;
    cl_device_id *devices = NULL;
    if (real->clCreateCommandQueue &&
        GPROF_CL_ASK(real->clGetEventInfo, &context, hosts, CL_EVENT_CONTEXT)) {
        devices = GPROF_CL_ASK_ALL(real->clGetContextInfo, size, context, CL_CONTEXT_DEVICES);
    }
    cl_command_queue queue =
        devices ? real->clCreateCommandQueue(context, *devices, 0, NULL) : NULL;
    free(devices);
    cl_event marker = NULL;
    cl_ulong end;
    const bool gives =
        queue && real->clEnqueueMarker && real->clEnqueueMarker(queue, &marker) == CL_SUCCESS &&
        real->clFinish(queue) == CL_SUCCESS &&
        GPROF_CL_ASK(real->clGetEventProfilingInfo, &end, marker, CL_PROFILING_COMMAND_END);
    if (marker) {
        real->clReleaseEvent(marker);
    }
    if (queue) {
        real->clReleaseCommandQueue(queue);
    }
    return gives;
}

/* Some drivers give stamps on any queue, and a host that counts on that must not be refused. */
static bool would_be_refused(cl_event event)
{
    gprof_cl_driver *driver = (gprof_cl_driver *)gprof_cl_driver_of(event);
    gprof_thread *thread = driver->unflagged_stamps ? NULL : gprof_thread_self();
    if (thread && !thread->stream.may_not_wait) {
        GPROF_KEEP_ERRNO;
        driver->unflagged_stamps = stamps_without_flag(&driver->real, event)
                                       ? GPROF_CL_GIVES_STAMPS
                                       : GPROF_CL_REFUSES_STAMPS;
    }
    return driver->unflagged_stamps != GPROF_CL_GIVES_STAMPS;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t capacity,
                                 void *value, size_t *size_ret)
{
    const gprof_cl_table *real = gprof_cl_real(event);
    if (GPROF_LOAD(gprof_cl_flagged_queues.count) &&
        gprof_cl_flag_is_ours(gprof_cl_event_queue(real, event)) && would_be_refused(event)) {
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    }
    return real->clGetEventProfilingInfo(event, name, capacity, value, size_ret);
}

const gprof_cl_hook gprof_cl_event_hooks[] = {
    GPROF_CL_HOOK(clCreateUserEvent, create_user_event, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clSetUserEventStatus, set_user_event, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetEventProfilingInfo, get_profiling_info, GPROF_CL_ALWAYS),
    {0},
};
