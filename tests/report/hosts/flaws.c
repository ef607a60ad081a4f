/* report_flaws RULE [mended]: a training loop with the flaw that the rule is about, in the op
 * `culprit`. Run it under gprofctl run. */
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    STEPS = 12,
    ITEMS = 1 << 16,
    PARTS = 40
};

static cl_fixture cl;
static cl_kernel spin;
static cl_mem values;
static float staging[ITEMS];
static bool mended;
static int rounds_per_ms = 1;

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void compute_shaped(int rounds, size_t items, const size_t *group, cl_event *done)
{
    CL_SET(spin, 1, rounds);
    CL_OK(clEnqueueNDRangeKernel(cl.queue, spin, 1, NULL, &items, group, 0, NULL, done));
}

/* One work-item, so that a CPU device leaves the host a core. */
static void compute(double ms)
{
    compute_shaped((int)(ms * rounds_per_ms), 1, NULL, NULL);
}

static void calibrate(void)
{
    enum {
        ROUNDS = 2000000
    };
    for (int i = 0; i < 2; i++) {
        const double start = now_ms();
        compute_shaped(ROUNDS, 1, NULL, NULL);
        CL_OK(clFinish(cl.queue));
        rounds_per_ms = (int)(ROUNDS / (now_ms() - start));
    }
}

/* Each part has host work, which runs beside the device unless the host has just waited. */
static void in_parts(void (*between)(void))
{
    for (int i = 0; i < PARTS; i++) {
        compute(0.3);
        between();
        for (const double end = now_ms() + 0.1; now_ms() < end;) {
        }
    }
}

static void read_part(void)
{
    CL_OK(clEnqueueReadBuffer(cl.queue, values, !mended, 0, 1 << 15, staging, 0, NULL, NULL));
}

static void write_part(void)
{
    CL_OK(clEnqueueWriteBuffer(cl.queue, values, !mended, 0, 1 << 15, staging, 0, NULL, NULL));
}

static void wait_for_part(void)
{
    CL_OK(mended ? clFlush(cl.queue) : clFinish(cl.queue));
}

static void blocking_read(void)
{
    in_parts(read_part);
}

static void blocking_write(void)
{
    in_parts(write_part);
}

static void needless_wait(void)
{
    in_parts(wait_for_part);
}

static void late_host(void)
{
    compute(mended ? 20 : 0);
    CL_OK(clFlush(cl.queue));
    usleep(15000);
    compute(mended ? 0 : 20);
}

static void tiny_kernels(void)
{
    for (int i = 0; i < (mended ? 1 : 2000); i++) {
        compute(0);
        for (const double end = now_ms() + 0.01; now_ms() < end;) {
        }
    }
}

static void small_transfers(void)
{
    const size_t bytes = mended ? sizeof staging : 128;
    for (size_t at = 0; at < sizeof staging; at += bytes) {
        CL_OK(clEnqueueWriteBuffer(cl.queue, values, CL_FALSE, at, bytes, (char *)staging + at, 0,
                                   NULL, NULL));
    }
}

static void busy_polling(void)
{
    cl_event done;
    compute_shaped(10 * rounds_per_ms, 1, NULL, &done);
    CL_OK(mended ? clWaitForEvents(1, &done) : clFlush(cl.queue));
    for (cl_int state = CL_QUEUED; state > CL_COMPLETE;) {
        CL_OK(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    }
    CL_OK(clReleaseEvent(done));
}

static void small_grid(void)
{
    compute_shaped(20 * rounds_per_ms, mended ? ITEMS : 64, NULL, NULL);
}

static void work_group_size(void)
{
    compute_shaped(20 * rounds_per_ms, 64000, &(size_t){mended ? 64 : 40}, NULL);
}

static void host_memory_argument(void)
{
    cl_mem buffer =
        clCreateBuffer(cl.context, mended ? 0 : CL_MEM_ALLOC_HOST_PTR, sizeof staging, NULL, NULL);
    CL_SET(spin, 0, buffer);
    compute(1);
    CL_SET(spin, 0, values);
    CL_OK(clReleaseMemObject(buffer));
}

static void build_in_step(void)
{
    static bool is_built;
    if (!mended || !is_built) {
        CL_OK(clReleaseKernel(cl_stock_kernel(&cl, "empty")));
    }
    is_built = true;
}

static void allocation_in_step(void)
{
    if (!mended) {
        CL_OK(clReleaseMemObject(cl_new_buffer(&cl, 4096, NULL)));
    }
}

static void leak_a_buffer(void)
{
    cl_mem buffer = cl_new_buffer(&cl, 4096, NULL);
    CL_OK(mended ? clReleaseMemObject(buffer) : CL_SUCCESS);
}

static void unreleased_objects(void)
{
    cl_event done;
    compute_shaped(1, 1, NULL, &done);
    CL_OK(mended ? clReleaseEvent(done) : CL_SUCCESS);
}

static void failed_call(void)
{
    clSetKernelArg(spin, mended ? 1 : 9, sizeof rounds_per_ms, &rounds_per_ms);
}

static void deprecated_call(void)
{
    CL_OK(mended ? clEnqueueBarrierWithWaitList(cl.queue, 0, NULL, NULL)
                 : clEnqueueBarrier(cl.queue));
}

#define FLAW(rule)  \
    {               \
#rule, rule \
    }
static const struct {
    const char *rule;
    void (*plant)(void);
} flaws[] = {
    FLAW(blocking_read),
    FLAW(blocking_write),
    FLAW(needless_wait),
    FLAW(late_host),
    FLAW(tiny_kernels),
    FLAW(small_transfers),
    FLAW(busy_polling),
    FLAW(small_grid),
    FLAW(work_group_size),
    FLAW(host_memory_argument),
    FLAW(build_in_step),
    FLAW(allocation_in_step),
    FLAW(unreleased_objects),
    FLAW(failed_call),
    FLAW(deprecated_call),
    {"memory_leak", leak_a_buffer},
    {"memory_growth", leak_a_buffer},
};

static void train(void (*plant)(void))
{
    cl = cl_open();
    spin = cl_stock_kernel(&cl, "spin");
    values = cl_new_buffer(&cl, sizeof staging, staging);
    CL_SET(spin, 0, values);
    calibrate();
    for (uint64_t step = 0; step < STEPS; step++) {
        gprof_step_begin(step);
        const gprof_range range = gprof_range_begin("culprit");
        plant();
        gprof_range_end(range);
        compute(10);
        CL_OK(clEnqueueReadBuffer(cl.queue, values, CL_TRUE, 0, 4, staging, 0, NULL, NULL));
        gprof_step_end();
    }
    CL_OK(clReleaseMemObject(values));
    CL_OK(clReleaseKernel(spin));
    cl_close(&cl);
}

int main(int argc, char **argv)
{
    mended = argc > 2;
    for (size_t i = 0; argc > 1 && i < sizeof flaws / sizeof *flaws; i++) {
        if (strcmp(argv[1], flaws[i].rule) == 0) {
            train(flaws[i].plant);
            return 0;
        }
    }
    fputs("name a rule\n", stderr);
    return 2;
}
