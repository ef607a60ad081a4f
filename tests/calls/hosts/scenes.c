/* Short programs for the tests of the controls and of .atp, chosen by the first argument. */
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_fixture cl;

static void poll_event(cl_event event, int times)
{
    for (int i = 0; i < times; i++) {
        cl_int state = 0;
        CL_OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    }
}

static void die_polling(void)
{
    poll_event(clCreateUserEvent(cl.context, NULL), 5000);
    raise(SIGKILL);
}

static void *flush_thrice(void *unused)
{
    for (int i = 0; i < 3; i++) {
        CL_OK(clFlush(cl.queue));
    }
    return unused;
}

/* Prints the line of its launch. */
static void train(void)
{
    static float values[1024];
    const float amount = 1;
    const size_t global = 1024;
    const size_t local = 64;
    cl_mem buffer = cl_new_buffer(&cl, sizeof values, NULL);
    cl_kernel kernel =
        cl_build(&cl,
                 "/* (a;b) \"\\\" \xff = ) \xe2\x82\xac\xe2\x82\xac\xe2\x82\xac */\n"
                 "kernel void add(global float *v, float x) { v[get_global_id(0)] += x; }",
                 NULL, "add");
    CL_SET(kernel, 0, buffer);
    CL_SET(kernel, 1, amount);
    for (uint64_t step = 0; step < 2; step++) {
        gprof_step_begin(step);
        const gprof_range outer = gprof_range_begin("layer one\n=====x=====");
        const gprof_range inner = gprof_range_begin("");
        CL_OK(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL,
                                   NULL));
        gprof_range_end(inner);
        const size_t *group = step == 0 ? &local : NULL;
        printf("%d\n", __LINE__ + 1);
        clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &global, group, 0, NULL, NULL);
        gprof_range_end(outer);
        CL_OK(clFinish(cl.queue));
        gprof_step_end();
    }
    clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 1 << 20, 4, values, 0, NULL, NULL);
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, NULL));
    CL_OK(clFinish(cl.queue));
    clSVMFree(cl.context, clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 8, 0));
    poll_event(clCreateUserEvent(cl.context, NULL), 40);

    pthread_t thread;
    if (pthread_create(&thread, NULL, flush_thrice, NULL) != 0 || pthread_join(thread, NULL) != 0) {
        abort();
    }
}

static void storm(long count)
{
    cl_kernel kernel = cl_stock_kernel(&cl, "spin");
    for (int i = 0; i < count; i++) {
        CL_SET(kernel, 1, i);
    }
}

int main(int argc, char **argv)
{
    cl = cl_open();
    if (argc == 2 && strcmp(argv[1], "die-polling") == 0) {
        die_polling();
    } else if (argc == 2 && strcmp(argv[1], "train") == 0) {
        train();
    } else if (argc == 3 && strcmp(argv[1], "storm") == 0) {
        storm(strtol(argv[2], NULL, 10));
    } else {
        return 2;
    }
    return 0;
}
