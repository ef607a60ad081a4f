/* A program that names no switch. Whoever runs it chooses what is recorded, when, and where:
 *
 *   configured                               records nothing, and makes no file
 *   GPROF_CONFIG=gprof.json configured       records steps 3 to 5, under runs/
 */
#include <gprof/gprof.h>
#include <stdio.h>

static double refine_root(double square, double guess)
{
    GPROF_SCOPE("refine_root");
    return (guess + square / guess) / 2;
}

int main(void)
{
    if (gprof_init(NULL) != GPROF_OK) {
        fprintf(stderr, "gprof: %s\n", gprof_last_error());
    }
    double root = 1000;
    for (int step = 0; step < 20; step++) {
        gprof_step_begin(step);
        root = refine_root(2, root);
        gprof_step_end();
    }
    printf("%.9f\n", root);
    gprof_shutdown();
    return 0;
}
