#include "cli/set/connect.h"

#include "cli/verbs.h"
#include "core/base/clock.h"
#include "core/base/lock.h"
#include "core/base/socket.h"
#include "switch/control/control.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct process {
    char name[64];
    pid_t parent;
    pid_t own_pid; /* in its own pid namespace */
    bool ended;
} process;

static FILE *open_proc(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

/* Once a process's main thread has ended, /proc no longer lists its sockets, so our own process's
 * list is read instead. */
static FILE *open_socket_list(pid_t pid)
{
    FILE *list = open_proc(pid, "net/unix");
    return list ? list : fopen("/proc/self/net/unix", "re");
}

static bool describe(pid_t pid, process *found)
{
    FILE *status = open_proc(pid, "status");
    if (!status) {
        return false;
    }
    *found = (process){.own_pid = pid};
    for (char line[256]; fgets(line, sizeof line, status);) {
        line[strcspn(line, "\n")] = '\0';
        const char *last = strrchr(line, '\t');
        const char *value = last ? last + 1 : "";
        if (strncmp(line, "Name:", 5) == 0) {
            snprintf(found->name, sizeof found->name, "%.63s", value);
        } else if (strncmp(line, "State:", 6) == 0) {
            found->ended = *value == 'Z';
        } else if (strncmp(line, "Threads:", 8) == 0) {
            found->ended &= strtol(value, NULL, 10) <= 1;
        } else if (strncmp(line, "PPid:", 5) == 0) {
            found->parent = (pid_t)strtol(value, NULL, 10);
        } else if (strncmp(line, "NSpid:", 6) == 0) {
            found->own_pid = (pid_t)strtol(value, NULL, 10);
        }
    }
    fclose(status);
    return true;
}

typedef struct listed_socket {
    char line[512];
    const char *name;
    pid_t pid; /* as its name claims */
} listed_socket;

/* The next listening control socket in /proc's list. */
static bool next_socket(FILE *list, listed_socket *found)
{
    while (list && fgets(found->line, sizeof found->line, list)) {
        char *name = strstr(found->line, " @" GPROF_CONTROL_PREFIX);
        const bool listens = strstr(found->line, " 00010000 ") != NULL;
        if (name && listens) {
            name[strcspn(name, "\n")] = '\0';
            found->name = name + strlen(" @");
            found->pid = (pid_t)strtol(found->name + strlen(GPROF_CONTROL_PREFIX), NULL, 10);
            return true;
        }
    }
    return false;
}

/* Any process can bind any abstract name, so the peer is identified by the credentials that the
 * kernel reports. `*error` gets the reason why a socket could not be reached, or 0 if there was no
 * socket. */
static int connect_to(pid_t pid, const process *target, int *error)
{
    FILE *list = open_socket_list(pid);
    int fd = -1;
    *error = 0;
    for (listed_socket listed; fd < 0 && next_socket(list, &listed);) {
        if (listed.pid != target->own_pid) {
            continue;
        }
        const gprof_address address = gprof_address_of_name(listed.name);
        struct ucred peer;
        fd = gprof_socket_connect(&address);
        if (fd < 0) {
            *error = errno;
            continue;
        }
        gprof_users_admit(&(gprof_users){0}, fd, &peer);
        if (peer.pid != pid) {
            gprof_fd_close(&fd);
        }
    }
    if (list) {
        fclose(list);
    }
    return fd;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
    for (process step; pid > 1 && describe(pid, &step); pid = step.parent) {
        if (step.parent == ancestor) {
            return true;
        }
    }
    return false;
}

/* Counts the descendants that have a socket, names them in `text`, and leaves one in `*found`. */
static size_t find_descendants(pid_t pid, pid_t *found, char *text, size_t capacity)
{
    FILE *list = open_socket_list(pid);
    size_t count = 0;
    for (listed_socket listed; next_socket(list, &listed);) {
        process child;
        if (describe(listed.pid, &child) && descends_from(listed.pid, pid)) {
            const size_t used = strlen(text);
            snprintf(text + used, capacity - used, "%s%d (%s)", count++ ? ", " : "", listed.pid,
                     child.name);
            *found = listed.pid;
        }
    }
    if (list) {
        fclose(list);
    }
    return count;
}

static void explain(pid_t pid, const process *target, int error, const char *descendants)
{
    if (error == ECONNREFUSED) {
        gprof_cli_fail(0,
                       "process %d (%s) is in another network namespace: run 'nsenter -t %d -n "
                       "gprofctl set %d'",
                       pid, target->name, pid, pid);
    } else if (error != 0) {
        gprof_cli_fail(0, "cannot reach process %d (%s): %s", pid, target->name, strerror(error));
    } else if (*descendants) {
        gprof_cli_fail(0, "process %d (%s) has no control socket; name one that it started: %s",
                       pid, target->name, descendants);
    } else {
        gprof_cli_fail(
            0,
            "process %d (%s) has no control socket. Start it with 'gprofctl run', which "
            "opens one once the program uses CUDA, OpenCL or HSA; or, if it links gprof, put "
            "\"control\": true in its config",
            pid, target->name);
    }
}

int gprof_reconnect_to_process(pid_t pid, uint64_t deadline_ns)
{
    int fd = -1;
    int error = 0;
    for (process target;
         fd < 0 && gprof_now_ns() < deadline_ns && describe(pid, &target) && !target.ended;) {
        gprof_nap(10 * GPROF_MS);
        fd = connect_to(pid, &target, &error);
    }
    return fd;
}

int gprof_connect_to_process(pid_t *pid)
{
    process target;
    if (!describe(*pid, &target) || target.ended) {
        gprof_cli_fail(0, "there is no process %d; 'pgrep -a NAME' finds a program's pid", *pid);
        return -1;
    }
    int error = 0;
    int fd = connect_to(*pid, &target, &error);
    char descendants[1024] = "";
    pid_t child = 0;
    if (fd < 0 && error == 0 &&
        find_descendants(*pid, &child, descendants, sizeof descendants) == 1 &&
        strcmp(target.name, "gprofctl") == 0 && describe(child, &target)) {
        *pid = child;
        *descendants = '\0';
        fd = connect_to(child, &target, &error);
    }
    if (fd < 0) {
        explain(*pid, &target, error, descendants);
    }
    return fd;
}
