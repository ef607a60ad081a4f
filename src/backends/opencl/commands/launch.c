/* The enqueue functions that launch a kernel. */
#include "backends/opencl/commands/recorded.h"
#include "backends/opencl/objects/build.h"

static void describe_launch(gprof_cl_command *command, gprof_cl_kernel *kernel,
                            gprof_launch_shape *shape)
{
    const uint32_t needs = gprof_needs();
    command->kernel = kernel;
    command->event.command = kernel->command;
    if (needs & (GPROF_NEED_RESOURCES | GPROF_NEED_ARGUMENTS)) {
        gprof_cl_kernel_refresh(kernel);
    }
    if (needs & GPROF_NEED_RESOURCES) {
        const gprof_cl_queue *queue = command->queue;
        if (GPROF_UNLIKELY(kernel->resources_for != queue->device)) {
            gprof_cl_kernel_ask_resources(kernel, queue->device, queue->device_handle);
        }
        shape->local_bytes = GPROF_LOAD(kernel->local_bytes);
        shape->private_bytes = GPROF_LOAD(kernel->private_bytes);
    }
    if ((needs & GPROF_NEED_ARGUMENTS) && kernel->arguments) {
        command->event.arguments = kernel->arguments;
        command->event.argument_count = kernel->argument_count;
    }
}

/* A launch of a handle that is no kernel goes on record under the function's name. True for a
 * kernel's first launch, in which a driver may compile it. */
GPROF_INLINE bool begin_launch(gprof_cl_command *command, cl_kernel handle,
                               gprof_launch_shape *shape)
{
    gprof_cl_kernel *kernel = gprof_cl_get(&gprof_cl_kernel_type, handle);
    command->event.shape = shape;
    if (GPROF_LIKELY(kernel)) {
        describe_launch(command, kernel, shape);
    }
    if (GPROF_LIKELY(!kernel || GPROF_LOAD(kernel->was_launched))) {
        return false;
    }
    GPROF_STORE(kernel->was_launched, true);
    return gprof_cl_is_first_launch(kernel->command);
}

/* Flattened, as the one hook whose cost is paid at every launch. */
__attribute__((flatten)) static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel,
                                                      cl_uint dimensions, const size_t *offset,
                                                      const size_t *global, const size_t *local,
                                                      GPROF_CL_EVENTS)
{
    static gprof_cl_sort sort =
        GPROF_CL_SORT(clEnqueueNDRangeKernel, KERNEL, CL_COMMAND_NDRANGE_KERNEL);
    gprof_cl_command command;
    gprof_launch_shape shape;
    bool is_first = false;
    if (gprof_cl_begin(&command, &sort, queue, false, wait_count, wait_list, event)) {
        gprof_cl_fill_shape(&shape, dimensions, offset, global, local);
        is_first = begin_launch(&command, kernel, &shape);
    }
    gprof_cl_submit(&command);
    const gprof_cl_maybe_build build = GPROF_UNLIKELY(is_first)
                                           ? gprof_cl_maybe_build_begin(command.thread)
                                           : (gprof_cl_maybe_build){0};
    const cl_int status = gprof_cl_real(queue)->clEnqueueNDRangeKernel(
        queue, kernel, dimensions, offset, global, local, GPROF_CL_PASS_EVENTS(command));
    if (GPROF_UNLIKELY(is_first)) {
        gprof_cl_maybe_build_end(command.thread, &build, &sort.function);
    }
    if (GPROF_UNLIKELY(!command.thread) && status == CL_SUCCESS) {
        gprof_cl_fill_shape(&shape, dimensions, offset, global, local);
        gprof_cl_launch_passed(queue, kernel, &shape);
    }
    return gprof_cl_end(&command, status);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, GPROF_CL_EVENTS)
{
    static gprof_cl_sort sort = GPROF_CL_SORT(clEnqueueTask, KERNEL, CL_COMMAND_TASK);
    gprof_cl_command command;
    gprof_launch_shape shape = {.dimensions = 1, .global = {1}, .local = {1}};
    if (gprof_cl_begin(&command, &sort, queue, false, wait_count, wait_list, event)) {
        begin_launch(&command, kernel, &shape);
    }
    gprof_cl_submit(&command);
    const cl_int status =
        gprof_cl_real(queue)->clEnqueueTask(queue, kernel, GPROF_CL_PASS_EVENTS(command));
    if (!command.thread && status == CL_SUCCESS) {
        gprof_cl_launch_passed(queue, kernel, &shape);
    }
    return gprof_cl_end(&command, status);
}

const gprof_cl_hook gprof_cl_launch_hooks[] = {
    GPROF_CL_HOOK(clEnqueueNDRangeKernel, enqueue_kernel, GPROF_CL_ENQUEUES | GPROF_CL_RECORDING),
    GPROF_CL_HOOK(clEnqueueTask, enqueue_task, GPROF_CL_ENQUEUES | GPROF_CL_RECORDING),
    {0},
};
