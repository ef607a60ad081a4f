/* export_launches STEPS: in each step, 5 `add` kernels on an in-order queue, 4 `spin` kernels that
 * may overlap on an out-of-order one, and a read. With RANK set, each step ends in an all_reduce
 * that one rank in three, in turn, comes late to. GPROF_PROFILING chooses the switches. */
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#define ITEMS 64
#define SPINS 4

static void reduce(bool is_late)
{
    if (is_late) {
        GPROF_SCOPE("load_batch");
        usleep(20000);
    }
    GPROF_SCOPE("AllReduce");
    GPROF_SCOPE("nccl_wait");
    usleep(is_late ? 0 : 20000);
}

int main(int argc, char **argv)
{
    if (argc != 2 || gprof_init(NULL) < 0) {
        return 2;
    }
    const char *rank = getenv("RANK");
    const cl_fixture cl = cl_open();
    cl_fixture unordered = cl;
    unordered.queue = cl_new_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel add = cl_stock_kernel(&cl, "add");
    cl_kernel spin = cl_stock_kernel(&cl, "spin");
    float values[ITEMS] = {0};
    cl_mem buffers[SPINS];
    for (int i = 0; i < SPINS; i++) {
        buffers[i] = cl_new_buffer(&cl, sizeof values, values);
    }
    const float amount = 1;
    const int rounds = 1000000;
    CL_SET(add, 0, buffers[0]);
    CL_SET(add, 1, amount);
    CL_SET(spin, 1, rounds);

    for (long step = 0; step < strtol(argv[1], NULL, 10); step++) {
        gprof_step_begin((uint64_t)step);
        gprof_range range = gprof_range_begin("in_order");
        for (int i = 0; i < 5; i++) {
            cl_launch(&cl, add, ITEMS);
        }
        CL_OK(clEnqueueReadBuffer(cl.queue, buffers[0], CL_TRUE, 0, sizeof values, values, 0, NULL,
                                  NULL));
        gprof_range_end(range);

        range = gprof_range_begin("overlapping");
        for (int i = 0; i < SPINS; i++) {
            CL_SET(spin, 0, buffers[i]);
            cl_launch(&unordered, spin, 1);
        }
        CL_OK(clFinish(unordered.queue));
        gprof_range_end(range);
        if (rank) {
            reduce(strtol(rank, NULL, 10) == step % 3);
        }
        gprof_step_end();
    }

    for (int i = 0; i < SPINS; i++) {
        CL_OK(clReleaseMemObject(buffers[i]));
    }
    CL_OK(clReleaseKernel(add));
    CL_OK(clReleaseKernel(spin));
    CL_OK(clReleaseCommandQueue(unordered.queue));
    cl_close(&cl);
    return gprof_shutdown() < 0;
}
