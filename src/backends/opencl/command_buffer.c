/* cl_khr_command_buffer. A replay is one timed command, followed by the kernels that it holds. */
#include "backends/opencl/command.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/note.h"

#include <stdlib.h>

/* Newer headers hide this provisional name. */
enum {
    COMMAND_COMMAND_BUFFER = 0x12A8
};

/* The kernels change, under GPROF_LOCK_OPENCL, only until the driver allows a replay. */
typedef struct command_buffer {
    gprof_cl_object object;
    gprof_cl_recorded *kernels;
    size_t count;
    size_t capacity;
} command_buffer;

/* The queue that the buffer being registered was made for: the query for it changed its form. */
static _Thread_local cl_command_queue made_for;

static bool describe(gprof_cl_object *object)
{
    return gprof_cl_set_parent(object, &gprof_cl_queue_type, made_for);
}

static void destroy(gprof_cl_object *object)
{
    free(((command_buffer *)object)->kernels);
    free(object);
}

gprof_cl_type gprof_cl_command_buffer_type = {
    .name.text = "command_buffer",
    .size = sizeof(command_buffer),
    .describe = describe,
    .destroy = destroy,
};

static gprof_cl_command_buffer create(cl_uint count, const cl_command_queue *queues,
                                      const cl_ulong *properties, cl_int *error)
{
    made_for = count && queues ? queues[0] : NULL;
    gprof_cl_command_buffer handle =
        gprof_cl_real(made_for)->clCreateCommandBufferKHR(count, queues, properties, error);
    gprof_cl_created(&gprof_cl_command_buffer_type, handle);
    return handle;
}

static void append(command_buffer *buffer, const gprof_cl_recorded *kernel)
{
    gprof_lock(GPROF_LOCK_OPENCL);
    if (buffer->count == buffer->capacity) {
        const size_t capacity = 2 * buffer->capacity + 8;
        gprof_cl_recorded *kernels = reallocarray(buffer->kernels, capacity, sizeof *kernels);
        buffer->kernels = kernels ? kernels : buffer->kernels;
        buffer->capacity = kernels ? capacity : buffer->capacity;
    }
    const bool fits = buffer->count < buffer->capacity;
    if (fits) {
        buffer->kernels[buffer->count++] = *kernel;
    }
    gprof_unlock(GPROF_LOCK_OPENCL);
    if (!fits) {
        gprof_note_gap("out_of_memory", "memory ran out, so a command buffer lacks some kernels");
    }
}

static cl_int record_kernel(gprof_cl_command_buffer handle, cl_command_queue queue,
                            const cl_ulong *properties, cl_kernel kernel_handle, cl_uint dimensions,
                            const size_t *offset, const size_t *global, const size_t *local,
                            cl_uint wait_count, const cl_uint *wait_list, cl_uint *sync_point,
                            gprof_cl_mutable_command *mutable)
{
    const cl_int status = gprof_cl_real(handle)->clCommandNDRangeKernelKHR(
        handle, queue, properties, kernel_handle, dimensions, offset, global, local, wait_count,
        wait_list, sync_point, mutable);
    GPROF_KEEP_ERRNO;
    command_buffer *buffer = gprof_cl_find(&gprof_cl_command_buffer_type, handle);
    gprof_cl_kernel *kernel =
        status == CL_SUCCESS && buffer ? gprof_cl_get(&gprof_cl_kernel_type, kernel_handle) : NULL;
    if (kernel) {
        const gprof_cl_queue *owner = (const gprof_cl_queue *)buffer->object.parent;
        gprof_cl_recorded recorded = {.command = kernel->command};
        gprof_cl_fill_shape(&recorded.shape, dimensions, offset, global, local);
        gprof_cl_kernel_ask_resources(kernel, owner->device, owner->device_handle);
        recorded.shape.local_bytes = kernel->local_bytes;
        recorded.shape.private_bytes = kernel->private_bytes;
        append(buffer, &recorded);
    }
    return status;
}

static cl_int replay(cl_uint count, cl_command_queue *queues, gprof_cl_command_buffer handle,
                     GPROF_CL_EVENTS)
{
    static gprof_cl_sort sort =
        GPROF_CL_SORT(clEnqueueCommandBufferKHR, COMMAND, COMMAND_COMMAND_BUFFER);
    const command_buffer *buffer = gprof_cl_find(&gprof_cl_command_buffer_type, handle);
    cl_command_queue queue = buffer ? buffer->object.parent->handle : NULL;
    queue = count && queues ? queues[0] : queue;
    gprof_cl_command command;
    if (gprof_cl_begin(&command, &sort, queue, false, wait_count, wait_list, event) && buffer) {
        command.replayed = buffer->kernels;
        command.replayed_count = buffer->count;
    }
    gprof_cl_submit(&command);
    return gprof_cl_end(&command, gprof_cl_real(handle)->clEnqueueCommandBufferKHR(
                                      count, queues, handle, GPROF_CL_PASS_EVENTS(command)));
}

const gprof_cl_hook gprof_cl_command_buffer_hooks[] = {
    GPROF_CL_HOOK(clCreateCommandBufferKHR, create, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCommandNDRangeKernelKHR, record_kernel, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clEnqueueCommandBufferKHR, replay, GPROF_CL_ENQUEUES),
    {0},
};
