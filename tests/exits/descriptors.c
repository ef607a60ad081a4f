/* The control socket of a process that has shed what it started with. */
#include "exits.h"

#include <fcntl.h>

CORE_SUITE(control);

#define SET GPROFCTL " set "

/* run() makes assertions, which hang in a forked child that has closed Criterion's descriptors. */
static int shell(const char *command)
{
    return system(command); /* NOLINT(cert-env33-c): the commands are constants */
}

static void close_everything(void)
{
    gprof_configure_json("{\"control\": true, \"output\": null}");
    for (int round = 0; round < 2; round++) {
        /* Its thread must be asleep on the socket. */
        while (shell("grep -qs '(gprof-control) S' /proc/$PPID/task/*/stat") != 0) {
        }
        usleep(50 * 1000);
        for (int fd = 3; fd < 1024; fd++) {
            close(fd);
        }
        int idle[2];
        if (pipe2(idle, O_CLOEXEC) != 0 || shell(SET "$PPID --profiling host >/dev/null") != 0 ||
            gprof_profiling_flags() != GPROF_PROFILING_HOST) {
            exit(1);
        }
        gprof_disable_profiling(GPROF_PROFILING_ALL);
    }
}

Test(control, it_is_opened_again_after_the_host_closed_all_descriptors)
{
    assert_count(run_forked(close_everything), 0);
}

static void *ask_after_main(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    const int status = shell(SET "$PPID --profiling host >/dev/null");
    exit(status != 0 || gprof_profiling_flags() != GPROF_PROFILING_HOST);
}

static void end_main_thread(void)
{
    static pthread_t main_thread;
    main_thread = pthread_self();
    gprof_configure_json("{\"control\": true, \"output\": null}");
    pthread_t thread;
    pthread_create(&thread, NULL, ask_after_main, &main_thread);
    pthread_exit(NULL);
}

Test(control, it_can_be_reached_after_the_main_thread_has_ended)
{
    assert_count(run_forked(end_main_thread), 0);
}
