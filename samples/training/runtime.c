#include "runtime.h"

#include <gprof/gprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLATFORMS_MAX = 8,
    KERNELS_MAX = 16,
    BLOCKS_MAX = 64
};

static const char source[] = {
#include "kernels.inc"
    0};

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static cl_kernel kernels[KERNELS_MAX];
static char kernel_names[KERNELS_MAX][32];
static cl_uint kernel_count;

static gprof_pool pool;
static struct block {
    cl_mem buffer;
    size_t bytes;
    bool in_use;
} blocks[BLOCKS_MAX];
static size_t block_count;

static void check(cl_int status, const char *doing)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "train: OpenCL error %d while %s\n", status, doing);
        exit(EXIT_FAILURE);
    }
}

static cl_device_id find_device(cl_device_type type)
{
    cl_platform_id platforms[PLATFORMS_MAX];
    cl_uint count = 0;
    check(clGetPlatformIDs(PLATFORMS_MAX, platforms, &count), "looking for a driver");
    for (cl_uint i = 0; i < count && i < PLATFORMS_MAX; i++) {
        cl_device_id device = NULL;
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) {
            return device;
        }
    }
    return NULL;
}

static void build_kernels(void)
{
    GPROF_SCOPE("build kernels");
    cl_int status = CL_SUCCESS;
    const char *text = source;
    program = clCreateProgramWithSource(context, 1, &text, NULL, &status);
    check(status, "making the program");
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "building the program");
    check(clCreateKernelsInProgram(program, KERNELS_MAX, kernels, &kernel_count), "making kernels");
    for (cl_uint i = 0; i < kernel_count; i++) {
        check(clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof kernel_names[i],
                              kernel_names[i], NULL),
              "naming kernels");
    }
}

const char *runtime_open(void)
{
    static char name[256];
    cl_device_id device = find_device(CL_DEVICE_TYPE_GPU);
    if (!device) {
        device = find_device(CL_DEVICE_TYPE_ALL);
    }
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "looking for a device");

    cl_int status = CL_SUCCESS;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");
    build_kernels();
    pool = gprof_pool_create("tensors");
    return name;
}

void runtime_close(void)
{
    check(clFinish(queue), "waiting for the device");
    for (size_t i = 0; i < block_count; i++) {
        gprof_pool_release(pool, blocks[i].buffer);
        clReleaseMemObject(blocks[i].buffer);
    }
    for (cl_uint i = 0; i < kernel_count; i++) {
        clReleaseKernel(kernels[i]);
    }
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static cl_kernel find_kernel(const char *name)
{
    for (cl_uint i = 0; i < kernel_count; i++) {
        if (strcmp(kernel_names[i], name) == 0) {
            return kernels[i];
        }
    }
    return NULL;
}

void runtime_launch(const char *kernel, tensor shape, const argument *arguments)
{
    cl_kernel found = find_kernel(kernel);
    for (cl_uint i = 0; arguments[i].value; i++) {
        check(clSetKernelArg(found, i, arguments[i].size, arguments[i].value), "setting arguments");
    }
    const size_t global[] = {shape.columns, shape.rows};
    check(clEnqueueNDRangeKernel(queue, found, 2, NULL, global, NULL, 0, NULL, NULL), "launching");
}

size_t tensor_bytes(tensor measured)
{
    return sizeof(float) * measured.rows * measured.columns;
}

/* The queue runs in order, so a freed block can be handed out again at once. */
static struct block *take_block(size_t bytes)
{
    for (size_t i = 0; i < block_count; i++) {
        if (!blocks[i].in_use && blocks[i].bytes == bytes) {
            return &blocks[i];
        }
    }
    check(block_count < BLOCKS_MAX ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "growing the pool");
    cl_int status = CL_SUCCESS;
    struct block *block = &blocks[block_count++];
    block->bytes = bytes;
    block->buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    check(status, "allocating");
    gprof_pool_reserve(pool, block->buffer, bytes);
    return block;
}

tensor tensor_new(const char *name, int rows, int columns)
{
    tensor made = {.rows = rows, .columns = columns};
    struct block *block = take_block(tensor_bytes(made));
    block->in_use = true;
    made.buffer = block->buffer;
    gprof_pool_alloc(pool, block->buffer, 0, block->bytes, name);
    return made;
}

void tensor_free(tensor freed)
{
    gprof_pool_free(pool, freed.buffer, 0);
    for (size_t i = 0; i < block_count; i++) {
        if (blocks[i].buffer == freed.buffer) {
            blocks[i].in_use = false;
        }
    }
}

void tensor_write(tensor to, int first_row, int rows, const void *values, bool wait)
{
    const size_t row_bytes = sizeof(float) * to.columns;
    check(clEnqueueWriteBuffer(queue, to.buffer, wait, first_row * row_bytes, rows * row_bytes,
                               values, 0, NULL, NULL),
          "uploading");
}

void tensor_read(tensor from, void *values)
{
    check(clEnqueueReadBuffer(queue, from.buffer, CL_TRUE, 0, tensor_bytes(from), values, 0, NULL,
                              NULL),
          "downloading");
}
