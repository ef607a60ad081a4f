/* The first OpenCL device, for the soak. */
#include "opencl/fixture.h"
#include "soak.h"

#include <stdlib.h>

struct soak_worker {
    cl_fixture cl;
    cl_kernel kernel;
    cl_mem buffer;
};

static cl_fixture shared;
static cl_program program;

void soak_open(void)
{
    shared = cl_open();
    program = cl_stock_program(&shared);
}

void soak_close(void)
{
    CL_OK(clReleaseProgram(program));
    cl_close(&shared);
}

soak_worker *soak_hire(void)
{
    soak_worker *worker = calloc(1, sizeof *worker);
    if (!worker) {
        abort();
    }
    worker->cl = shared;
    worker->cl.queue = cl_new_queue(&shared, 0);
    worker->buffer = cl_new_buffer(&shared, sizeof(float), &(float){0});
    return worker;
}

static void release_kernel(const soak_worker *worker)
{
    if (worker->kernel) {
        CL_OK(clReleaseKernel(worker->kernel));
    }
}

void soak_dismiss(soak_worker *worker)
{
    release_kernel(worker);
    CL_OK(clReleaseMemObject(worker->buffer));
    CL_OK(clReleaseCommandQueue(worker->cl.queue));
    free(worker);
}

void soak_compile(soak_worker *worker)
{
    release_kernel(worker);
    cl_int status = CL_SUCCESS;
    worker->kernel = clCreateKernel(program, "add", &status);
    CL_OK(status);
    const float amount = 1;
    CL_SET(worker->kernel, 0, worker->buffer);
    CL_SET(worker->kernel, 1, amount);
}

void soak_step(soak_worker *worker)
{
    for (int i = 0; i < SOAK_STEP; i++) {
        cl_launch(&worker->cl, worker->kernel, 1);
    }
    CL_OK(clFinish(worker->cl.queue));
}
