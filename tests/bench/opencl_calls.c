/* What a driver call costs, bare and traced with its arguments. The call is clSetKernelArg. */
#include "bench/bench.h"

#include "core/base/common.h"
#include "opencl/fixture.h"

#include <pthread.h>
#include <sched.h>

#define OFF "{}"
#define TRACED "{\"profiling\": {\"api\": true}}"
#define PEER "Intercept Layer -ccl"

enum {
    THREADS = 8
};

static cl_fixture cl;
static struct caller {
    cl_kernel kernel;
    uint64_t operations;
} callers[THREADS];

static void open_device(void)
{
    cl = cl_open();
    callers[0].kernel = cl_stock_kernel(&cl, "add");
}

static void open_device_for_threads(void)
{
    cl = cl_open();
    for (size_t i = 0; i < THREADS; i++) {
        callers[i].kernel = cl_stock_kernel(&cl, "add");
    }
}

static void *call(void *argument)
{
    const struct caller *caller = argument;
    cl_int status = CL_SUCCESS;
    for (uint64_t i = 0; i < caller->operations; i++) {
        const float amount = (float)(i % 1024);
        status |= clSetKernelArg(caller->kernel, 1, sizeof amount, &amount);
    }
    CL_OK(status);
    return NULL;
}

static void one_thread(uint64_t operations)
{
    callers[0].operations = operations;
    call(&callers[0]);
}

/* An operation is one call on each thread, so the figure is what each thread pays a call. */
static void many_threads(uint64_t operations)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        callers[i].operations = operations;
        if (pthread_create(&threads[i], NULL, call, &callers[i]) != 0) {
            bench_fail("cannot start a thread");
        }
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

static const char *too_few_cores(void)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores) > THREADS ? NULL : "it needs more than 8 cores";
}

static void state_targets(void)
{
    const double bare = bench_median("bare");
    const double traced = bench_median("traced");
    bench_figure("off", bench_median("off") / bare, "x bare");
    bench_at_most("tracing adds", (traced - bare) / bench_median("floor"), 1.7, "x the floor");
    bench_at_least("a traced call under the Intercept Layer takes", bench_median(PEER) / traced, 15,
                   "x as long");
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
    bench_at_most("tracing adds", bench_median("traced") - bare, 275, "instructions");
}

int main(int argc, char **argv)
{
    const bench_case cases[] = {
        BENCH_FLOOR,
        {"bare", 2000000, one_thread, .setup = open_device, .counted = true},
        {"off", 2000000, one_thread, OFF, open_device, .counted = true},
        {"traced", 500000, one_thread, TRACED, open_device, .counted = true},
        {PEER, 50000, one_thread, .setup = open_device, BENCH_UNDER_CLILOADER("-ccl")},
        {"bare, 8 threads", 1000000, many_threads, .setup = open_device_for_threads,
         .skip = too_few_cores()},
        {"traced, 8 threads", 250000, many_threads, TRACED, open_device_for_threads,
         .skip = too_few_cores()},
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
