/* gprofctl report */
#include "cli/report.h"

#include "analysis/html/html.h"
#include "analysis/report.h"
#include "analysis/samples.h"
#include "analysis/step.h"
#include "analysis/text/text.h"
#include "cli/old_arguments.h"
#include "cli/option_values.h"
#include "cli/summary.h"
#include "cli/traces.h"
#include "cli/verbs.h"
#include "core/base/escape.h"
#include "offline/outfile.h"
#include "offline/publish.h"
#include "reader/decoder/decoder.h"

#include <argp.h>
#include <errno.h>
#include <gprof/trace.h>
#include <stdlib.h>
#include <string.h>

typedef struct arguments {
    const char *const *paths;
    size_t count;
    bool json;
    const char *html;
    gprof_text_options text;
    gprof_scope scope;
} arguments;

enum {
    OPTION_JSON = 256,
    OPTION_HTML,
    OPTION_BY_DETAIL,
    OPTION_THREADS
};

static const struct argp_option options[] = {
    {"all", 'a', NULL, 0, "Every section, in detail", 0},
    {"show", 's', "SECTIONS", 0,
     "Only these, in detail: faults, triggers, advice, steps, cost, ranks, idle, kernels, tree, "
     "ops, "
     "slowest, transfers, api, devices, memory, counters",
     0},
    {"top", 'n', "N", 0, "The rows of each table; 0 for all", 0},
    {"by-detail", OPTION_BY_DETAIL, NULL, 0, "Tell ranges apart by their detail too, in the tree",
     0},
    {"json", OPTION_JSON, NULL, 0, "Everything, as JSON", 0},
    {"html", OPTION_HTML, "FILE", 0, "Everything, as one page with a timeline", 0},
    {"threads", OPTION_THREADS, "N", 0,
     "Use up to N threads (one for each processor); the answer is the same", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    char *end = NULL;
    switch (key) {
    case 'a':
        given->text.sections = UINT32_MAX;
        return 0;
    case 's':
        given->text.sections |= gprof_names_option(state, value, "section", gprof_section_name);
        return 0;
    case 'n':
        given->text.rows = strtoull(value, &end, 10);
        if (end == value || *end || strchr(value, '-')) {
            argp_error(state, "--top takes a number of rows, not '%s'", value);
        }
        given->text.rows = given->text.rows ? given->text.rows : SIZE_MAX;
        return 0;
    case OPTION_BY_DETAIL:
        gprof_decoder_split_paths_by_detail(true);
        return 0;
    case OPTION_THREADS: {
        const size_t count = strtoull(value, &end, 10);
        if (count == 0 || *end || strchr(value, '-')) {
            argp_error(state, "--threads takes a number from 1 up, not '%s'", value);
        }
        gprof_replay_limit_threads(count);
        return 0;
    }
    case OPTION_JSON:
        given->json = true;
        return 0;
    case OPTION_HTML:
        if (!*value) {
            argp_error(state, "--html needs a path");
        }
        given->html = value;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->scope;
        return 0;
    case ARGP_KEY_ARGS:
        given->paths = (const char *const *)state->argv + state->next;
        given->count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name at least one trace");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void write_both(const gprof_record *const *records, size_t count, void *user)
{
    const gprof_sink *sinks = user;
    for (size_t i = 0; i < 2; i++) {
        sinks[i].write(records, count, sinks[i].user);
    }
}

typedef struct reading {
    const char *const *paths;
    size_t count;
    const gprof_scope *scope;
    gprof_source source;
    gprof_late_steps late;
} reading;

static int read_once(reading *self, gprof_sink also, cJSON **document)
{
    gprof_report *report = gprof_report_create(&self->source);
    gprof_report_fill(report, self->scope ? self->scope->samples : NULL);
    gprof_report_late_warm_up(report, &self->late);
    gprof_sink sinks[] = {gprof_report_sink(report), also};
    const gprof_sink both = {.size = sizeof both, .write = write_both, .user = sinks};
    const int status =
        also.write
            ? gprof_replay_within(self->paths, self->count, self->scope, &both, &self->source)
            : gprof_replay_into(self->paths, self->count, self->scope, report);
    if (status != GPROF_EXIT_OK) {
        gprof_report_missed(report);
    }
    *document = gprof_report_finish(report);
    return status;
}

/* `also` gets the records once, though the report may need them twice. */
static int read_traces(reading *self, gprof_sink also, cJSON **document)
{
    gprof_hide_old_arguments();
    int status = read_once(self, also, document);
    if (status == GPROF_EXIT_OK && self->late.count) {
        cJSON_Delete(*document);
        if (self->scope && self->scope->samples) {
            gprof_samples_empty(self->scope->samples);
        }
        status = read_once(self, (gprof_sink){0}, document);
    }
    if (!gprof_json_at(*document, "traces")->child) {
        cJSON_Delete(*document);
        *document = NULL;
    }
    return status;
}

int gprof_read_report_within(const char *const *paths, size_t count, const gprof_scope *scope,
                             cJSON **document)
{
    reading traces = {.paths = paths, .count = count, .scope = scope};
    return read_traces(&traces, (gprof_sink){0}, document);
}

int gprof_read_report(const char *const *paths, size_t count, cJSON **document)
{
    return gprof_read_report_within(paths, count, NULL, document);
}

int gprof_end_output(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "cannot write the output: %s", strerror(errno));
    }
    return status;
}

void gprof_print_summary(FILE *out, const char *const *paths, size_t count)
{
    cJSON *document = NULL;
    gprof_read_report(paths, count, &document);
    if (!document) {
        return;
    }
    gprof_print_brief(out, document);
    fputs("  the full report: gprofctl report", out);
    for (size_t i = 0; i < GPROF_MIN(count, 4); i++) {
        const char *quote = paths[i][strcspn(paths[i], " \t\"$&;<>()*?[]\\`|#")] ? "'" : "";
        fprintf(out, " %s", quote);
        gprof_put_terminal(out, paths[i]);
        fputs(quote, out);
    }
    fputs(count > 4 ? " ...\n" : "\n", out);
    cJSON_Delete(document);
}

static int write_page(const arguments *given)
{
    gprof_outfile page = gprof_outfile_open(given->html, GPROF_OUTFILE_HTML);
    reading traces = {.paths = given->paths, .count = given->count, .scope = &given->scope};
    gprof_overview *html = gprof_overview_create(&traces.source);
    cJSON *document = NULL;
    const int status = read_traces(&traces, gprof_overview_sink(html), &document);
    if (document) {
        gprof_html_write(html, page.file, document);
    }
    gprof_outfile_close(&page);
    if (document) {
        gprof_publish_all(status == GPROF_EXIT_OK);
    }
    cJSON_Delete(document);
    gprof_overview_free(html);
    return status;
}

int gprof_verb_report(int argc, char **argv)
{
    static const struct argp_child children[] = {{&gprof_scope_parser, 0, NULL, 0}, {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .children = children,
        .args_doc = "TRACE...",
        .doc = "Summarise traces, and say what to change. Several traces are the ranks of one run, "
               "or the segments of one process.",
    };
    arguments given = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &given);
    if (given.html) {
        return write_page(&given);
    }
    cJSON *document = NULL;
    const int status = gprof_read_report_within(given.paths, given.count, &given.scope, &document);
    if (document && given.json) {
        gprof_json_write(stdout, document, GPROF_JSON_INDENTED);
    } else if (document) {
        gprof_print_report(stdout, document, &given.text);
    }
    cJSON_Delete(document);
    return gprof_end_output(status);
}
