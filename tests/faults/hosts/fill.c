/* faults_fill TRACE [COMMAND]: records ranges, runs the shell command, and records as many again.
 * It prints the statuses of init and of shutdown, and gprof's last error. */
#include <gprof/gprof.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RANGES = 50000
};

static void record(void)
{
    for (int i = 0; i < RANGES; i++) {
        GPROF_SCOPE("work");
    }
    gprof_flush();
}

int main(int argc, char **argv)
{
    const gprof_options options = {
        .size = sizeof options,
        .config_json = "{\"opencl\": {\"attach\": false}, \"recording\": {\"buffer_kib\": 128}}",
        .output = argv[1],
        .profiling = GPROF_PROFILING_HOST,
    };
    const gprof_status started = gprof_init(&options);
    record();
    pid_t child = 0;
    if (argc > 2 && posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", argv[2], NULL},
                                 environ) == 0) {
        waitpid(child, NULL, 0);
    }
    record();
    const gprof_status ended = gprof_shutdown();
    printf("%d %d %s\n", started, ended, gprof_last_error());
    return 0;
}
