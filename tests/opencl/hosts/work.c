/* opencl_work LAUNCHES [replay | usm | usm_by_suffix | exit | kill]: an ordinary OpenCL
 * program, which knows nothing of gprof. It launches on every platform, and then does the named
 * thing on each. */
#include "opencl/fixture.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ITEMS = 32
};

typedef struct work {
    cl_fixture cl;
    cl_kernel add;
    cl_mem values;
    bool asks_by_suffix;
} work;

static void *extension(const work *job, const char *name)
{
    void *function = job->asks_by_suffix
                         ? clGetExtensionFunctionAddress(name)
                         : clGetExtensionFunctionAddressForPlatform(job->cl.platform, name);
    if (!function) {
        fprintf(stderr, "the driver lacks %s\n", name);
        exit(1);
    }
    return function;
}

/* The headers differ on these provisional functions, so their types are spelled out. */
static void replay(const work *job)
{
    void *(*create)(cl_uint, const cl_command_queue *, const void *, cl_int *) =
        extension(job, "clCreateCommandBufferKHR");
    cl_int (*record)(void *, void *, const void *, cl_kernel, cl_uint, const size_t *,
                     const size_t *, const size_t *, cl_uint, const cl_uint *, cl_uint *, void *) =
        extension(job, "clCommandNDRangeKernelKHR");
    cl_int (*finalize)(void *) = extension(job, "clFinalizeCommandBufferKHR");
    cl_int (*enqueue)(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *) =
        extension(job, "clEnqueueCommandBufferKHR");
    cl_int (*release)(void *) = extension(job, "clReleaseCommandBufferKHR");

    cl_int status;
    void *buffer = create(1, &job->cl.queue, NULL, &status);
    CL_OK(status);
    for (size_t items = ITEMS / 2; items <= ITEMS; items *= 2) {
        CL_OK(record(buffer, NULL, NULL, job->add, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
    }
    CL_OK(finalize(buffer));
    for (int i = 0; i < 3; i++) {
        CL_OK(enqueue(0, NULL, buffer, 0, NULL, NULL));
        CL_OK(clFinish(job->cl.queue));
    }
    CL_OK(release(buffer));
}

static void use_usm(const work *job)
{
    void *(*allocate)(cl_context, cl_device_id, const void *, size_t, cl_uint, cl_int *) =
        extension(job, "clDeviceMemAllocINTEL");
    cl_int (*set)(cl_kernel, cl_uint, const void *) =
        extension(job, "clSetKernelArgMemPointerINTEL");
    cl_int (*copy)(cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint,
                   const cl_event *, cl_event *) = extension(job, "clEnqueueMemcpyINTEL");
    cl_int (*release)(cl_context, void *) = extension(job, "clMemBlockingFreeINTEL");

    float values[ITEMS] = {0};
    cl_int status;
    void *memory = allocate(job->cl.context, job->cl.device, NULL, 4096, 0, &status);
    CL_OK(status);
    CL_OK(copy(job->cl.queue, CL_FALSE, memory, values, sizeof values, 0, NULL, NULL));
    CL_OK(set(job->add, 0, memory));
    cl_launch(&job->cl, job->add, ITEMS);
    CL_OK(copy(job->cl.queue, CL_TRUE, values, memory, sizeof values, 0, NULL, NULL));
    CL_OK(release(job->cl.context, memory));
    printf("usm %g\n", values[0]);
}

static work at_exit;

static void launch_at_exit(void)
{
    if (at_exit.add) {
        cl_launch(&at_exit.cl, at_exit.add, ITEMS);
        CL_OK(clFinish(at_exit.cl.queue));
    }
}

static void leave_work_in_flight(const work *job)
{
    cl_event never = clCreateUserEvent(job->cl.context, NULL);
    cl_command_queue queue = cl_new_queue(&job->cl, 0);
    cl_kernel empty = cl_stock_kernel(&job->cl, "empty");
    for (int i = 0; i < 2; i++) {
        CL_OK(clEnqueueNDRangeKernel(queue, empty, 1, NULL, &(size_t){1}, NULL, 1, &never, NULL));
    }
}

static void run_on(cl_platform_id platform, long launches, const char *then)
{
    work job = {.cl = cl_open_platform(platform)};
    float values[ITEMS] = {0};
    const float amount = 1;
    job.add = cl_stock_kernel(&job.cl, "add");
    job.values = cl_new_buffer(&job.cl, sizeof values, values);
    CL_SET(job.add, 0, job.values);
    CL_SET(job.add, 1, amount);
    for (long i = 0; i < launches; i++) {
        cl_launch(&job.cl, job.add, ITEMS);
    }
    CL_OK(clFinish(job.cl.queue));
    if (strcmp(then, "replay") == 0) {
        replay(&job);
    } else if (strncmp(then, "usm", 3) == 0) {
        job.asks_by_suffix = strcmp(then, "usm_by_suffix") == 0;
        use_usm(&job);
    } else if (strcmp(then, "exit") == 0) {
        at_exit = job;
        atexit(launch_at_exit);
        leave_work_in_flight(&job);
        exit(7);
    } else if (strcmp(then, "kill") == 0) {
        leave_work_in_flight(&job);
        raise(SIGKILL);
    }
    CL_OK(clEnqueueReadBuffer(job.cl.queue, job.values, CL_TRUE, 0, sizeof values, values, 0, NULL,
                              NULL));
    printf("sum %g\n", values[0]);
    CL_OK(clReleaseMemObject(job.values));
    CL_OK(clReleaseKernel(job.add));
    cl_close(&job.cl);
}

int main(int argc, char **argv)
{
    cl_platform_id platforms[8];
    cl_uint count = 0;
    CL_OK(clGetPlatformIDs(8, platforms, &count));
    printf("%u platforms\n", count);
    for (cl_uint i = 0; i < count && i < 8; i++) {
        run_on(platforms[i], argc > 1 ? strtol(argv[1], NULL, 10) : 1, argc > 2 ? argv[2] : "");
    }
    return 0;
}
