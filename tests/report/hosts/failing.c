/* failing HOW STATUS STEPS: marks so many steps, and then ends with this status. HOW is `return`,
 * `_exit`, `shutdown`, which closes the trace and then returns, or `kill`, which closes the trace
 * and then raises the signal with that number. */
#include <gprof/gprof.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    /* A loader would keep the trace open until the process exits. */
    const gprof_options options = {.size = sizeof options,
                                   .config_json = "{\"opencl\": {\"attach\": false}}",
                                   .profiling = GPROF_PROFILING_TRAINING_TRACE};
    if (argc != 4 || gprof_init(&options) < GPROF_OK) {
        return EXIT_FAILURE;
    }
    const int status = (int)strtol(argv[2], NULL, 10);
    for (uint64_t step = 0; step < strtoull(argv[3], NULL, 10); step++) {
        gprof_step_begin(step);
        gprof_step_end();
    }
    if (strcmp(argv[1], "_exit") == 0) {
        _exit(status);
    }
    if (strcmp(argv[1], "return") != 0) {
        gprof_shutdown();
    }
    return strcmp(argv[1], "kill") == 0 ? raise(status) : status;
}
