/* `gprofctl monitor --list` on a terminal. */
#include "cli/monitor/monitor.h"

#include "cli/verbs.h"
#include "core/base/escape.h"
#include "core/base/lock.h"

#include <string.h>

#define NAME_COLUMNS 32

static bool begin(const monitor *server)
{
    (void)server;
    return true;
}

/* It waits for the end, since a program may send its directory again as it adds counters. */
static void print_program(const monitor_program *program)
{
    printf("%d ", program->pid);
    gprof_put_terminal(stdout, program->name);
    fputs(" (", stdout);
    gprof_put_terminal(stdout, program->software);
    puts(")");
    for (size_t i = 0; i < program->counter_count; i++) {
        const monitor_counter *counter = &program->counters[i];
        const int width = (int)(strlen(counter->category) + 1 + strlen(counter->name));
        char line[1024];
        snprintf(line, sizeof line, "  %s.%s%*s %-8s %-10s %s", counter->category, counter->name,
                 GPROF_MAX(NAME_COLUMNS - width, 0), "", counter->absolute ? "absolute" : "delta",
                 counter->unit, counter->description);
        gprof_put_terminal(stdout, line);
        putchar('\n');
    }
}

static void notice(pid_t pid, const char *text)
{
    gprof_cli_fail(0, "process %d %s", pid, text);
}

static uint64_t update(monitor *server, struct pollfd *wait)
{
    (void)server;
    (void)wait;
    return GPROF_NEVER;
}

static bool end(const monitor *server)
{
    if (server->departures == 0) {
        gprof_cli_fail(
            0, "no program came: one needs \"counters\": {\"server\": \"%s\"} in its config",
            server->socket_name);
    }
    return fflush(stdout) == 0;
}

const monitor_display monitor_list_display = {
    .open = begin,
    .left = print_program,
    .notice = notice,
    .update = update,
    .close = end,
};
