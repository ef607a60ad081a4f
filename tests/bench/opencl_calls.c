/* What a driver call costs, bare and traced with its arguments. The call is clSetKernelArg, whose
 * wrapper encodes it. The query is clGetKernelInfo, which takes the way of all other functions. */
#include "bench/bench.h"

#include "bench/threads.h"
#include "core/base/common.h"
#include "opencl/fixture.h"

#define OFF "{}"
#define TRACED "{\"profiling\": {\"api\": true}}"
#define PEER "Intercept Layer -ccl"

static cl_fixture cl;
static cl_kernel kernels[BENCH_THREADS];

static void open_device(void)
{
    cl = cl_open();
    kernels[0] = cl_stock_kernel(&cl, "add");
}

static void open_device_for_threads(void)
{
    cl = cl_open();
    for (size_t i = 0; i < BENCH_THREADS; i++) {
        kernels[i] = cl_stock_kernel(&cl, "add");
    }
}

static void *call(void *argument)
{
    const bench_share *share = argument;
    cl_int status = CL_SUCCESS;
    for (uint64_t i = 0; i < share->operations; i++) {
        const float amount = (float)(i % 1024);
        status |= clSetKernelArg(kernels[share->thread], 1, sizeof amount, &amount);
    }
    CL_OK(status);
    return NULL;
}

static void one_thread(uint64_t operations)
{
    call(&(bench_share){.operations = operations});
}

static void many_threads(uint64_t operations)
{
    bench_on_threads(call, operations);
}

static void query(uint64_t operations)
{
    cl_int status = CL_SUCCESS;
    for (uint64_t i = 0; i < operations; i++) {
        cl_uint count = 0;
        status |= clGetKernelInfo(kernels[0], CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    }
    CL_OK(status);
}

static double added_to_query(void)
{
    return bench_median("query, traced") - bench_median("query, bare");
}

static void state_targets(void)
{
    const double bare = bench_median("bare");
    const double traced = bench_median("traced");
    bench_figure("off", bench_median("off") / bare, "x bare");
    bench_at_most("tracing adds", (traced - bare) / bench_median("floor"), 1.35, "x the floor");
    bench_figure("tracing a query adds", added_to_query() / bench_median("floor"), "x the floor");
    bench_at_least("the Intercept Layer adds", (bench_median(PEER) - bare) / (traced - bare), 16,
                   "x as much");
    bench_at_most("8 threads, traced", bench_median("traced, 8 threads") / traced, 1.2,
                  "x one thread");
    bench_figure("8 threads, bare", bench_median("bare, 8 threads") / bare, "x one thread");
    bench_at_most("trace size, as compressed", bench_reported("traced", "trace bytes"), 16,
                  "bytes a call");
}

static void guard_instructions(void)
{
    const double bare = bench_median("bare");
    bench_at_most("off, inside gprof", bench_reported("off", "own instructions"), 0,
                  "instructions");
    bench_at_most("tracing adds", bench_median("traced") - bare, 210, "instructions");
    bench_at_most("tracing a query adds", added_to_query(), 300, "instructions");
}

int main(int argc, char **argv)
{
    const bench_case cases[] = {
        BENCH_FLOOR,
        {"bare", 2000000, one_thread, .setup = open_device, .counted = true},
        {"off", 2000000, one_thread, OFF, open_device, .counted = true},
        {"traced", 500000, one_thread, TRACED, open_device, .counted = true},
        {"query, bare", 2000000, query, .setup = open_device, .counted = true},
        {"query, traced", 500000, query, TRACED, open_device, .counted = true},
        {PEER, 50000, one_thread, .setup = open_device, BENCH_UNDER_CLILOADER("-ccl")},
        {"bare, 8 threads", 1000000, many_threads, .setup = open_device_for_threads,
         .skip = bench_too_few_cores()},
        {"traced, 8 threads", 250000, many_threads, TRACED, open_device_for_threads,
         .skip = bench_too_few_cores()},
    };
    bench_run(argc, argv, "OpenCL calls", cases, GPROF_COUNT(cases));
    if (bench_counting()) {
        guard_instructions();
    } else {
        state_targets();
    }
    bench_at_least("recorded", 100 * bench_reported("traced", "records"), 100, "% of calls");
    return bench_status();
}
