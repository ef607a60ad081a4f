/* gprofctl diff */
#include "analysis/diff/diff.h"
#include "cli/diff_dumps.h"
#include "cli/option_values.h"
#include "cli/report.h"
#include "cli/runs.h"
#include "cli/verbs.h"

#include <errno.h>
#include <libiberty/libiberty.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct arguments {
    const char **paths;
    size_t count;
    size_t against; /* the number of paths before --against, or 0 */
    gprof_scope scope;
    bool all;
    gprof_diff_options traces;
    gprof_dump_diff_options dumps;
} arguments;

enum {
    OPTION_JSON = 256,
    OPTION_FAIL_ON,
    OPTION_AGAINST,
    OPTION_ATOL,
    OPTION_RTOL
};

static const struct argp_option options[] = {
    {"json", OPTION_JSON, NULL, 0, "Everything, as JSON", 0},
    {NULL, 0, NULL, 0, "For traces:", 1},
    {"threshold", 't', "PERCENT", 0, "The least change that counts (5)", 1},
    {"fail-on", OPTION_FAIL_ON, "KINDS", 0,
     "What can be a regression: step, gap, startup, compile, kernel, transfer, op, span, memory "
     "(all but compile)",
     1},
    {"against", OPTION_AGAINST, NULL, 0,
     "Stands between several runs of A and of B; the noise is then that between runs", 1},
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
    case OPTION_AGAINST:
        if (given->count == 0 || given->against != 0) {
            gprof_refuse_option(state, "--against stands once, between the runs of A and of B");
        }
        given->against = given->count;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->scope;
        return 0;
    case ARGP_KEY_ARG:
        given->paths[given->count++] = value;
        return 0;
    case ARGP_KEY_END:
        if (given->count < 2 || given->against == given->count) {
            gprof_refuse_option(state, "name two traces, or two folders of dumps");
        }
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* A run that cannot be read at all gets no report. */
static int read_run(const arguments *given, const char *const *paths, size_t count,
                    gprof_diff_runs *runs)
{
    gprof_diff_run *run = &runs->all[runs->count++];
    gprof_scope scope = given->scope;
    scope.samples = run->samples = gprof_samples_create();
    return gprof_read_report_within(paths, count, &scope, &run->report);
}

/* Each side's runs, as the segments of each. */
static int diff_traces(const arguments *given, const gprof_runs sides[2])
{
    /* A report's large tables stay mostly untouched. Left to itself, malloc would take the second
     * report's from the heap, and clear all of them. */
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
    gprof_diff_runs runs = {.first_of_b = sides[0].count};
    int status = GPROF_EXIT_OK;
    bool has_all = true;
    for (const gprof_runs *side = sides; side < sides + 2; side++) {
        for (size_t i = 0; i < side->count; i++) {
            status |= read_run(given, side->paths + side->starts[i],
                               side->starts[i + 1] - side->starts[i], &runs);
            has_all &= runs.all[runs.count - 1].report != NULL;
        }
    }
    if (has_all) {
        cJSON *document = gprof_diff(&runs, &given->traces);
        if (given->dumps.json) {
            gprof_json_write(stdout, document, GPROF_JSON_INDENTED);
        } else {
            gprof_print_diff(stdout, document, given->all);
        }
        status = gprof_diff_passes(document) ? status : GPROF_EXIT_FINDING;
        cJSON_Delete(document);
    }
    for (size_t i = 0; i < runs.count; i++) {
        cJSON_Delete(runs.all[i].report);
        gprof_samples_free(runs.all[i].samples);
    }
    return has_all ? status : GPROF_EXIT_FINDING;
}

static int diff_sides(const arguments *given, size_t first_of_b)
{
    gprof_runs sides[] = {gprof_runs_find(given->paths, first_of_b),
                          gprof_runs_find(given->paths + first_of_b, given->count - first_of_b)};
    const int status =
        sides[0].count + sides[1].count <= GPROF_DIFF_RUN_LIMIT
            ? diff_traces(given, sides)
            : gprof_cli_fail(GPROF_EXIT_USAGE, "at most %d runs can be compared at once",
                             GPROF_DIFF_RUN_LIMIT);
    gprof_runs_free(&sides[0]);
    gprof_runs_free(&sides[1]);
    return status;
}

/* Two paths are the two sides, even if they are segments of one process. */
static int diff_runs(const arguments *given)
{
    if (given->against || given->count == 2) {
        return diff_sides(given, given->against ? given->against : 1);
    }
    gprof_runs runs = gprof_runs_find(given->paths, given->count);
    const int status =
        runs.count == 2
            ? diff_traces(given, (const gprof_runs[]){{runs.paths, runs.starts, 1},
                                                      {runs.paths, runs.starts + 1, 1}})
            : gprof_cli_fail(GPROF_EXIT_USAGE,
                             "name two traces, two folders of dumps, or the segments of two "
                             "processes; these files are of %zu. For several runs of each side, "
                             "put --against between them",
                             runs.count);
    gprof_runs_free(&runs);
    return status;
}

static int diff_paths(const arguments *given)
{
    size_t folders = 0;
    for (size_t side = 0; side < given->count; side++) {
        struct stat file;
        if (stat(given->paths[side], &file) != 0) {
            return gprof_cli_fail(GPROF_EXIT_FINDING, "cannot read %s: %s", given->paths[side],
                                  strerror(errno));
        }
        folders += S_ISDIR(file.st_mode);
    }
    if (folders > 2 || (folders && given->against)) {
        return gprof_cli_fail(GPROF_EXIT_USAGE, "name two traces, or two folders of dumps");
    }
    if (folders != 0 && folders != given->count) {
        return gprof_cli_fail(GPROF_EXIT_USAGE,
                              "a trace cannot be compared with a folder of dumps");
    }
    return gprof_end_output(folders
                                ? gprof_diff_dumps(given->paths[0], given->paths[1], &given->dumps)
                                : diff_runs(given));
}

int gprof_verb_diff(int argc, char **argv)
{
    static const struct argp_child children[] = {{&gprof_scope_parser, 0, NULL, 1}, {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "A... B...\nA... --against B...",
        .doc = "Say what got slower or faster from trace A to trace B or, for two folders of "
               "dumps, which kernel's output first differs. Exits 0 only if it could compare them "
               "and found no regression or difference.",
        .children = children,
    };
    arguments given = {
        .paths = xcalloc((size_t)argc, sizeof *given.paths),
        .traces = {.threshold = 0.05, .judged = GPROF_DIFF_JUDGED_BY_DEFAULT},
        .dumps = GPROF_DUMP_DIFF_DEFAULTS,
    };
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &given);
    const int status = diff_paths(&given);
    free(given.paths);
    return status;
}
