/* A context, a queue and kernels on the first OpenCL device, through the real loader.
 *
 * It needs no Criterion, so hosts and benchmarks can use it too: link `gprof_opencl_fixture`. A
 * failure prints its place and code, and aborts. */
#ifndef GPROF_TESTS_OPENCL_FIXTURE_H
#define GPROF_TESTS_OPENCL_FIXTURE_H

#include <CL/cl.h>
#include <CL/cl_ext.h>

#define CL_OK(call) cl_check(call, #call, __FILE__, __LINE__)
void cl_check(cl_int status, const char *what, const char *file, int line);

typedef struct cl_fixture {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order, and made without the profiling flag */
} cl_fixture;

/* Start gprof first, if the queue is to be timed. */
cl_fixture cl_open(void);
cl_fixture cl_open_platform(cl_platform_id platform);
void cl_close(const cl_fixture *cl);

cl_command_queue cl_new_queue(const cl_fixture *cl, cl_command_queue_properties properties);

/* `contents` may be NULL. */
cl_mem cl_new_buffer(const cl_fixture *cl, size_t bytes, const void *contents);

/* The kernel holds the only reference to its program. `options` may be NULL. */
cl_kernel cl_build(const cl_fixture *cl, const char *source, const char *options, const char *name);

/* Kernels that many tests share, so that the driver's cache serves them all:
 *   empty()
 *   add(global float *values, float amount)
 *   spin(global float *values, int rounds) */
cl_kernel cl_stock_kernel(const cl_fixture *cl, const char *name);
cl_program cl_stock_program(const cl_fixture *cl);

#define CL_SET(kernel, index, variable) \
    CL_OK(clSetKernelArg(kernel, index, sizeof(__typeof__(variable)), &(variable)))

/* One dimension, on the fixture's queue, without an event or a wait. */
void cl_launch(const cl_fixture *cl, cl_kernel kernel, size_t items);

#endif
