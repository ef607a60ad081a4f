/* How near `pace_without_ns` comes to a run without gprof, for loops that the host bounds, that the
 * device bounds, and that lie between. Whole runs take turns, since the report is of a whole run.
 */
#include "bench/bench.h"

#include "core/base/common.h"
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WARM_UP 3
#define RUNS 3

typedef enum waiting {
    FINISHES,
    READS,
    NEVER_WAITS,
    RUNS_A_STEP_AHEAD
} waiting;

typedef struct scene {
    const char *name;
    int steps;
    int launches; /* in a step */
    int rounds;   /* of the kernel: 400 take a GPU about a microsecond. 0 for an empty one */
    int think_us; /* the host's work before each launch */
    int rest_us;  /* and after each step's wait */
    waiting waits;
} scene;

static const scene scenes[] = {
    {"empty launches", 200, 100, 0, 0, 0, FINISHES},
    {"empty launches, no wait", 200, 100, 0, 0, 0, NEVER_WAITS},
    {"one empty launch a step", 10000, 1, 0, 0, 0, FINISHES},
    {"short kernels, read back", 200, 50, 4000, 0, 100, READS},
    {"longer kernels", 100, 100, 8000, 0, 0, FINISHES},
    {"longer kernels, no wait", 100, 100, 8000, 0, 0, NEVER_WAITS},
    {"longer kernels, a step ahead", 100, 100, 8000, 0, 200, RUNS_A_STEP_AHEAD},
    {"a slow host", 100, 50, 8000, 30, 500, READS},
    {"long kernels", 50, 10, 200000, 0, 500, READS},
};

static void work_for(int us)
{
    for (const uint64_t end = us ? bench_now_ns() + (uint64_t)us * 1000 : 0;
         end && bench_now_ns() < end;) {
    }
}

static void end_step(const scene *loop, const cl_fixture *cl, cl_mem values, cl_event *previous)
{
    float value = 0;
    if (loop->waits == FINISHES) {
        CL_OK(clFinish(cl->queue));
    } else if (loop->waits == READS) {
        CL_OK(clEnqueueReadBuffer(cl->queue, values, CL_TRUE, 0, sizeof value, &value, 0, NULL,
                                  NULL));
    } else if (loop->waits == RUNS_A_STEP_AHEAD) {
        cl_event earlier = *previous;
        CL_OK(clEnqueueMarkerWithWaitList(cl->queue, 0, NULL, previous));
        if (earlier) {
            CL_OK(clWaitForEvents(1, &earlier));
            CL_OK(clReleaseEvent(earlier));
        }
    }
    work_for(loop->rest_us);
}

/* Returns the mean time of a step. */
static double play(const scene *loop)
{
    const cl_fixture cl = cl_open();
    cl_kernel kernel = cl_stock_kernel(&cl, loop->rounds ? "spin" : "empty");
    cl_mem values = cl_new_buffer(&cl, sizeof(float), &(float){0});
    if (loop->rounds) {
        CL_SET(kernel, 0, values);
        CL_SET(kernel, 1, loop->rounds);
    }
    cl_event previous = NULL;
    uint64_t began_ns = 0;
    for (int step = 0; step < WARM_UP + loop->steps; step++) {
        if (step == WARM_UP) {
            CL_OK(clFinish(cl.queue));
            began_ns = bench_now_ns();
        }
        gprof_step_begin((uint64_t)step);
        for (int i = 0; i < loop->launches; i++) {
            work_for(loop->think_us);
            cl_launch(&cl, kernel, 1);
        }
        end_step(loop, &cl, values, &previous);
        gprof_step_end();
    }
    CL_OK(clFinish(cl.queue));
    return (double)(bench_now_ns() - began_ns) / loop->steps;
}

/* Bare if `trace` is NULL. */
static double play_in_child(const scene *loop, const char *trace)
{
    double *ns = mmap(NULL, sizeof *ns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    const pid_t child = ns != MAP_FAILED ? fork() : -1;
    if (child == 0) {
        const gprof_options options = {
            .size = sizeof options,
            .output = trace,
            .profiling = GPROF_PROFILING_ALL & ~(GPROF_PROFILING_API | GPROF_PROFILING_COUNTERS)};
        if (trace && gprof_init(&options) < GPROF_OK) {
            bench_fail("%s", gprof_last_error());
        }
        *ns = play(loop);
        _exit(trace && gprof_shutdown() < GPROF_OK);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
        bench_fail("%s failed, with the wait status %d", loop->name, status);
    }
    const double result = *ns;
    munmap(ns, sizeof *ns);
    return result;
}

/* NAN if the report withholds it. */
static double pace_without(const char *trace)
{
    static const char key[] = "\"pace_without_ns\":";
    char *command = NULL;
    if (asprintf(&command, "'%s' report --json %s", bench_path("bin/gprofctl"), trace) < 0) {
        bench_fail("memory ran out");
    }
    FILE *report = popen(command, "re"); /* NOLINT(cert-env33-c): our own program and file */
    char *text = NULL;
    size_t size = 0;
    if (!report || getdelim(&text, &size, '\0', report) < 0 || pclose(report) != 0) {
        bench_fail("%s failed", command);
    }
    const char *cost = strstr(text, "\"profiling_cost\":");
    const char *found = cost ? strstr(cost, key) : NULL;
    const double ns = found ? strtod(found + strlen(key), NULL) : 0;
    free(text);
    free(command);
    return ns > 0 ? ns : NAN;
}

static double median(const double runs[RUNS])
{
    return fmax(fmin(runs[0], runs[1]), fmin(fmax(runs[0], runs[1]), runs[2]));
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    const bool is_quick = strcmp(mode, "--quick") == 0;
    if (strcmp(mode, "--instructions") == 0) {
        return EXIT_SUCCESS;
    }
    printf("\nThe step without profiling, in ns: bare, recorded, and as the report gives it\n");
    for (size_t i = 0; i < (is_quick ? 1 : GPROF_COUNT(scenes)); i++) {
        scene loop = scenes[i];
        loop.steps = is_quick ? 10 : loop.steps;
        double bare[RUNS];
        double recorded[RUNS];
        double given[RUNS];
        for (int run = 0; run < RUNS; run++) {
            char trace[64];
            snprintf(trace, sizeof trace, "own-cost-%zu-%d.gprof", i, run);
            bare[run] = play_in_child(&loop, NULL);
            recorded[run] = play_in_child(&loop, trace);
            given[run] = pace_without(trace);
            printf("    %12.0f %12.0f %12.0f\n", bare[run], recorded[run], given[run]);
        }
        bench_figure(loop.name, median(recorded) / median(bare), "x bare");
        bench_at_most("  the report is off by", 100 * fabs(median(given) / median(bare) - 1), 10,
                      "%");
    }
    return bench_status();
}
