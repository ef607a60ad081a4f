/* gprofctl set: shows or changes a running process's switches. */
#include "analysis/document.h"
#include "cli/option_values.h"
#include "cli/set/connect.h"
#include "cli/verbs.h"
#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/file.h"
#include "core/base/socket.h"
#include "modules.h"
#include "switch/control/control.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* A flush may wait for a slow disk or sink. */
#define REOPEN_TIME (3 * GPROF_SECOND)
#define ANSWER_TIME (30 * GPROF_SECOND)
#define ANSWER_BYTES_MAX (64 * GPROF_KIB)

enum {
    OPTION_PROFILING = 256,
    OPTION_DUMP,
    OPTION_FOR,
    OPTION_CONFIG,
    OPTION_PAUSE,
    OPTION_RESUME,
    OPTION_TRIGGER,
    OPTION_FLUSH,
    OPTION_ROTATE,
    OPTION_JSON
};

static const struct argp_option options[] = {
    {"profiling", OPTION_PROFILING, "LIST", 0,
     "The whole set of profiling switches, as a,b or none; or changes to it, as +a,-b", 0},
    {"dump", OPTION_DUMP, "LIST", 0, "The dump switches, written as for --profiling", 0},
    {"pause", OPTION_PAUSE, NULL, 0, "Hold the profiling switches off", 0},
    {"resume", OPTION_RESUME, NULL, 0, "Undo --pause", 0},
    {"for", OPTION_FOR, "TIME", 0,
     "Have the process undo --profiling, --dump, --pause or --resume after a time, such as 5s", 0},
    {"config", OPTION_CONFIG, "FILE", 0, "Apply a JSON config, all of it or none", 1},
    {"trigger", OPTION_TRIGGER, "REASON", OPTION_ARG_OPTIONAL,
     "Save what the flight recorder holds", 1},
    {"flush", OPTION_FLUSH, NULL, 0, "Write out all that was recorded", 1},
    {"rotate", OPTION_ROTATE, NULL, 0, "Complete the trace file, and go on in a new segment", 1},
    {"json", OPTION_JSON, NULL, 0, "Print the state as JSON", 2},
    {0},
};

typedef struct command {
    pid_t pid;
    gprof_request request;
    const char *config_path;
    bool json;
} command;

static void add_change(gprof_request *request, unsigned word, uint64_t clear, uint64_t set)
{
    request->clear[word] |= clear;
    request->set[word] = (request->set[word] & ~clear) | set;
}

static uint64_t parse_names(const struct argp_state *state, gprof_word word, const char *list)
{
    uint64_t bits = 0;
    if (gprof_switches_parse(word, list, &bits) != GPROF_OK) {
        gprof_refuse_option(state, gprof_last_error());
    }
    return bits;
}

static void parse_switches(const struct argp_state *state, gprof_word word, char *list)
{
    gprof_request *request = &((command *)state->input)->request;
    if (!strpbrk(list, "+-")) {
        add_change(request, word, parse_names(state, word, "all"), parse_names(state, word, list));
        return;
    }
    for (const char *item; (item = strsep(&list, ","));) {
        item += strspn(item, " ");
        if (*item != '+' && *item != '-') {
            parse_names(state, word, item);
            gprof_refuse_option(state,
                                "put + or - before every switch in the list, or before none");
        }
        const uint64_t bits = parse_names(state, word, item + 1);
        add_change(request, word, bits, *item == '+' ? bits : 0);
    }
}

static pid_t parse_pid(const struct argp_state *state, const char *text)
{
    char *end = NULL;
    const long pid = strtol(text, &end, 10);
    if (state->arg_num > 0 || *end || pid <= 0 || pid > INT_MAX) {
        gprof_refuse_option(state,
                            "give one process id, as a number; 'pgrep -a NAME' finds a program's");
    }
    return (pid_t)pid;
}

static void check_command(const struct argp_state *state, const command *given)
{
    const gprof_request *request = &given->request;
    if (given->pid == 0) {
        gprof_refuse_option(state, "give the process's id; 'pgrep -a NAME' finds it");
    }
    if (request->for_ms != 0 && given->config_path) {
        gprof_refuse_option(
            state, "a config is applied for good: give --config and --for in separate commands");
    }
    if (request->for_ms != 0 && !gprof_request_changes_switches(request)) {
        gprof_refuse_option(state, "--for needs --profiling, --dump, --pause or --resume");
    }
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    command *given = state->input;
    gprof_request *request = &given->request;
    switch (key) {
    case OPTION_PROFILING:
    case OPTION_DUMP:
        parse_switches(state, key == OPTION_DUMP ? GPROF_WORD_DUMP : GPROF_WORD_PROFILING, value);
        break;
    case OPTION_PAUSE:
    case OPTION_RESUME:
        add_change(request, GPROF_WORD_PAUSED, 1, key == OPTION_PAUSE);
        break;
    case OPTION_FOR:
        request->for_ms =
            gprof_duration_option(state, value, GPROF_MS, GPROF_REQUEST_MS_MAX * GPROF_MS) /
            GPROF_MS;
        break;
    case OPTION_CONFIG:
        given->config_path = value;
        break;
    case OPTION_TRIGGER:
        request->trigger = value ? value : "gprofctl set";
        break;
    case OPTION_FLUSH:
        request->flush = true;
        break;
    case OPTION_ROTATE:
        request->rotate = true;
        break;
    case OPTION_JSON:
        given->json = true;
        break;
    case ARGP_KEY_ARG:
        given->pid = parse_pid(state, value);
        break;
    case ARGP_KEY_END:
        check_command(state, given);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Switches that a config sets are permanent. The request therefore names them too, which cancels
 * any timed change of them. Errors in the config are left for the process to find, since its gprof
 * may know keys that this one does not. */
static void name_switches_of_config(gprof_request *request)
{
    size_t count = 0;
    const gprof_config_section *const *sections = gprof_config_sections(&count);
    gprof_draft *draft = gprof_draft_new(sections, count);
    if (draft && gprof_draft_add_json(draft, request->config, "config") == GPROF_OK) {
        for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
            gprof_draft_add_switches(draft, word, request->clear[word], request->set[word]);
        }
        gprof_draft_switches(draft, request->clear, request->set);
    }
    gprof_draft_free(draft);
}

/* A process that refuses us closes early, and its answer is there to read all the same. */
/* False if the other side has gone. */
static bool send_request(int fd, const char *text, uint64_t deadline)
{
    for (size_t left = strlen(text); left > 0 && gprof_now_ns() < deadline;) {
        gprof_socket_wait(fd, POLLOUT, -1, deadline);
        const ssize_t sent = send(fd, text, left, MSG_NOSIGNAL);
        if (sent > 0) {
            text += sent;
            left -= (size_t)sent;
        } else if (errno != EAGAIN) {
            return false;
        }
    }
    shutdown(fd, SHUT_WR);
    return true;
}

/* Sends the request and gives the answer, or NULL. `was_read` is false if the process dropped the
 * connection with the request unread. */
static cJSON *exchange(int fd, const char *request, uint64_t deadline, bool *was_read)
{
    *was_read = send_request(fd, request, deadline);
    static char text[ANSWER_BYTES_MAX + 1];
    size_t size = 0;
    while (!memchr(text, '\n', size) && size < ANSWER_BYTES_MAX && gprof_now_ns() < deadline) {
        gprof_socket_wait(fd, POLLIN, -1, deadline);
        const ssize_t got = recv(fd, text + size, ANSWER_BYTES_MAX - size, 0);
        if (got > 0) {
            size += (size_t)got;
        } else if (got == 0 || errno != EAGAIN) {
            *was_read &= got == 0;
            break;
        }
    }
    return cJSON_ParseWithLength(text, size);
}

static const char *text_in(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, name));
    return text ? text : "";
}

static void print_timed(const cJSON *item)
{
    const double ms = cJSON_GetNumberValue(cJSON_GetObjectItem(item, "in_ms"));
    const bool to_on = cJSON_IsTrue(cJSON_GetObjectItem(item, "to"));
    const bool sane = ms >= 0 && ms <= (double)GPROF_REQUEST_MS_MAX;
    printf("in %-8s", sane ? gprof_duration_format((uint64_t)ms * GPROF_MS).text : "?");
    if (!*text_in(item, "word")) {
        puts(to_on ? "pauses" : "resumes");
        return;
    }
    gprof_put_terminal(stdout, text_in(item, "word"));
    putchar(' ');
    gprof_put_terminal(stdout, text_in(item, "name"));
    puts(to_on ? " goes on" : " goes off");
}

static void print_state(pid_t pid, const cJSON *answer)
{
    const bool paused = cJSON_IsTrue(cJSON_GetObjectItem(answer, "paused"));
    printf("%-11s%d%s\n", "pid", pid, paused ? " (paused)" : "");
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        const char *name = gprof_word_names[word];
        const char *in_force = text_in(cJSON_GetObjectItem(answer, "in_force"), name);
        printf("%-11s", name);
        gprof_put_terminal(stdout, text_in(answer, name));
        if (strcmp(in_force, text_in(answer, name)) != 0) {
            fputs(" (in force: ", stdout);
            gprof_put_terminal(stdout, in_force);
            putchar(')');
        }
        putchar('\n');
    }
    const cJSON *timed = cJSON_GetObjectItem(answer, "timed");
    for (const cJSON *item = timed ? timed->child : NULL; item; item = item->next) {
        print_timed(item);
    }
}

static int show_answer(const command *given, cJSON *answer)
{
    const cJSON *status = cJSON_GetObjectItem(answer, "status");
    if (!cJSON_IsNumber(status)) {
        return gprof_cli_fail(GPROF_EXIT_FINDING,
                              "process %d gave no answer: it has ended, or is stopped and will act "
                              "on the request when it goes on",
                              given->pid);
    }
    if (status->valueint < 0) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "process %d refused: %s", given->pid,
                              text_in(answer, "message"));
    }
    if (status->valueint == GPROF_PARTIAL) {
        gprof_cli_fail(GPROF_EXIT_OK, "done, but %s", text_in(answer, "message"));
    }
    if (given->json) {
        cJSON_AddNumberToObject(answer, "pid", given->pid);
        gprof_json_write(stdout, answer, GPROF_JSON_COMPACT);
    } else {
        print_state(given->pid, answer);
    }
    return GPROF_EXIT_OK;
}

static int ask(command *given)
{
    char *text = gprof_request_format(&given->request);
    if (!text) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "out of memory");
    }
    int fd = gprof_connect_to_process(&given->pid);
    int status = GPROF_EXIT_FINDING;
    if (fd >= 0) {
        const uint64_t deadline = gprof_now_ns() + ANSWER_TIME;
        bool was_read = false;
        cJSON *answer = exchange(fd, text, deadline, &was_read);
        if (!answer && !was_read) {
            /* A program that has closed all its descriptors learns so from this call, and opens a
             * new socket. */
            gprof_fd_close(&fd);
            fd = gprof_reconnect_to_process(given->pid, gprof_now_ns() + REOPEN_TIME);
            answer = fd >= 0 ? exchange(fd, text, deadline, &was_read) : NULL;
        }
        status = show_answer(given, answer);
        cJSON_Delete(answer);
    }
    gprof_fd_close(&fd);
    free(text);
    return status;
}

int gprof_verb_set(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "PID",
        .doc = "Show or change a running process's switches.\v"
               "The process runs under 'gprofctl run', or has \"control\": true in its config. "
               "Example: gprofctl set 4242 --profiling task_time --for 5s"};
    command given = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &given);

    char *config = NULL;
    if (given.config_path) {
        if (gprof_read_text(given.config_path, GPROF_CONFIG_BYTES_MAX, &config) != GPROF_OK) {
            return gprof_cli_fail(GPROF_EXIT_FINDING, "%s", gprof_last_error());
        }
        given.request.config = config;
        name_switches_of_config(&given.request);
    }
    const int status = ask(&given);
    free(config);
    return status;
}
