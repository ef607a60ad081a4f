/* The smallest embedding: turn switches on, and mark steps and ops. It writes gprof-PID.gprof.
 * With GPROF_PROFILING_DEVICE too, any OpenCL or HSA work would appear under its op and step. */
#include <gprof/gprof.h>
#include <stdio.h>

static double sum_series(int terms)
{
    GPROF_SCOPE("sum_series");
    double sum = 0;
    for (int n = 1; n <= terms; n++) {
        sum += 1.0 / ((double)n * n);
    }
    return sum;
}

int main(void)
{
    if (gprof_enable_profiling(GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST) != GPROF_OK) {
        fprintf(stderr, "gprof: %s\n", gprof_last_error());
    }
    for (int step = 0; step < 3; step++) {
        gprof_step_begin(step);
        printf("%.7f\n", sum_series(1000000 * (step + 1)));
        gprof_step_end();
    }
    return 0; /* the trace is completed at exit */
}
