/* The monitor's socket, and the loop that serves its programs. */
#include "cli/monitor/monitor.h"

#include "cli/verbs.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "subscribers/counters/table.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

#define HANDSHAKE_TIME (5 * GPROF_SECOND)
#define ACCEPT_PAUSE (100 * GPROF_MS)
#define DEPARTED_LIMIT 8
#define STRAY_LIMIT 16

enum {
    WAIT_LISTENER,
    WAIT_SIGNALS,
    WAIT_DISPLAY,
    WAIT_PROGRAMS
};

/* The processes that hold open the connections of peers that we do not serve; see keeper.c. */
static pid_t strays[STRAY_LIMIT];

void monitor_notice(const monitor *server, pid_t pid, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    server->display->notice(pid, text);
}

/* A socket that nobody listens on is what a killed monitor leaves. */
static bool is_stale(const gprof_address *address)
{
    struct stat file;
    if (lstat(address->name.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode) ||
        file.st_uid != geteuid()) {
        return false;
    }
    int fd = gprof_socket_connect(address);
    const bool refused = fd < 0 && errno == ECONNREFUSED;
    gprof_fd_close(&fd);
    return refused;
}

static int open_listener(const monitor *server, const gprof_address *address)
{
    if (is_stale(address)) {
        unlink(address->name.sun_path);
    }
    const mode_t mask = umask(server->users.count ? 0111 : 0177);
    const int fd = gprof_socket_listen(address);
    umask(mask);
    if (fd < 0 && errno == EADDRINUSE) {
        gprof_cli_fail(0,
                       "%s is taken, by gatord, another monitor or a file: end that, or give both "
                       "--socket and the programs' \"counters.server\" another path",
                       *address->name.sun_path ? server->socket_name : "gatord's socket");
    } else if (fd < 0) {
        gprof_cli_fail(0, "cannot listen on %s: %m", server->socket_name);
    }
    return fd;
}

static int open_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        sigaddset(&signals, SIGHUP);
    }
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void take_signals(monitor *server, int signals)
{
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;) {
        server->done |= info.ssi_signo != SIGCHLD;
    }
    for (pid_t child; (child = waitpid(-1, NULL, WNOHANG)) > 0;) {
        for (size_t i = 0; i < STRAY_LIMIT; i++) {
            strays[i] = strays[i] == child ? 0 : strays[i];
        }
    }
}

/* Lets go of a peer that may be an Arm NN program, which then goes on unprofiled. */
static void turn_away(int *fd)
{
    for (size_t i = 0; i < STRAY_LIMIT; i++) {
        if (strays[i] <= 0) {
            int lifeline = monitor_keep(*fd, NULL, &strays[i]);
            gprof_fd_close(&lifeline);
            break;
        }
    }
    gprof_fd_close(fd);
}

static size_t count_programs(const monitor *server, bool departed)
{
    size_t count = 0;
    for (const monitor_program *program = server->programs; program; program = program->next) {
        count += (program->fd < 0) == departed;
    }
    return count;
}

/* A client of ours comes back every few seconds, and is named once. */
static bool is_newly_refused(pid_t pid)
{
    static pid_t recent[STRAY_LIMIT];
    static size_t count;
    for (size_t i = 0; i < GPROF_MIN(count, STRAY_LIMIT); i++) {
        if (recent[i] == pid) {
            return false;
        }
    }
    recent[count++ % STRAY_LIMIT] = pid;
    return true;
}

static void admit(monitor *server, int fd)
{
    struct ucred peer;
    const bool admitted = gprof_users_admit(&server->users, fd, &peer);
    monitor_program *program = admitted && count_programs(server, false) < MONITOR_PROGRAM_LIMIT
                                   ? calloc(1, sizeof *program)
                                   : NULL;
    if (program) {
        *program = (monitor_program){
            .pid = peer.pid, .fd = fd, .keeper = -1, .arrived_ns = gprof_now_ns()};
        DL_APPEND(server->programs, program);
        return;
    }
    turn_away(&fd);
    if (!is_newly_refused(peer.pid)) {
        return;
    }
    if (admitted) {
        monitor_notice(server, peer.pid, "refused: the limit is %d programs",
                       MONITOR_PROGRAM_LIMIT);
    } else {
        monitor_notice(server, peer.pid, "refused: it is user %u's; --allow-user %u admits it",
                       peer.uid, peer.uid);
    }
}

static void forget(monitor *server, monitor_program *program)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list */
    DL_DELETE(server->programs, program);
    free(program->counters);
    free(program);
}

static void report_unmatched(const monitor *server, const monitor_program *program)
{
    for (size_t i = 0; program->has_selected && i < server->glob_count; i++) {
        gprof_nearest nearest = {.typed = server->globs[i]};
        bool matched = false;
        for (size_t k = 0; k < program->counter_count; k++) {
            const monitor_counter *counter = &program->counters[k];
            matched |= gprof_counter_matches(server->globs[i], counter->category, counter->name);
            gprof_nearest_offer(&nearest, counter->name);
        }
        if (!matched && nearest.name) {
            monitor_notice(server, program->pid, "had no counter '%s'; the nearest is '%s'",
                           server->globs[i], nearest.name);
        }
    }
}

static void let_go(monitor *server, monitor_program *program)
{
    if (!program->introduced && !program->left) {
        turn_away(&program->fd);
    }
    gprof_fd_close(&program->fd);
    gprof_fd_close(&program->keeper);
    free(program->in.bytes);
    if (!program->introduced) {
        forget(server, program);
        return;
    }
    report_unmatched(server, program);
    if (server->display->left) {
        server->display->left(program);
    }
    server->done |= ++server->departures == server->exit_after;
}

static void forget_departed(monitor *server, size_t kept)
{
    size_t count = count_programs(server, true);
    monitor_program *program;
    monitor_program *next;
    DL_FOREACH_SAFE (server->programs, program, next) {
        if (program->fd < 0 && count > kept) {
            forget(server, program);
            count--;
        }
    }
}

static void serve_program(monitor *server, monitor_program *program, bool has_input)
{
    if (has_input && !monitor_read(server, program)) {
        let_go(server, program);
    } else if (!program->introduced && gprof_now_ns() >= program->arrived_ns + HANDSHAKE_TIME) {
        monitor_notice(server, program->pid, "dropped: it sent no metadata in time");
        let_go(server, program);
    }
}

/* False if a connection waits that cannot be taken now. */
static bool accept_one(monitor *server, int listener)
{
    const int fd = gprof_socket_accept(listener);
    if (fd >= 0) {
        admit(server, fd);
    }
    return fd >= 0;
}

static void serve(monitor *server, int listener, int signals)
{
    struct pollfd waits[WAIT_PROGRAMS + MONITOR_PROGRAM_LIMIT] = {
        [WAIT_SIGNALS] = {signals, POLLIN, 0}, [WAIT_DISPLAY] = {-1, 0, 0}};
    monitor_program *waiting[GPROF_COUNT(waits)];
    uint64_t accept_ns = 0;
    while (!server->done) {
        uint64_t deadline = server->display->update(server, &waits[WAIT_DISPLAY]);
        const uint64_t now = gprof_now_ns();
        if (server->done || now >= server->end_ns) {
            break;
        }
        deadline = GPROF_MIN(deadline, server->end_ns);
        deadline = now < accept_ns ? GPROF_MIN(deadline, accept_ns) : deadline;
        waits[WAIT_LISTENER] = (struct pollfd){now < accept_ns ? -1 : listener, POLLIN, 0};
        size_t count = WAIT_PROGRAMS;
        for (monitor_program *program = server->programs; program; program = program->next) {
            if (program->fd >= 0) {
                waiting[count] = program;
                waits[count++] = (struct pollfd){program->fd, POLLIN, 0};
            }
            if (!program->introduced) {
                deadline = GPROF_MIN(deadline, program->arrived_ns + HANDSHAKE_TIME);
            }
        }

        const struct timespec timeout = gprof_timespec(deadline > now ? deadline - now : 0);
        if (ppoll(waits, count, deadline == GPROF_NEVER ? NULL : &timeout, NULL) < 0) {
            continue;
        }
        for (size_t i = WAIT_PROGRAMS; i < count; i++) {
            serve_program(server, waiting[i], waits[i].revents != 0);
        }
        forget_departed(server, DEPARTED_LIMIT);
        if (waits[WAIT_LISTENER].revents && !accept_one(server, listener)) {
            accept_ns = now + ACCEPT_PAUSE;
        }
        if (waits[WAIT_SIGNALS].revents) {
            take_signals(server, signals);
        }
    }
}

/* While the monitor ran, its socket may have been removed and the path given to something else. The
 * listener holds on to its inode, so no other file can have that number. */
static void remove_socket(const char *path, const struct stat *made)
{
    struct stat now;
    if (lstat(path, &now) == 0 && now.st_dev == made->st_dev && now.st_ino == made->st_ino) {
        unlink(path);
    }
}

/* Closing the listener would close the connections that wait in it, too. */
static void stop_listening(int *listener)
{
    shutdown(*listener, SHUT_RD);
    for (int fd; (fd = gprof_socket_accept(*listener)) >= 0;) {
        turn_away(&fd);
    }
    gprof_fd_close(listener);
}

int monitor_serve(monitor *server)
{
    gprof_address address;
    if (gprof_arm_address(server->socket_name, &address) != GPROF_OK) {
        return gprof_cli_fail(GPROF_EXIT_USAGE, "%s", gprof_last_error());
    }
    const int signals = open_signals();
    int listener = open_listener(server, &address);
    if (listener < 0) {
        return GPROF_EXIT_FINDING;
    }
    struct stat socket_file;
    const bool has_file = lstat(address.name.sun_path, &socket_file) == 0;
    const bool opened = server->display->open(server);
    if (opened) {
        serve(server, listener, signals);
    }
    if (has_file) {
        remove_socket(address.name.sun_path, &socket_file);
    }
    stop_listening(&listener);

    monitor_program *program;
    monitor_program *next;
    DL_FOREACH_SAFE (server->programs, program, next) {
        if (program->fd >= 0) {
            let_go(server, program);
        }
    }
    const bool written = opened && server->display->close(server);
    forget_departed(server, 0);
    return written ? GPROF_EXIT_OK : GPROF_EXIT_FINDING;
}
