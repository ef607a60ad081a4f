/* gate_shapes SHAPE PLANT: small programs on the first OpenCL device, for ../gate.sh.
 *
 * SHAPE  device   long kernels, and a wait in each step
 *        host     many short kernels between the host's own work, and a read-back in each step
 *        ahead    a host that waits only at the end, and marks no steps
 *        uneven   steps whose sizes differ by up to three times
 * PLANT  none
 *        work     all of the program's own work, on the host and the device, is 15% more
 *        stall    every eighth step stalls for 15% of the time that those eight took; a host that
 *                 runs ahead hides that, so it is not for `ahead` */
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEPS 96
#define STALL_EVERY 8

static const char source[] =
    "#define BODY { float v = x[get_global_id(0)]; \\\n"
    "  for (int i = 0; i < rounds; i++) v = v * 0.999f + 0.5f; x[get_global_id(0)] = v; }\n"
    "kernel void scores(global float *x, int rounds) BODY\n"
    "kernel void matmul(global float *x, int rounds) BODY\n";

typedef struct shape {
    const char *name;
    int layers;
    int rounds;      /* of a kernel */
    int host_rounds; /* before each launch */
    bool waits;
    bool is_uneven;
} shape;

static const shape shapes[] = {
    {"device", 2, 100000, 1000, true, false},
    {"host", 12, 1000, 20000, true, false},
    {"ahead", 2, 100000, 1000, false, false},
    {"uneven", 4, 40000, 4000, true, true},
};

static void work_on_host(int rounds)
{
    volatile float value = 0;
    for (int i = 0; i < rounds; i++) {
        value = value * 0.999F + 0.5F;
    }
}

static void run_op(const cl_fixture *cl, const char *name, cl_kernel kernel, int rounds,
                   int host_rounds)
{
    const gprof_range op = gprof_range_begin(name);
    work_on_host(host_rounds);
    CL_SET(kernel, 1, rounds);
    cl_launch(cl, kernel, 1);
    gprof_range_end(op);
}

static void stall_for(uint64_t ns)
{
    GPROF_SCOPE("checkpoint");
    for (const uint64_t end = gprof_device_host_ns() + ns; gprof_device_host_ns() < end;) {
    }
}

static void run(const shape *chosen, double more, bool stalls)
{
    const cl_fixture cl = cl_open();
    cl_kernel scores = cl_build(&cl, source, NULL, "scores");
    cl_kernel matmul = cl_build(&cl, source, NULL, "matmul");
    float value = 0;
    cl_mem x = cl_new_buffer(&cl, sizeof value, &value);
    CL_SET(scores, 0, x);
    CL_SET(matmul, 0, x);
    uint64_t round_began = gprof_device_host_ns();
    for (int step = 0; step < STEPS; step++) {
        const double size = more * (chosen->is_uneven ? 0.5 + step * 37 % 11 / 10.0 : 1);
        const int rounds = (int)(chosen->rounds * size);
        const int host_rounds = (int)(chosen->host_rounds * size);
        if (chosen->waits) {
            gprof_step_begin((uint64_t)step);
        }
        for (int layer = 0; layer < chosen->layers; layer++) {
            run_op(&cl, "attention", scores, rounds, host_rounds);
            run_op(&cl, "mlp", matmul, 2 * rounds, host_rounds);
        }
        if (chosen->waits) {
            CL_OK(
                clEnqueueReadBuffer(cl.queue, x, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
        }
        if (step == 0) { /* its first launches are no measure for a stall */
            CL_OK(clFinish(cl.queue));
            round_began = gprof_device_host_ns();
        } else if (stalls && step % STALL_EVERY == STALL_EVERY - 1) {
            stall_for((gprof_device_host_ns() - round_began) * 15 / 100);
            round_began = gprof_device_host_ns();
        }
        gprof_step_end();
    }
    CL_OK(clFinish(cl.queue));
    clReleaseMemObject(x);
    clReleaseKernel(scores);
    clReleaseKernel(matmul);
    cl_close(&cl);
}

int main(int count, char **words)
{
    for (size_t i = 0; count > 2 && i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(words[1], shapes[i].name) == 0) {
            run(&shapes[i], strcmp(words[2], "work") == 0 ? 1.15 : 1,
                strcmp(words[2], "stall") == 0);
            return 0;
        }
    }
    fputs("usage: gate_shapes device|host|ahead|uneven none|work|stall\n", stderr);
    return 2;
}
