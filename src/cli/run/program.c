/* Runs the program as nearly as possible as if a shell had. */
#include "cli/run/run.h"

#include "cli/verbs.h"
#include "core/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127
};

/* How long the program's own children get to follow it, and complete their traces. */
#define GRACE_NS GPROF_SECOND

/* The latest children to have ended. Orphans may come without end, so older ones are forgotten. */
static struct {
    pid_t pid;
    int status;
} reaped[4096];
static size_t reaped_count;

static sigset_t watched;
static sigset_t inherited_mask;
static struct sigaction inherited_child_action;

/* Blocking, unlike a handler, leaves the dispositions for the program to inherit. */
static void watch_signals(void)
{
    static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGCHLD};
    sigemptyset(&watched);
    for (size_t i = 0; i < GPROF_COUNT(signals); i++) {
        sigaddset(&watched, signals[i]);
    }
    sigprocmask(SIG_BLOCK, &watched, &inherited_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited_child_action);
}

void gprof_run_allow_signals(void)
{
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0) {
        /* These were meant for the program. */
    }
    signal(SIGPIPE, SIG_IGN); /* a closed stderr must not change the status */
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

static _Noreturn void become_program(char **command, int report)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
    sigaction(SIGCHLD, &inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execvp(command[0], command);
    const int error = errno;
    _exit(write(report, &error, sizeof error) < 0 ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* Returns 0, or the errno of what failed. */
static int start(char **command, pid_t *program)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0) {
        return errno;
    }
    fflush(NULL);
    *program = fork();
    if (*program == 0) {
        become_program(command, report[1]);
    }
    int error = *program < 0 ? errno : 0;
    close(report[1]);
    if (read(report[0], &error, sizeof error) > 0) {
        waitpid(*program, NULL, 0);
    }
    close(report[0]);
    return error;
}

/* A terminal sends Ctrl-C to the program too, but its hang-up only to the session's leader. */
static bool must_pass_on(const siginfo_t *received)
{
    if (received->si_signo == SIGCHLD) {
        return false;
    }
    const bool from_terminal = received->si_signo == SIGINT || received->si_signo == SIGQUIT ||
                               (received->si_signo == SIGHUP && getsid(0) != getpid());
    return received->si_code != SI_KERNEL || !from_terminal;
}

/* As waitpid() for any child, without waiting. */
static pid_t reap(int *status)
{
    const pid_t ended = waitpid(-1, status, WNOHANG);
    if (ended > 0) {
        const size_t at = reaped_count++ % GPROF_COUNT(reaped);
        reaped[at].pid = ended;
        reaped[at].status = *status;
    }
    return ended;
}

bool gprof_run_status_of(pid_t pid, int *status)
{
    for (size_t age = 1; age <= GPROF_MIN(reaped_count, GPROF_COUNT(reaped)); age++) {
        const size_t at = (reaped_count - age) % GPROF_COUNT(reaped);
        if (reaped[at].pid == pid) {
            *status = reaped[at].status;
            return true;
        }
    }
    return false;
}

/* Returns the status as wait() gives it. */
static int await(pid_t program)
{
    for (;;) {
        int status = 0;
        for (pid_t ended; (ended = reap(&status)) > 0;) {
            if (ended == program) {
                return status;
            }
        }
        siginfo_t received;
        if (sigwaitinfo(&watched, &received) > 0 && must_pass_on(&received)) {
            kill(program, received.si_signo);
        }
    }
}

static bool orphans_remain(void)
{
    const uint64_t deadline = gprof_now_ns() + GRACE_NS;
    int status = 0;
    for (pid_t ended; (ended = reap(&status)) >= 0;) {
        if (ended == 0 && gprof_now_ns() > deadline) {
            return true;
        }
        if (ended == 0) {
            sigtimedwait(&watched, NULL, &(struct timespec){.tv_nsec = GRACE_NS / 10});
        }
    }
    return false;
}

gprof_run_ending gprof_run_program(char **command)
{
    watch_signals();
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* orphans become ours, so that we can tell if any remain */
    pid_t program = 0;
    const int error = start(command, &program);
    if (error != 0) {
        const int status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
        gprof_cli_fail(status, "cannot run '%s': %s", command[0], strerror(error));
        return (gprof_run_ending){.status = status};
    }
    const int status = await(program);
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return (gprof_run_ending){.status =
                                  signal ? GPROF_STATUS_SIGNALLED + signal : WEXITSTATUS(status),
                              .signal = signal,
                              .started = true,
                              .left_running = orphans_remain()};
}
