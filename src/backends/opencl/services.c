/* What the dumps ask of a command. Everything here calls the driver's own functions, on the host's
 * queue, and so is neither hooked nor traced. */
#include "backends/opencl/commands/recorded.h"

#include "backends/opencl/commands/fault.h"
#include "backends/opencl/commands/wait.h"
#include "backends/opencl/objects/buffer.h"
#include "backends/opencl/objects/event.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A sleep shorter than this would last several times as long as was asked. */
#define SHORTEST_NAP_NS 20000

static gprof_status driver_refused(const char *what, cl_int status)
{
    const char *name = gprof_cl_error_name(status);
    return gprof_fail(GPROF_ERROR_DRIVER, "%s failed with %s (%d)", what,
                      name ? name : "an unknown error", status);
}

/* The command that a wait was last given up on. Queues that share a slot only wait once more. */
static struct stuck_command {
    _Atomic uint64_t queue;
    _Atomic uint64_t sequence;
} stuck_commands[64];

static struct stuck_command *stuck_command_of(const gprof_cl_queue *queue)
{
    return &stuck_commands[queue->object.id % GPROF_COUNT(stuck_commands)];
}

static bool is_stuck(gprof_cl_queue *queue)
{
    const struct stuck_command *stuck = stuck_command_of(queue);
    return stuck->queue == queue->object.id &&
           !gprof_queue_has_ended(queue->progress, stuck->sequence);
}

/* Inside a driver's callback, a wait may be a wait for the calling thread. */
static bool is_gated(const gprof_command_event *event)
{
    const gprof_cl_command *command = event->native;
    gprof_cl_queue *queue = command->queue;
    if (is_stuck(queue)) {
        event->services->probe(queue->object.id);
    }
    return command->thread->stream.may_not_wait || is_stuck(queue) ||
           gprof_cl_context_is_gated(gprof_cl_context_of(&queue->object));
}

/* OpenCL's own waits have no timeout, so this asks, less often the longer it has waited. An event
 * that has failed or is not valid counts as ended, and the wait that follows says why. */
static bool ends_by(const gprof_cl_table *real, cl_event event, uint64_t deadline_ns)
{
    cl_command_queue queue = NULL;
    if (GPROF_CL_ASK(real->clGetEventInfo, &queue, event, CL_EVENT_COMMAND_QUEUE) && queue) {
        real->clFlush(queue);
    }
    const uint64_t start_ns = gprof_now_ns();
    cl_int status = CL_COMPLETE;
    while (GPROF_CL_ASK(real->clGetEventInfo, &status, event, CL_EVENT_COMMAND_EXECUTION_STATUS) &&
           status > CL_COMPLETE) {
        const uint64_t now_ns = gprof_now_ns();
        if (now_ns >= deadline_ns) {
            return false;
        }
        const uint64_t nap_ns = GPROF_MIN((now_ns - start_ns) / 16, GPROF_MS);
        if (nap_ns < SHORTEST_NAP_NS) {
            sched_yield();
        } else {
            nanosleep(&(struct timespec){.tv_nsec = (long)nap_ns}, NULL);
        }
    }
    return true;
}

static bool ends_in_time(const gprof_cl_command *command)
{
    const gprof_cl_table *real = command->queue->object.real;
    cl_command_queue handle = command->queue->object.handle;
    const uint64_t deadline_ns = gprof_now_ns() + gprof_wait_patience_ns;
    cl_event marker = NULL;
    const cl_int status = real->clEnqueueMarkerWithWaitList
                              ? real->clEnqueueMarkerWithWaitList(handle, 0, NULL, &marker)
                              : real->clEnqueueMarker(handle, &marker);
    bool has_ended = true;
    if (status == CL_SUCCESS) {
        has_ended = ends_by(real, marker, deadline_ns);
        real->clReleaseEvent(marker);
    }
    for (cl_uint i = 0; has_ended && command->wait_list && i < command->wait_count; i++) {
        has_ended = !command->wait_list[i] || ends_by(real, command->wait_list[i], deadline_ns);
    }
    return has_ended;
}

static gprof_status wait_for(const gprof_command_event *event, int64_t *code)
{
    gprof_cl_command *command = event->native;
    gprof_cl_queue *queue = command->queue;
    const gprof_cl_table *real = queue->object.real;
    if (!ends_in_time(command)) {
        stuck_command_of(queue)->sequence = event->sequence;
        stuck_command_of(queue)->queue = queue->object.id;
        return gprof_fail(GPROF_ERROR_LIMIT, "the queue did not finish in time");
    }
    cl_int status = real->clFinish(queue->object.handle);
    if (status == CL_SUCCESS && command->wait_count != 0 && command->wait_list) {
        status = real->clWaitForEvents(command->wait_count, command->wait_list);
        if (status == CL_INVALID_EVENT || status == CL_INVALID_CONTEXT) {
            status = CL_SUCCESS; /* the driver is about to refuse the command */
        }
    }
    if (code) {
        *code = status;
    }
    if (status != CL_SUCCESS) {
        gprof_cl_fault(command->thread, queue, status,
                       command->has_returned ? event->correlation : 0, "waiting for a command");
        return driver_refused("waiting for the queue", status);
    }
    /* Its replay's later kernels have yet to be submitted, so they must not be seen to end. */
    if (event->flags & GPROF_FLAG_REPLAYED) {
        return GPROF_OK;
    }
    /* On an out-of-order queue too, clFinish() waits for all that came before it. */
    const gprof_ticket *ticket = &command->ticket;
    const bool is_next = command->has_returned && ticket->before + 1 == ticket->sequence;
    gprof_cl_waited(command->thread, queue,
                    is_next ? ticket->sequence + command->replayed_count : ticket->before,
                    command->has_returned ? ticket->sequence : 0);
    return GPROF_OK;
}

static const char *channel_type_name(cl_channel_type type)
{
    static const struct {
        cl_channel_type type;
        const char *name;
    } names[] = {
        {CL_FLOAT, "float"},        {CL_HALF_FLOAT, "half"},     {CL_SIGNED_INT8, "char"},
        {CL_SNORM_INT8, "char"},    {CL_UNSIGNED_INT8, "uchar"}, {CL_UNORM_INT8, "uchar"},
        {CL_SIGNED_INT16, "short"}, {CL_SNORM_INT16, "short"},   {CL_UNSIGNED_INT16, "ushort"},
        {CL_UNORM_INT16, "ushort"}, {CL_SIGNED_INT32, "int"},    {CL_UNSIGNED_INT32, "uint"},
    };
    for (size_t i = 0; i < GPROF_COUNT(names); i++) {
        if (names[i].type == type) {
            return names[i].name;
        }
    }
    return "";
}

static uint32_t channel_count(cl_channel_order order)
{
    switch (order) {
    case CL_RG:
    case CL_RA:
    case CL_Rx:
        return 2;
    case CL_RGB:
    case CL_RGx:
    case CL_sRGB:
        return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_RGBx:
    case CL_sRGBx:
    case CL_sRGBA:
    case CL_sBGRA:
        return 4;
    default:
        return 1;
    }
}

/* 0 for a dimension that the image lacks. */
static size_t image_number(const gprof_cl_memory *image, cl_image_info name)
{
    size_t number = 0;
    (void)GPROF_CL_ASK(image->object.real->clGetImageInfo, &number, image->object.handle, name);
    return number;
}

static void describe_image(const gprof_cl_memory *image, gprof_argument_info *info)
{
    const cl_mem_object_type type = image->type;
    const bool is_array =
        type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const bool has_rows = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                          type == CL_MEM_OBJECT_IMAGE3D;
    cl_image_format format = {0};
    (void)GPROF_CL_ASK(image->object.real->clGetImageInfo, &format, image->object.handle,
                       CL_IMAGE_FORMAT);
    info->image.width = image_number(image, CL_IMAGE_WIDTH);
    info->image.height = has_rows ? image_number(image, CL_IMAGE_HEIGHT) : 0;
    info->image.depth = type == CL_MEM_OBJECT_IMAGE3D ? image_number(image, CL_IMAGE_DEPTH) : 0;
    info->image.layers = is_array ? image_number(image, CL_IMAGE_ARRAY_SIZE) : 0;
    info->image.pixel_bytes = (uint32_t)image_number(image, CL_IMAGE_ELEMENT_SIZE);
    info->image.channels = channel_count(format.image_channel_order);
    gprof_text_copy(info->image.channel_type, sizeof info->image.channel_type,
                    channel_type_name(format.image_channel_data_type));
    info->image.native[0] = type;
    info->image.native[1] = format.image_channel_order;
    info->image.native[2] = format.image_channel_data_type;
}

/* Memory that the host may not read goes through a buffer of ours. `region` is NULL for a buffer.
 */
static cl_int read_hidden(const gprof_cl_queue *queue, cl_mem from, size_t offset,
                          const size_t *region, size_t bytes, void *to)
{
    const gprof_cl_table *real = queue->object.real;
    cl_command_queue handle = queue->object.handle;
    cl_int status = CL_SUCCESS;
    cl_mem copy = real->clCreateBuffer(queue->object.parent->handle, 0, bytes, NULL, &status);
    if (!copy) {
        return status;
    }
    status = region
                 ? real->clEnqueueCopyImageToBuffer(handle, from, copy, (size_t[3]){0}, region, 0,
                                                    0, NULL, NULL)
                 : real->clEnqueueCopyBuffer(handle, from, copy, offset, 0, bytes, 0, NULL, NULL);
    status = status != CL_SUCCESS ? status : real->clFinish(handle);
    if (status == CL_SUCCESS) {
        status = real->clEnqueueReadBuffer(handle, copy, CL_TRUE, 0, bytes, to, 0, NULL, NULL);
    }
    real->clReleaseMemObject(copy);
    return status;
}

static gprof_status read_object(const gprof_cl_queue *queue, const gprof_cl_memory *memory,
                                uint64_t offset, size_t bytes, void *to)
{
    size_t region[3] = {0};
    uint64_t size = memory->bytes;
    const bool is_image = gprof_cl_is_image(memory);
    if (is_image) {
        gprof_argument_info info = {0};
        describe_image(memory, &info);
        const uint64_t outer = info.image.depth + info.image.layers;
        region[0] = info.image.width;
        region[1] = GPROF_MAX(info.image.height ? info.image.height : outer, 1);
        region[2] = GPROF_MAX(info.image.height ? outer : 0, 1);
        size = region[0] * region[1] * region[2] * info.image.pixel_bytes;
    }
    if (offset > size || bytes > size - offset || (is_image && bytes != size)) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the read does not fit the argument's memory");
    }
    const gprof_cl_table *real = queue->object.real;
    cl_mem handle = memory->object.handle;
    cl_int status;
    if (memory->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) {
        status = read_hidden(queue, handle, offset, is_image ? region : NULL, bytes, to);
    } else if (is_image) {
        status = real->clEnqueueReadImage(queue->object.handle, handle, CL_TRUE, (size_t[3]){0},
                                          region, 0, 0, to, 0, NULL, NULL);
    } else {
        status = real->clEnqueueReadBuffer(queue->object.handle, handle, CL_TRUE, offset, bytes, to,
                                           0, NULL, NULL);
    }
    return status == CL_SUCCESS ? GPROF_OK : driver_refused("reading an argument", status);
}

static gprof_status read_pointer(const gprof_cl_queue *queue, const char *from, size_t bytes,
                                 void *to)
{
    gprof_cl_allocation allocation;
    if (!gprof_cl_find_allocation(from, &allocation) ||
        bytes > allocation.event.address + allocation.event.bytes - (uintptr_t)from) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the read lies outside every live allocation");
    }
    const gprof_cl_driver *driver = gprof_cl_driver_of(queue->object.handle);
    const __auto_type find = driver->real.clGetExtensionFunctionAddressForPlatform;
    __auto_type copy = driver->real.clEnqueueSVMMemcpy;
    if (allocation.is_usm) {
        copy = find ? find(driver->platform, "clEnqueueMemcpyINTEL") : NULL;
    }
    if (!copy) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "the driver cannot copy from a pointer");
    }
    const cl_int status = copy(queue->object.handle, CL_TRUE, to, from, bytes, 0, NULL, NULL);
    return status == CL_SUCCESS ? GPROF_OK : driver_refused("reading an argument", status);
}

static void *handle_of(const gprof_argument *argument)
{
    void *handle;
    memcpy(&handle, &argument->handle, sizeof handle);
    return handle;
}

static gprof_status read_argument(const gprof_command_event *event, const gprof_argument *argument,
                                  uint64_t offset, size_t bytes, void *to)
{
    const gprof_cl_queue *queue = ((const gprof_cl_command *)event->native)->queue;
    if (bytes == 0) {
        return GPROF_OK;
    }
    if (argument->kind == GPROF_ARGUMENT_POINTER) {
        return read_pointer(queue, (const char *)handle_of(argument) + offset, bytes, to);
    }
    /* An argument does not keep its buffer alive. */
    const gprof_cl_memory *memory = gprof_cl_find(&gprof_cl_memory_type, handle_of(argument));
    return memory ? read_object(queue, memory, offset, bytes, to)
                  : gprof_fail(GPROF_ERROR_UNSUPPORTED, "the argument is no live memory object");
}

static void ask_declaration(const gprof_cl_kernel *kernel, cl_uint index, gprof_argument_info *info)
{
    const __auto_type ask = kernel->object.real->clGetKernelArgInfo;
    cl_kernel handle = kernel->object.handle;
    size_t size = 0;
    char *name = GPROF_CL_ASK_ALL(ask, size, handle, index, CL_KERNEL_ARG_NAME);
    char *type = GPROF_CL_ASK_ALL(ask, size, handle, index, CL_KERNEL_ARG_TYPE_NAME);
    gprof_text_copy(info->name, sizeof info->name, name);
    gprof_text_copy(info->type, sizeof info->type, type);
    free(name);
    free(type);
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    (void)GPROF_CL_ASK(ask, &space, handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    (void)GPROF_CL_ASK(ask, &access, handle, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    (void)GPROF_CL_ASK(ask, &qualifiers, handle, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    info->read_only = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                      access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                      (qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    info->write_only = access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
}

void gprof_cl_describe_argument(const gprof_cl_kernel *kernel, uint32_t index,
                                const gprof_argument *argument, gprof_argument_info *info)
{
    if (kernel->object.real->clGetKernelArgInfo) {
        ask_declaration(kernel, index, info);
    }
    void *handle = handle_of(argument);
    const bool is_sampler = argument->kind == GPROF_ARGUMENT_SAMPLER;
    const gprof_cl_memory *memory =
        is_sampler ? NULL : gprof_cl_find(&gprof_cl_memory_type, handle);
    if (memory) {
        info->read_only |= (memory->flags & CL_MEM_READ_ONLY) != 0;
        info->write_only |= (memory->flags & CL_MEM_WRITE_ONLY) != 0;
    }
    if (memory && gprof_cl_is_image(memory)) {
        describe_image(memory, info);
    }
    if (is_sampler && gprof_cl_find(&gprof_cl_sampler_type, handle)) {
        const __auto_type ask = kernel->object.real->clGetSamplerInfo;
        (void)GPROF_CL_ASK(ask, &info->sampler[0], handle, CL_SAMPLER_NORMALIZED_COORDS);
        (void)GPROF_CL_ASK(ask, &info->sampler[1], handle, CL_SAMPLER_ADDRESSING_MODE);
        (void)GPROF_CL_ASK(ask, &info->sampler[2], handle, CL_SAMPLER_FILTER_MODE);
    }
}

static gprof_status describe_argument(const gprof_command_event *event, uint32_t index,
                                      gprof_argument_info *info)
{
    const gprof_cl_kernel *kernel = ((const gprof_cl_command *)event->native)->kernel;
    *info = (gprof_argument_info){0};
    if (!kernel || index >= event->argument_count) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "the command has no argument %u", index);
    }
    gprof_cl_describe_argument(kernel, index, &event->arguments[index], info);
    return GPROF_OK;
}

static gprof_status copy_program(const gprof_command_event *event, gprof_program *copy)
{
    const gprof_cl_command *command = event->native;
    *copy = (gprof_program){0};
    if (!command->kernel) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "the command has no program of its own");
    }
    const gprof_cl_program *program = (const gprof_cl_program *)command->kernel->object.parent;
    if (!program || !gprof_cl_program_copy(program, command->queue->device_handle, copy)) {
        return gprof_fail(GPROF_ERROR_DRIVER, "the driver gave neither source nor binary");
    }
    return GPROF_OK;
}

const gprof_services gprof_cl_services = {
    .backend = GPROF_CL_BACKEND,
    .is_gated = is_gated,
    .wait = wait_for,
    .read = read_argument,
    .describe = describe_argument,
    .program = copy_program,
    .probe = gprof_cl_probe_queue,
    .recorded = gprof_cl_recorded_kernel,
};
