#include "cli/monitor/monitor.h"

#include "core/base/file.h"
#include "core/base/lock.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    CONNECTION,
    LIFELINE,
    FIRST_UNWANTED
};

/* It holds no terminal, pipe, folder or listener of the monitor's, so nothing waits for it. */
static _Noreturn void keep(int connection, int lifeline, const gprof_arm_buffer *farewell)
{
    setsid();
    prctl(PR_SET_NAME, "gprof-keeper");
    (void)!chdir("/");
    dup2(connection, CONNECTION);
    dup2(lifeline, LIFELINE);
    closefrom(FIRST_UNWANTED);

    char bytes[16 * GPROF_KIB];
    (void)!read(LIFELINE, bytes, 1);
    sigset_t terminate;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &terminate, NULL);

    fcntl(CONNECTION, F_SETFL, 0);
    if (farewell) {
        send(CONNECTION, farewell->bytes, farewell->size, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    while (read(CONNECTION, bytes, sizeof bytes) > 0) {
    }
    _exit(0);
}

int monitor_keep(int connection, const gprof_arm_buffer *farewell, pid_t *keeper)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    int lifeline = gprof_fd_keep(ends[0]);
    int ours = gprof_fd_keep(ends[1]);
    *keeper = fork();
    if (*keeper == 0) {
        keep(connection, lifeline, farewell);
    }
    gprof_fd_close(&lifeline);
    if (*keeper < 0) {
        gprof_fd_close(&ours);
    }
    return ours;
}
