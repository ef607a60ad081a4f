/* What gprof_init() adds to the driver's own start. Each first call is made in a new child of a
 * process whose driver is loaded already. */
#include "bench/bench.h"

#include "core/base/common.h"
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <sys/wait.h>
#include <unistd.h>

static void load_driver(void)
{
    cl_uint platforms = 0;
    CL_OK(clGetPlatformIDs(0, NULL, &platforms));
}

static void in_children(uint64_t children, const gprof_options *options)
{
    for (uint64_t i = 0; i < children; i++) {
        const pid_t child = fork();
        if (child == 0) {
            _exit(options && gprof_init(options) < GPROF_OK);
        }
        int status = 0;
        if (waitpid(child, &status, 0) < 0 || status != 0) {
            bench_fail("gprof_init failed, with the wait status %d", status);
        }
    }
}

static void only_fork(uint64_t children)
{
    in_children(children, NULL);
}

static void init_off(uint64_t children)
{
    in_children(children, &(gprof_options){.size = sizeof(gprof_options)});
}

static void init_recording(uint64_t children)
{
    in_children(children,
                &(gprof_options){.size = sizeof(gprof_options),
                                 .profiling = GPROF_PROFILING_DEVICE | GPROF_PROFILING_MEMORY});
}

int main(int argc, char **argv)
{
    static const bench_case cases[] = {
        {"a child that exits", 1, only_fork, .setup = load_driver},
        {"with gprof_init", 1, init_off, .setup = load_driver},
        {"with gprof_init and a trace", 1, init_recording, .setup = load_driver},
    };
    bench_run(argc, argv, "Start-up", cases, GPROF_COUNT(cases));
    const double bare = bench_median("a child that exits");
    bench_at_most("gprof_init adds", (bench_median("with gprof_init") - bare) / 1e6, 5, "ms");
    bench_at_most("with switches on, it adds",
                  (bench_median("with gprof_init and a trace") - bare) / 1e6, 5, "ms");
    return bench_status();
}
