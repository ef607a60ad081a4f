/* gprofctl monitor: watches programs' counters live. */
#include "cli/monitor/monitor.h"

#include "cli/option_values.h"
#include "cli/verbs.h"
#include "core/base/lock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_PERIOD_US 100000
#define FOR_MAX (GPROF_SECOND * 3600 * 24 * 365)

/* A program that waits for a server tries at least once a second. */
#define LIST_TIME (2 * GPROF_SECOND)

enum {
    OPTION_SOCKET = 256,
    OPTION_ALLOW_USER,
    OPTION_FOR,
    OPTION_EXIT_AFTER,
    OPTION_JSON,
    OPTION_TIMELINE
};

static const struct argp_option options[] = {
    {"socket", OPTION_SOCKET, "PATH", 0, "Listen here, not on gatord's socket", 0},
    {"allow-user", OPTION_ALLOW_USER, "USER", 0, "Admit this user's programs too", 0},
    {"select", 's', "LIST", 0, "Counters by name or category.name, as globs: a,b* (default: all)",
     1},
    {"period", 'p', "TIME", 0, "The time between samples, from 1ms (default: 100ms)", 1},
    {"list", 'l', NULL, 0, "List the counters of the programs that come in 2s, and select none", 1},
    {"for", OPTION_FOR, "TIME", 0, "End after a time, such as 10s", 2},
    {"exit-after", OPTION_EXIT_AFTER, "N", 0, "End once N programs have left", 2},
    {"quiet", 'q', NULL, 0, "Do not report how programs answer --select and --period", 3},
    {"json", OPTION_JSON, NULL, 0, "Write JSON Lines, even to a terminal", 3},
    {"timeline", OPTION_TIMELINE, NULL, 0,
     "As --json, with an Arm NN program's timeline if it is on", 3},
    {0},
};

static void add_globs(const struct argp_state *state, monitor *server, char *list)
{
    const size_t before = server->glob_count;
    for (char *glob; (glob = strsep(&list, ","));) {
        glob += strspn(glob, " ");
        for (size_t size = strlen(glob); size > 0 && glob[size - 1] == ' '; size--) {
            glob[size - 1] = '\0';
        }
        if (server->glob_count == GPROF_COUNT(server->globs)) {
            gprof_refuse_option(state, "--select takes 256 names at most: use globs");
        }
        server->globs[server->glob_count] = glob;
        server->glob_count += *glob != '\0';
    }
    if (server->glob_count == before) {
        gprof_refuse_option(state, "--select needs a counter's name; --list shows them");
    }
}

static uint64_t parse_count(const struct argp_state *state, const char *text)
{
    char *end = NULL;
    const long long count = strtoll(text, &end, 10);
    if (*end || count < 1) {
        gprof_refuse_option(state, "--exit-after needs a whole number from 1");
    }
    return (uint64_t)count;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    monitor *server = state->input;
    switch (key) {
    case OPTION_SOCKET:
        server->socket_name = value;
        break;
    case OPTION_ALLOW_USER:
        if (gprof_users_add(&server->users, value) != GPROF_OK) {
            gprof_refuse_option(state, gprof_last_error());
        }
        break;
    case 's':
        add_globs(state, server, value);
        break;
    case 'p':
        server->period_us = gprof_duration_option(state, value, GPROF_ARM_PERIOD_US_MIN * GPROF_US,
                                                  MONITOR_PERIOD_MAX) /
                            GPROF_US;
        break;
    case 'l':
        server->lists_only = true;
        break;
    case OPTION_FOR:
        server->end_ns = gprof_now_ns() + gprof_duration_option(state, value, GPROF_MS, FOR_MAX);
        break;
    case OPTION_EXIT_AFTER:
        server->exit_after = parse_count(state, value);
        break;
    case 'q':
        server->quiet = true;
        break;
    case OPTION_TIMELINE:
    case OPTION_JSON:
        server->timeline |= key == OPTION_TIMELINE;
        server->display = &monitor_json_display;
        break;
    case ARGP_KEY_ARG:
        gprof_refuse_option(state, "monitor takes no pid or program: programs connect to it, by "
                                   "\"counters\": {\"server\": \"gatord\"} in their config");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int gprof_verb_monitor(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .doc = "Watch programs' counters live: a view on a terminal, else JSON Lines.\v"
               "Programs connect with \"counters\": {\"server\": \"gatord\"} in their config, or "
               "with the path given to --socket. Arm NN programs connect as they start."};
    monitor server = {
        .socket_name = "gatord", .period_us = DEFAULT_PERIOD_US, .end_ns = GPROF_NEVER};
    argp_parse(&parser, argc, argv, 0, NULL, &server);

    if (server.lists_only && server.end_ns == GPROF_NEVER && server.exit_after == 0) {
        server.end_ns = gprof_now_ns() + LIST_TIME;
    }
    if (!server.display) {
        server.display = !isatty(STDOUT_FILENO) ? &monitor_json_display
                         : server.lists_only    ? &monitor_list_display
                                                : &monitor_live_display;
    }
    return monitor_serve(&server);
}
