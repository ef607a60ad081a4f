/* export_launches STEPS [FILE]: in each step, 5 `add` kernels on an in-order queue, 4 `spin`
 * kernels that may overlap on an out-of-order one, and a read. With a FILE, ranks 0 to 2 end each
 * step by meeting through it, and each in turn comes late. GPROF_PROFILING chooses the switches. */
#include "opencl/fixture.h"

#include <fcntl.h>
#include <gprof/gprof.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#define ITEMS 64
#define SPINS 4
#define RANKS 3
#define PATIENCE_MS 60000

/* Each rank adds a byte to the file in each step. */
static void reduce(const char *path, long step, bool is_late)
{
    if (is_late) {
        GPROF_SCOPE("load_batch");
        usleep(300000);
    }
    GPROF_SCOPE("AllReduce");
    GPROF_SCOPE("nccl_wait");
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (write(file, "", 1) != 1) {
        exit(1);
    }
    for (int tries = 0; lseek(file, 0, SEEK_END) < RANKS * (step + 1); tries++) {
        if (tries == PATIENCE_MS) {
            exit(1);
        }
        usleep(1000);
    }
    close(file);
}

int main(int argc, char **argv)
{
    if (argc < 2 || gprof_init(NULL) < 0) {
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
        if (rank && argc > 2) {
            reduce(argv[2], step, strtol(rank, NULL, 10) == step % RANKS);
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
