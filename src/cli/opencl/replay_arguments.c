/* A replay's arguments. Those that shared an allocation share one again. */
#include "cli/opencl/replay.h"

#include "core/base/error.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const size_t origin[3] = {0};

static bool refuse(size_t index, const char *problem)
{
    gprof_fail(GPROF_ERROR_FORMAT, "argument %zu %s", index, problem);
    return false;
}

static bool is_memory(const gprof_saved_argument *argument)
{
    return argument->handle != 0 &&
           (argument->kind == GPROF_ARGUMENT_BUFFER || argument->kind == GPROF_ARGUMENT_POINTER ||
            argument->kind == GPROF_ARGUMENT_IMAGE);
}

static bool is_image(const gprof_replay_memory *memory)
{
    return memory->first->kind == GPROF_ARGUMENT_IMAGE;
}

static uint64_t identity(const gprof_saved_argument *argument)
{
    const bool is_shared = argument->allocation && argument->kind != GPROF_ARGUMENT_IMAGE;
    return is_shared ? argument->allocation : argument->handle;
}

static void plan_memories(gprof_replay *replay)
{
    const gprof_saved_dump *dump = replay->dump;
    for (size_t i = 0; i < dump->argument_count; i++) {
        const gprof_saved_argument *argument = &dump->arguments[i];
        if (!is_memory(argument)) {
            continue;
        }
        gprof_replay_memory *memory = replay->memories;
        while (memory->first && (memory->first->kind != argument->kind ||
                                 identity(memory->first) != identity(argument))) {
            memory++;
        }
        memory->first = memory->first ? memory->first : argument;
        memory->bytes = GPROF_MAX(memory->bytes, argument->offset + argument->bytes);
        replay->memory_of[i] = memory;
    }
}

static void image_region(const gprof_saved_argument *image, size_t region[3])
{
    const uint64_t *size = image->image_size;
    const uint64_t type = image->image_format[0];
    const bool is_flat = type == CL_MEM_OBJECT_IMAGE1D;
    region[0] = size[0];
    region[1] = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? size[3] : is_flat ? 1 : size[1];
    region[2] = type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? size[3]
                : type == CL_MEM_OBJECT_IMAGE3D     ? size[2]
                                                    : 1;
    region[1] = GPROF_MAX(region[1], 1);
}

static bool make_image(gprof_replay *replay, gprof_replay_memory *memory)
{
    const gprof_saved_argument *image = memory->first;
    const cl_image_format format = {(cl_uint)image->image_format[1],
                                    (cl_uint)image->image_format[2]};
    cl_image_desc description = {
        .image_type = (cl_uint)image->image_format[0],
        .image_width = image->image_size[0],
        .image_height = image->image_size[1],
        .image_depth = image->image_size[2],
        .image_array_size = image->image_size[3],
    };
    cl_int code = CL_SUCCESS;
    if (description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        /* No pixel is larger than four floats. */
        description.buffer =
            replay->cl.clCreateBuffer(replay->context, CL_MEM_READ_WRITE,
                                      description.image_width * sizeof(cl_float4), NULL, &code);
    }
    memory->object = replay->cl.clCreateImage(replay->context, CL_MEM_READ_WRITE, &format,
                                              &description, NULL, &code);
    size_t pixel = 0;
    if (code == CL_SUCCESS) {
        code = replay->cl.clGetImageInfo(memory->object, CL_IMAGE_ELEMENT_SIZE, sizeof pixel,
                                         &pixel, NULL);
    }
    size_t region[3];
    image_region(image, region);
    memory->bytes = pixel * region[0] * region[1] * region[2];
    return gprof_replay_check(code, "make an image");
}

static bool make_memory(gprof_replay *replay, gprof_replay_memory *memory)
{
    cl_int code = CL_SUCCESS;
    if (memory->first->kind == GPROF_ARGUMENT_BUFFER) {
        memory->object = replay->cl.clCreateBuffer(replay->context, CL_MEM_READ_WRITE,
                                                   memory->bytes, NULL, &code);
    } else if (memory->first->kind == GPROF_ARGUMENT_POINTER) {
        if (replay->cl.clSVMAlloc) {
            memory->pointer =
                replay->cl.clSVMAlloc(replay->context, CL_MEM_READ_WRITE, memory->bytes, 0);
        }
        code = memory->pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    } else if (!make_image(replay, memory)) {
        return false;
    }
    if (code == CL_SUCCESS && !(memory->host = calloc(memory->bytes + 1, 1))) {
        code = CL_OUT_OF_HOST_MEMORY;
    }
    return gprof_replay_check(code, "allocate an argument's memory");
}

uint8_t *gprof_replay_place(const gprof_replay *replay, const gprof_saved_tensor *tensor)
{
    const gprof_replay_memory *memory = replay->memory_of[tensor->argument];
    const uint64_t offset = replay->dump->arguments[tensor->argument].offset + tensor->offset;
    return memory->host + (is_image(memory) ? 0 : offset);
}

static bool fill(const gprof_replay *replay, const gprof_saved_tensor *tensor)
{
    const gprof_replay_memory *memory =
        tensor->argument == GPROF_NO_ARGUMENT ? NULL : replay->memory_of[tensor->argument];
    if (!memory || tensor->layout.span > memory->bytes) {
        return refuse(tensor->argument, "has no room for the tensor that the manifest puts in it");
    }
    void *values = NULL;
    if (gprof_saved_read_values(replay->dump, tensor, &tensor->before, &values) != GPROF_OK) {
        return false;
    }
    if (values) {
        gprof_layout_scatter(&tensor->layout, values, gprof_replay_place(replay, tensor));
    }
    free(values);
    return true;
}

static cl_int transfer(const gprof_replay *replay, const gprof_replay_memory *memory, bool up)
{
    cl_command_queue queue = replay->queue;
    uint8_t *host = memory->host;
    if (memory->pointer) {
        return replay->cl.clEnqueueSVMMemcpy(queue, CL_TRUE, up ? memory->pointer : host,
                                             up ? host : memory->pointer, memory->bytes, 0, NULL,
                                             NULL);
    }
    if (is_image(memory)) {
        size_t region[3];
        image_region(memory->first, region);
        return up ? replay->cl.clEnqueueWriteImage(queue, memory->object, CL_TRUE, origin, region,
                                                   0, 0, host, 0, NULL, NULL)
                  : replay->cl.clEnqueueReadImage(queue, memory->object, CL_TRUE, origin, region, 0,
                                                  0, host, 0, NULL, NULL);
    }
    return up ? replay->cl.clEnqueueWriteBuffer(queue, memory->object, CL_TRUE, 0, memory->bytes,
                                                host, 0, NULL, NULL)
              : replay->cl.clEnqueueReadBuffer(queue, memory->object, CL_TRUE, 0, memory->bytes,
                                               host, 0, NULL, NULL);
}

static bool transfer_all(const gprof_replay *replay, bool up)
{
    for (size_t i = 0; i < GPROF_SAVED_ITEMS_MAX && replay->memories[i].first; i++) {
        if (!gprof_replay_check(transfer(replay, &replay->memories[i], up),
                                up ? "write an argument" : "read an argument back")) {
            return false;
        }
    }
    return true;
}

bool gprof_replay_write(const gprof_replay *replay)
{
    return transfer_all(replay, true);
}

bool gprof_replay_read(gprof_replay *replay)
{
    return transfer_all(replay, false);
}

cl_int gprof_replay_launch(const gprof_replay *replay)
{
    const gprof_launch_shape *shape = &replay->dump->subject.shape;
    *replay->is_running = true;
    signal(SIGALRM, SIG_DFL);
    alarm(replay->timeout_s);
    cl_int code = replay->cl.clEnqueueNDRangeKernel(
        replay->queue, replay->kernel, (cl_uint)shape->dimensions, shape->offset, shape->global,
        shape->local[0] ? shape->local : NULL, 0, NULL, NULL);
    code = code ? code : replay->cl.clFinish(replay->queue);
    alarm(0);
    *replay->is_running = false;
    return code;
}

static cl_int set_value(const gprof_replay *replay, cl_uint index)
{
    const gprof_saved_argument *argument = &replay->dump->arguments[index];
    uint8_t *value = malloc(argument->bytes + 1);
    if (!value) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    for (size_t i = 0; i < argument->bytes; i++) {
        const char digits[] = {argument->hex[2 * i], argument->hex[2 * i + 1], '\0'};
        value[i] = (uint8_t)strtoul(digits, NULL, 16);
    }
    const cl_int code = replay->cl.clSetKernelArg(replay->kernel, index, argument->bytes, value);
    free(value);
    return code;
}

static cl_int set_memory(const gprof_replay *replay, cl_uint index)
{
    const gprof_saved_argument *argument = &replay->dump->arguments[index];
    const gprof_replay_memory *memory = replay->memory_of[index];
    if (memory && memory->pointer) {
        return replay->cl.clSetKernelArgSVMPointer(replay->kernel, index,
                                                   memory->pointer + argument->offset);
    }
    cl_int code = CL_SUCCESS;
    cl_mem object = memory ? memory->object : NULL;
    if (memory && !is_image(memory) && argument->offset != 0) {
        const cl_buffer_region region = {argument->offset, argument->bytes};
        object = replay->cl.clCreateSubBuffer(object, CL_MEM_READ_WRITE,
                                              CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    }
    return code ? code : replay->cl.clSetKernelArg(replay->kernel, index, sizeof object, &object);
}

static cl_int set_argument(const gprof_replay *replay, cl_uint index)
{
    const gprof_saved_argument *argument = &replay->dump->arguments[index];
    if (argument->kind == GPROF_ARGUMENT_VALUE) {
        return set_value(replay, index);
    }
    if (argument->kind == GPROF_ARGUMENT_LOCAL) {
        return replay->cl.clSetKernelArg(replay->kernel, index, argument->bytes, NULL);
    }
    if (argument->kind != GPROF_ARGUMENT_SAMPLER) {
        return set_memory(replay, index);
    }
    cl_int code = CL_SUCCESS;
    const uint64_t *modes = argument->modes;
    cl_sampler sampler = replay->cl.clCreateSampler(replay->context, (cl_bool)modes[0],
                                                    (cl_uint)modes[1], (cl_uint)modes[2], &code);
    return code ? code : replay->cl.clSetKernelArg(replay->kernel, index, sizeof sampler, &sampler);
}

bool gprof_replay_set_arguments(gprof_replay *replay)
{
    const gprof_saved_dump *dump = replay->dump;
    plan_memories(replay);
    bool ok = true;
    for (size_t i = 0; ok && i < GPROF_SAVED_ITEMS_MAX && replay->memories[i].first; i++) {
        ok = make_memory(replay, &replay->memories[i]);
    }
    for (size_t i = 0; ok && i < dump->tensor_count; i++) {
        ok = fill(replay, &dump->tensors[i]);
    }
    ok = ok && gprof_replay_write(replay);
    for (cl_uint i = 0; ok && i < dump->argument_count; i++) {
        ok = gprof_replay_check(set_argument(replay, i), "be set") || refuse(i, gprof_last_error());
    }
    return ok;
}
