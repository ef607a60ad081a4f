/* Embeds gprof, turns nothing on, and does five steps of one range each. It prints the switches in
 * force. Then `die` raises SIGKILL, and `shell COMMAND` runs that while the trace is live. */
#include <gprof/gprof.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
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
    pid_t child = 0;
    if (argc > 2) {
        return posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", argv[2], NULL},
                            environ) != 0 ||
               waitpid(child, NULL, 0) != child;
    }
    return argc > 1 ? raise(SIGKILL) : 0;
}
