/* cl_khr_command_buffer. */
#include "backends/opencl/commands/recorded.h"

gprof_cl_type gprof_cl_command_buffer_type = {
    .name.text = "command_buffer",
    .size = sizeof(gprof_cl_replayable),
    .describe = gprof_cl_replayable_describe,
    .destroy = gprof_cl_replayable_destroy,
};

static gprof_cl_command_buffer create(cl_uint count, const cl_command_queue *queues,
                                      const cl_ulong *properties, cl_int *error)
{
    cl_command_queue queue = count && queues ? queues[0] : NULL;
    gprof_cl_command_buffer handle =
        gprof_cl_real(queue)->clCreateCommandBufferKHR(count, queues, properties, error);
    gprof_cl_replayable_created(&gprof_cl_command_buffer_type, handle, queue);
    return handle;
}

static cl_int record_kernel(gprof_cl_command_buffer handle, cl_command_queue queue,
                            const cl_ulong *properties, cl_kernel kernel, cl_uint dimensions,
                            const size_t *offset, const size_t *global, const size_t *local,
                            cl_uint wait_count, const cl_uint *wait_list, cl_uint *sync_point,
                            gprof_cl_mutable_command *mutable)
{
    const cl_int status = gprof_cl_real(handle)->clCommandNDRangeKernelKHR(
        handle, queue, properties, kernel, dimensions, offset, global, local, wait_count, wait_list,
        sync_point, mutable);
    gprof_cl_replayable *buffer = gprof_cl_find(&gprof_cl_command_buffer_type, handle);
    if (status == CL_SUCCESS && buffer) {
        gprof_launch_shape shape;
        gprof_cl_fill_shape(&shape, dimensions, offset, global, local);
        gprof_cl_replayable_add(buffer, kernel, &shape, mutable != NULL);
    }
    return status;
}

static cl_int transfer_recorded(cl_int status, gprof_cl_command_buffer handle, cl_mem target)
{
    gprof_cl_replayable *buffer = gprof_cl_find(&gprof_cl_command_buffer_type, handle);
    if (status == CL_SUCCESS && buffer) {
        gprof_cl_replayable_add_target(buffer, target);
    }
    return status;
}

/* X(function, its own parameters, their names). No kernel may be blamed for what these put in `to`.
 */
/* clang-format off */
#define TRANSFERS(X) \
    X(clCommandCopyBufferKHR, \
      (cl_mem from, cl_mem to, size_t offset1, size_t offset2, size_t size), \
      (from, to, offset1, offset2, size)) \
    X(clCommandCopyBufferRectKHR, \
      (cl_mem from, cl_mem to, const size_t *origin1, const size_t *origin2, const size_t *region, \
       size_t row1, size_t slice1, size_t row2, size_t slice2), \
      (from, to, origin1, origin2, region, row1, slice1, row2, slice2)) \
    X(clCommandCopyBufferToImageKHR, \
      (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region), \
      (from, to, offset, origin, region)) \
    X(clCommandCopyImageKHR, \
      (cl_mem from, cl_mem to, const size_t *origin1, const size_t *origin2, const size_t *region), \
      (from, to, origin1, origin2, region)) \
    X(clCommandCopyImageToBufferKHR, \
      (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset), \
      (from, to, origin, region, offset)) \
    X(clCommandFillBufferKHR, \
      (cl_mem to, const void *pattern, size_t pattern_size, size_t offset, size_t size), \
      (to, pattern, pattern_size, offset, size)) \
    X(clCommandFillImageKHR, \
      (cl_mem to, const void *colour, const size_t *origin, const size_t *region), \
      (to, colour, origin, region))
/* clang-format on */

#define SYNC_POINTS                                                    \
    cl_uint wait_count, const cl_uint *wait_list, cl_uint *sync_point, \
        gprof_cl_mutable_command *mutable
#define DEFINE_BOTH_FORMS(function, parameters, names)                                             \
    static cl_int on_##function(gprof_cl_command_buffer handle, cl_command_queue queue,            \
                                GPROF_CL_UNPACK parameters, SYNC_POINTS)                           \
    {                                                                                              \
        return transfer_recorded(                                                                  \
            gprof_cl_real(handle)->function(handle, queue, GPROF_CL_UNPACK names, wait_count,      \
                                            wait_list, sync_point, mutable),                       \
            handle, to);                                                                           \
    }                                                                                              \
    static cl_int on_##function##_v2(gprof_cl_command_buffer handle, cl_command_queue queue,       \
                                     const cl_ulong *properties, GPROF_CL_UNPACK parameters,       \
                                     SYNC_POINTS)                                                  \
    {                                                                                              \
        return transfer_recorded(                                                                  \
            gprof_cl_real(handle)->function##_v2(handle, queue, properties, GPROF_CL_UNPACK names, \
                                                 wait_count, wait_list, sync_point, mutable),      \
            handle, to);                                                                           \
    }
TRANSFERS(DEFINE_BOTH_FORMS)

#define HOOK_BOTH_FORMS(function, parameters, names)         \
    GPROF_CL_HOOK(function, on_##function, GPROF_CL_ALWAYS), \
        GPROF_CL_HOOK(function##_v2, on_##function##_v2, GPROF_CL_ALWAYS),

static cl_int replay(cl_uint count, cl_command_queue *queues, gprof_cl_command_buffer handle,
                     GPROF_CL_EVENTS)
{
    static gprof_cl_sort sort =
        GPROF_CL_SORT(clEnqueueCommandBufferKHR, COMMAND, GPROF_CL_COMMAND_REPLAY);
    const gprof_cl_replayable *buffer = gprof_cl_find(&gprof_cl_command_buffer_type, handle);
    cl_command_queue queue = buffer ? buffer->object.parent->handle : NULL;
    queue = count && queues ? queues[0] : queue;
    gprof_cl_command command;
    gprof_cl_submit_replay(&command, &sort, queue, buffer, wait_count, wait_list, event);
    return gprof_cl_end(&command, gprof_cl_real(handle)->clEnqueueCommandBufferKHR(
                                      count, queues, handle, GPROF_CL_PASS_EVENTS(command)));
}

const gprof_cl_hook gprof_cl_command_buffer_hooks[] = {
    GPROF_CL_HOOK(clCreateCommandBufferKHR, create, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCommandNDRangeKernelKHR, record_kernel, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clEnqueueCommandBufferKHR, replay, GPROF_CL_ENQUEUES),
    TRANSFERS(HOOK_BOTH_FORMS){0},
};
