/* Embeds gprof, turns nothing on, and does five steps of one range each. It prints the switches in
 * force. With an argument it then dies of SIGKILL. */
#include <gprof/gprof.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    (void)argv;
    if (gprof_init(NULL) < GPROF_OK) {
        fprintf(stderr, "%s\n", gprof_last_error());
        return 1;
    }
    printf("%#" PRIx64 " %#" PRIx64 "\n", gprof_profiling_flags(), gprof_dump_flags());
    for (int step = 0; step < 5; step++) {
        gprof_step_begin(step);
        gprof_range_end(gprof_range_begin("op"));
        gprof_step_end();
    }
    return argc > 1 ? raise(SIGKILL) : 0;
}
