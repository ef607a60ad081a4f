#include "opencl/fixture.h"

#include <stdio.h>
#include <stdlib.h>

void cl_check(cl_int status, const char *what, const char *file, int line)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s:%d: %s gave %d\n", file, line, what, status);
        abort();
    }
}

cl_fixture cl_open(void)
{
    cl_platform_id platform;
    CL_OK(clGetPlatformIDs(1, &platform, NULL));
    return cl_open_platform(platform);
}

cl_fixture cl_open_platform(cl_platform_id platform)
{
    cl_fixture cl = {.platform = platform};
    cl_int status;
    CL_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &status);
    CL_OK(status);
    cl.queue = cl_new_queue(&cl, 0);
    return cl;
}

void cl_close(const cl_fixture *cl)
{
    CL_OK(clReleaseCommandQueue(cl->queue));
    CL_OK(clReleaseContext(cl->context));
}

cl_command_queue cl_new_queue(const cl_fixture *cl, cl_command_queue_properties properties)
{
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(cl->context, cl->device, properties, &status);
    CL_OK(status);
    return queue;
}

cl_mem cl_new_buffer(const cl_fixture *cl, size_t bytes, const void *contents)
{
    cl_int status;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = clCreateBuffer(cl->context, flags, bytes, (void *)contents, &status);
    CL_OK(status);
    return buffer;
}

static cl_program build_program(const cl_fixture *cl, const char *source, const char *options)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(cl->context, 1, &source, NULL, &status);
    CL_OK(status);
    status = clBuildProgram(program, 1, &cl->device, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[8192] = "";
        clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fprintf(stderr, "%s\n", log);
    }
    CL_OK(status);
    return program;
}

static cl_kernel take_kernel(cl_program program, const char *name)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CL_OK(status);
    CL_OK(clReleaseProgram(program));
    return kernel;
}

cl_kernel cl_build(const cl_fixture *cl, const char *source, const char *options, const char *name)
{
    return take_kernel(build_program(cl, source, options), name);
}

cl_program cl_stock_program(const cl_fixture *cl)
{
    static const char source[] = "kernel void empty(void) {}\n"
                                 "kernel void add(global float *values, float amount) {\n"
                                 "    values[get_global_id(0)] += amount;\n"
                                 "}\n"
                                 "kernel void spin(global float *values, int rounds) {\n"
                                 "    float x = values[get_global_id(0)];\n"
                                 "    for (int i = 0; i < rounds; i++) x = x * 0.5f + 1.0f;\n"
                                 "    values[get_global_id(0)] = x;\n"
                                 "}\n";
    return build_program(cl, source, NULL);
}

cl_kernel cl_stock_kernel(const cl_fixture *cl, const char *name)
{
    return take_kernel(cl_stock_program(cl), name);
}

void cl_launch(const cl_fixture *cl, cl_kernel kernel, size_t items)
{
    CL_OK(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}
