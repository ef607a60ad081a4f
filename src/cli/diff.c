/* gprofctl diff */
#include "analysis/diff.h"
#include "cli/diff_dumps.h"
#include "cli/option_values.h"
#include "cli/report.h"
#include "cli/runs.h"
#include "cli/verbs.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct arguments {
    const char *const *paths;
    size_t count;
    bool all;
    gprof_diff_options traces;
    gprof_dump_diff_options dumps;
} arguments;

enum {
    OPTION_JSON = 256,
    OPTION_FAIL_ON,
    OPTION_ATOL,
    OPTION_RTOL
};

static const struct argp_option options[] = {
    {"json", OPTION_JSON, NULL, 0, "Everything, as JSON", 0},
    {NULL, 0, NULL, 0, "For traces:", 1},
    {"threshold", 't', "PERCENT", 0, "The least change that counts (5)", 1},
    {"fail-on", OPTION_FAIL_ON, "KINDS", 0,
     "What can be a regression: step, kernel, op, memory (all)", 1},
    {"all", 'a', NULL, 0, "Also list what did not change", 1},
    {NULL, 0, NULL, 0, "For dumps, whose values agree while |a - b| <= ATOL + RTOL * |a|:", 2},
    {"atol", OPTION_ATOL, "ATOL", 0, "The default suits each tensor's type and scale", 2},
    {"rtol", OPTION_RTOL, "RTOL", 0, "The default suits each tensor's type", 2},
    {0},
};

static double parse_amount(const struct argp_state *state, const char *text, const char *suffix)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || (*end && strcmp(end, suffix) != 0) || !isfinite(value) || value < 0) {
        char message[256];
        snprintf(message, sizeof message, "'%s' is no number from 0 up, such as 2.5", text);
        gprof_refuse_option(state, message);
    }
    return value;
}

static const char *kind_name(size_t kind)
{
    return kind < GPROF_DIFF_KIND_COUNT ? gprof_diff_kind_names[kind] : NULL;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case OPTION_JSON:
        given->dumps.json = true;
        return 0;
    case 'a':
        given->all = true;
        return 0;
    case 't':
        given->traces.threshold = parse_amount(state, value, "%") / 100;
        return 0;
    case OPTION_FAIL_ON:
        given->traces.judged = gprof_names_option(state, value, "kind", kind_name);
        return 0;
    case OPTION_ATOL:
        given->dumps.absolute = parse_amount(state, value, "");
        return 0;
    case OPTION_RTOL:
        given->dumps.relative = parse_amount(state, value, "");
        return 0;
    case ARGP_KEY_ARGS:
        given->paths = (const char *const *)state->argv + state->next;
        given->count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_END:
        if (given->count < 2) {
            gprof_refuse_option(state, "name two traces, or two folders of dumps");
        }
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* `starts` says where in `paths` each side's segments begin, and where they end. */
static int diff_traces(const arguments *given, const char *const *paths, const size_t starts[3])
{
    cJSON *reports[2] = {NULL};
    int status = GPROF_EXIT_OK;
    for (size_t side = 0; side < 2; side++) {
        status |= gprof_read_report(paths + starts[side], starts[side + 1] - starts[side],
                                    &reports[side]);
    }
    if (reports[0] && reports[1]) {
        cJSON *document = gprof_diff(reports[0], reports[1], &given->traces);
        if (given->dumps.json) {
            gprof_json_write(stdout, document, GPROF_JSON_INDENTED);
        } else {
            gprof_print_diff(stdout, document, given->all);
        }
        status = gprof_json_number(document, "regressions") > 0 ? GPROF_EXIT_FINDING : status;
        cJSON_Delete(document);
    }
    cJSON_Delete(reports[0]);
    cJSON_Delete(reports[1]);
    return status;
}

/* Two paths are the two sides, even if they are segments of one process. */
static int diff_runs(const arguments *given)
{
    if (given->count == 2) {
        return diff_traces(given, given->paths, (const size_t[]){0, 1, 2});
    }
    gprof_runs runs = gprof_runs_find(given->paths, given->count);
    const int status =
        runs.count == 2
            ? diff_traces(given, runs.paths, runs.starts)
            : gprof_cli_fail(GPROF_EXIT_USAGE,
                             "name two traces, two folders of dumps, or the segments of two "
                             "processes; these files are of %zu",
                             runs.count);
    gprof_runs_free(&runs);
    return status;
}

int gprof_verb_diff(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "A... B...",
        .doc =
            "Say what got slower or faster from trace A to trace B or, for two folders of dumps, "
            "which kernel's output first differs. Exits 1 on a regression or a difference, "
            "and if it cannot tell whether the dumps differ.",
    };
    arguments given = {
        .traces = {.threshold = 0.05, .judged = UINT32_MAX},
        .dumps = GPROF_DUMP_DIFF_DEFAULTS,
    };
    argp_parse(&parser, argc, argv, 0, NULL, &given);
    size_t folders = 0;
    for (size_t side = 0; side < given.count; side++) {
        struct stat file;
        if (stat(given.paths[side], &file) != 0) {
            return gprof_cli_fail(GPROF_EXIT_FINDING, "cannot read %s: %s", given.paths[side],
                                  strerror(errno));
        }
        folders += S_ISDIR(file.st_mode);
    }
    if (folders > 2) {
        return gprof_cli_fail(GPROF_EXIT_USAGE, "name two traces, or two folders of dumps");
    }
    if (folders != 0 && folders != given.count) {
        return gprof_cli_fail(GPROF_EXIT_USAGE,
                              "a trace cannot be compared with a folder of dumps");
    }
    return gprof_end_output(folders ? gprof_diff_dumps(given.paths[0], given.paths[1], &given.dumps)
                                    : diff_runs(&given));
}
