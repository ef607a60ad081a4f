/* What an empty launch costs, with its share of the wait, under each way of timing it. */
#include "bench/bench.h"
#include "bench/launches.h"

#include <stdio.h>

#define OFF "{}"
#define TIMED "{\"profiling\": {\"task_time\": true}}"
#define BUDGET "{\"profiling\": {\"task_time\": true}, \"overhead_percent\": 2}"

#define LITE "{\"dump\": {\"lite_exception\": true}}"

#define SELF "the program times each itself"
#define HELD "timed, while nothing ends"
#define PEER "Intercept Layer -d -cdt"

enum {
    LAUNCHES = 10000
};

static cl_command_queue profiling_queue;

static void open_for_self_timing(void)
{
    storm_open();
    profiling_queue = cl_new_queue(&storm_cl, CL_QUEUE_PROFILING_ENABLE);
}

static void self_timed_storm(uint64_t launches)
{
    cl_event events[STORM_BATCH];
    for (uint64_t done = 0; done < launches; done += STORM_BATCH) {
        const size_t count = GPROF_MIN(launches - done, STORM_BATCH);
        storm_batch(profiling_queue, count, events);
        cl_int status = CL_SUCCESS;
        for (size_t i = 0; i < count; i++) {
            cl_ulong time = 0;
            status |= clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof time,
                                              &time, NULL);
            status |= clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof time,
                                              &time, NULL);
            status |= clReleaseEvent(events[i]);
        }
        CL_OK(status);
    }
}

/* No launch can end before the gate opens, so this counts the hook without the harvest. */
static cl_event gate;

static void held_storm(uint64_t launches)
{
    const size_t items = 1;
    gate = clCreateUserEvent(storm_cl.context, NULL);
    for (uint64_t i = 0; i < launches; i++) {
        CL_OK(clEnqueueNDRangeKernel(storm_cl.queue, storm_kernel, 1, NULL, &items, NULL, i == 0,
                                     i == 0 ? &gate : NULL, NULL));
    }
}

static void open_gate(void)
{
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(storm_cl.queue));
    CL_OK(clReleaseEvent(gate));
}

static void print_device(void)
{
    const cl_fixture cl = cl_open();
    char name[256];
    char driver[256];
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CL_OK(clGetDeviceInfo(cl.device, CL_DRIVER_VERSION, sizeof driver, driver, NULL));
    printf("  on %s, driver %s; the targets for time are a GPU's\n", name, driver);
    cl_close(&cl);
}

static void state_targets(void)
{
    print_device();
    bench_figure("off, with the queue's profiling flag", bench_ratio("off", "bare"), "x bare");
    bench_at_most("timed, against the program timing each itself", bench_ratio("timed", SELF), 1.03,
                  "x");
    bench_at_most("timed, against the Intercept Layer", bench_ratio("timed", PEER), 1, "x");
    bench_at_most("overhead_percent 2", bench_ratio("overhead_percent 2", "bare"), 1.03, "x bare");
    bench_figure("overhead_percent 2 timed", 100 * bench_reported("overhead_percent 2", "timed"),
                 "% of launches");
    bench_at_most("lite_exception", bench_ratio("lite_exception", "bare"), 1.02, "x bare");
    bench_at_most("trace size, as compressed", bench_reported("timed", "trace bytes"), 32,
                  "bytes a launch");
    bench_at_most("the same, with run's default switches",
                  bench_reported("run's default switches", "trace bytes"), 32, "bytes a launch");
}

/* The driver's own count moves with its threads' timing, so the bounds are on gprof's. That for the
 * harvest allows for the caller reading every time itself, one by one while the device works on,
 * which takes the most instructions but none of the program's time. */
static void guard_instructions(void)
{
    const double bare = bench_median("bare");
    const double added = bench_median("timed") - bare;
    bench_at_most("off, inside gprof", bench_reported("off", "own instructions"), 0,
                  "instructions");
    bench_at_most("timed, inside gprof's hook", bench_reported(HELD, "own instructions"), 710,
                  "instructions");
    bench_at_most("  with the harvest", bench_reported("timed", "own instructions"), 1700,
                  "instructions");
    bench_at_most("lite_exception, inside gprof",
                  bench_reported("lite_exception", "own instructions"), 530, "instructions");
    bench_figure("timing adds, with the driver's part", added, "instructions");
    bench_at_most("of what the Intercept Layer adds", added / (bench_median(PEER) - bare), 0.25,
                  "x");
}

int main(int argc, char **argv)
{
    const bench_case cases[] = {
        {"bare", LAUNCHES, storm, .setup = storm_open, .counted = true},
        {"off", LAUNCHES, storm, OFF, storm_open, .counted = true},
        {SELF, LAUNCHES, self_timed_storm, .setup = open_for_self_timing},
        {"timed", LAUNCHES, storm, TIMED, storm_open, .counted = true},
        {HELD, LAUNCHES, held_storm, TIMED, storm_open, open_gate, .counted = true,
         .skip = argc == 1 ? "it is only for counting instructions" : NULL},
        {"run's default switches", LAUNCHES, storm, STORM_RUN_DEFAULTS, .setup = storm_open},
        {"overhead_percent 2", LAUNCHES, storm, BUDGET, .setup = storm_open},
        {"lite_exception", LAUNCHES, storm, LITE, storm_open, .counted = true},
        {PEER, LAUNCHES, storm, .setup = storm_open, BENCH_UNDER_CLILOADER("-d", "-cdt"),
         .counted = true},
    };
    bench_cut_turns(10);
    bench_run(argc, argv, "OpenCL launches", cases, GPROF_COUNT(cases));
    if (bench_counting()) {
        guard_instructions();
    } else {
        state_targets();
    }
    bench_at_least("timed", 100 * bench_reported("timed", "timed"), 100, "% of launches");
    return bench_status();
}
