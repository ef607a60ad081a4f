/* A transformer's decode loop on tinygrad, whose many small launches make timing costly. The case
 * with events alone shows how much of that cost is the driver's, which any profiler must pay. */
#include "bench/opencl_python.h"

#include "opencl/fixture.h"

#define EVENTS "events alone, never read"
#define BUDGET "overhead_percent 2"

enum {
    TOKENS = 30
};

static const program decode = {"tinygrad", "import tinygrad", "bench/programs/tinygrad_decode.py"};

static void start_plain(void)
{
    start(&decode, NULL);
}

static void start_with_events(void)
{
    start(&decode, bench_path("bench/helpers/libopencl_events.so"));
}

static bool is_gpu(void)
{
    cl_platform_id platform;
    cl_device_id device;
    return clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
           clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS;
}

int main(int argc, char **argv)
{
    bench_case cases[] = {
        {"bare", TOKENS, work, .setup = start_plain},
        {EVENTS, TOKENS, work, .setup = start_with_events},
        {"run", TOKENS, work, .setup = start_plain, UNDER_RUN("--")},
        {BUDGET, TOKENS, work, .setup = start_plain, UNDER_RUN("--overhead-percent=2", "--")},
    };
    const bool is_a_case = argc > 2; /* whose own process must start no driver */
    const char *skip = is_a_case               ? NULL
                       : !is_gpu()             ? "it needs a GPU"
                       : !find_python(&decode) ? "no Python here has tinygrad"
                                               : NULL;
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        cases[i].teardown = stop;
        cases[i].skip = skip;
    }
    bench_cut_turns(3);
    bench_run(argc, argv, "A token of a decode loop", cases, GPROF_COUNT(cases));
    const double events = bench_ratio(EVENTS, "bare");
    bench_figure(EVENTS, events, "x bare");
    bench_at_most("every launch timed", bench_ratio("run", "bare"), GPROF_MAX(events, 1.15),
                  "x bare");
    bench_figure("  against the events alone", bench_ratio("run", EVENTS), "x");
    bench_at_most(BUDGET, bench_ratio(BUDGET, "bare"), 1.02, "x bare");
    bench_at_least("timed commands", bench_reported("run", "timed"), 100, "a token");
    return bench_status();
}
