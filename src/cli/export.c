/* gprofctl export: writes traces in another format. */
#include "analysis/folded.h"
#include "analysis/report.h"
#include "cli/export/selection.h"
#include "cli/old_arguments.h"
#include "cli/runs.h"
#include "cli/traces.h"
#include "cli/verbs.h"
#include "core/base/text.h"
#include "export/atp.h"
#include "export/cut.h"
#include "export/perfetto.h"
#include "export/tables.h"
#include "offline/outfile.h"
#include "offline/publish.h"
#include "offline/symbols.h"
#include "reader/decoder/decoder.h"
#include "sinks/formats.h"

#include <argp.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define K GPROF_KIND_BIT
#define FRAME (K(PROCESS) | K(END))

typedef struct job job;

typedef struct format {
    const char *name;
    gprof_outfile_format output;
    gprof_status (*open_stream)(FILE *out, gprof_sink *sink);
    void (*open_own)(job *self);
    gprof_kind_set needs; /* however the export is cut */
    bool is_binary;
    bool needs_folder;
    bool holds_one_trace;
    bool is_reported; /* a report is made of it, so it is cut as `report` cuts */
    bool is_verbatim; /* it gives all that a trace holds */
} format;

struct job {
    const format *format;
    const char *path;
    const char *const *traces;
    size_t trace_count;
    gprof_kind_set kinds;
    gprof_scope scope;
    gprof_selection selection;
    gprof_folded_time time;
    bool by_detail;

    gprof_source source;
    gprof_outfile output;
    gprof_sink sink;
    gprof_report *report; /* that folded stacks are made from */
    size_t incomplete_count;
    const char *first_incomplete;
};

static void open_csv(job *self)
{
    const char *extension = self->path ? strrchr(self->path, '.') : NULL;
    struct stat status;
    const bool exists = self->path && stat(self->path, &status) == 0;
    const bool is_folder = exists
                               ? S_ISDIR(status.st_mode)
                               : self->path && (!extension || strcasecmp(extension, ".csv") != 0);
    if (is_folder) {
        self->sink = gprof_csv_folder_sink(self->path, self->kinds);
    } else {
        self->output = gprof_outfile_open(self->path, self->format->output);
        self->sink = gprof_csv_sink(self->output.file, self->kinds);
    }
}

static void open_fleet(job *self)
{
    self->sink = gprof_fleet_sink(self->path, &self->source);
}

static void open_folded(job *self)
{
    self->output = gprof_outfile_open(self->path, self->format->output);
    self->report = gprof_report_create(&self->source);
    self->sink = gprof_report_sink(self->report);
}

static void close_folded(job *self)
{
    cJSON *document = gprof_report_finish(self->report);
    if (gprof_folded_write(self->output.file, document, self->time) == 0) {
        gprof_cli_fail(0,
                       "there are no stacks: the host's need ranges and the host switch, and the "
                       "device's need task_time");
    }
    cJSON_Delete(document);
}

#define FORMAT_NAMES "jsonl, chrome, perfetto, csv, tables, atp, folded or gprof"

static const format formats[] = {
    {"jsonl", GPROF_OUTFILE_JSONL, .open_stream = gprof_jsonl_sink, .needs = FRAME,
     .is_verbatim = true},
    {"chrome", GPROF_OUTFILE_CHROME, .open_stream = gprof_chrome_sink, .needs = FRAME | K(THREAD)},
    {"perfetto", GPROF_OUTFILE_PERFETTO, .open_stream = gprof_perfetto_sink,
     .needs = FRAME | K(THREAD), .is_binary = true},
    {"csv", GPROF_OUTFILE_CSV, .open_own = open_csv, .needs = FRAME},
    {"tables", GPROF_OUTFILE_TABLES, .open_own = open_fleet, .needs = FRAME, .needs_folder = true},
    {"atp", GPROF_OUTFILE_ATP, .open_stream = gprof_atp_sink,
     .needs = FRAME | K(OBJECT) | K(DEVICE) | K(NOTE)},
    {"folded", GPROF_OUTFILE_FOLDED, .open_own = open_folded, .needs = FRAME | K(NOTE),
     .is_reported = true},
    {"gprof", GPROF_OUTFILE_TRACE, .open_stream = gprof_cut_sink,
     .needs = FRAME | K(THREAD) | K(SWITCH) | K(NOTE) | K(LOSS) | K(DEVICE), .is_binary = true,
     .holds_one_trace = true, .is_reported = true},
};

enum {
    KEY_KINDS = 256,
    KEY_TIME,
    KEY_BY_DETAIL
};

static const struct argp_option options[] = {
    {"format", 'f', "FORMAT", 0, FORMAT_NAMES, 0},
    {"output", 'o', "PATH", 0, "a file, or a folder for csv and tables (default: stdout)", 0},
    {"kinds", KEY_KINDS, "KINDS", 0, "only these record kinds, as in kernel,copy", 1},
    {"time", KEY_TIME, "WHOSE", 0, "for folded: host or device (default: device, if it has any)",
     2},
    {"by-detail", KEY_BY_DETAIL, NULL, 0, "for folded and gprof: tell ranges apart by detail", 2},
    {0},
};

static _Noreturn void refuse(const char *reason)
{
    exit(gprof_cli_fail(GPROF_EXIT_USAGE, "%s", reason));
}

static void check_option(const char *option, gprof_status status)
{
    if (status != GPROF_OK) {
        exit(gprof_cli_fail(GPROF_EXIT_USAGE, "%s: %s", option, gprof_last_error()));
    }
}

static const format *find_format(const char *name)
{
    gprof_nearest nearest = {.typed = name};
    for (size_t i = 0; i < GPROF_COUNT(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
        gprof_nearest_offer(&nearest, formats[i].name);
    }
    exit(gprof_cli_fail(GPROF_EXIT_USAGE, "there is no format '%s'; did you mean '%s'?", name,
                        nearest.name));
}

static void check_usage(const job *self)
{
    if (self->trace_count == 0) {
        refuse("name a trace to export");
    }
    if (!self->format) {
        refuse("choose a --format: " FORMAT_NAMES);
    }
    if (self->format->needs_folder && !self->path) {
        refuse("this format is a folder of files: name it with -o");
    }
    if (self->format->is_binary && !self->path && isatty(STDOUT_FILENO)) {
        refuse("this format is binary: name a file with -o");
    }
    if (self->time != GPROF_FOLD_EITHER && self->format->output != GPROF_OUTFILE_FOLDED) {
        refuse("--time is only for --format folded");
    }
    if (self->by_detail && !self->format->is_reported) {
        refuse("--by-detail is only for --format folded and gprof");
    }
    if (self->format->holds_one_trace) {
        gprof_runs runs = gprof_runs_find(self->traces, self->trace_count);
        const size_t count = runs.count;
        gprof_runs_free(&runs);
        if (count > 1) {
            refuse("a cut trace holds one process: export each by itself");
        }
    }
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    job *self = state->input;
    switch (key) {
    case 'f':
        self->format = find_format(text);
        return 0;
    case 'o':
        if (!*text) {
            refuse("-o needs a path");
        }
        self->path = strcmp(text, "-") == 0 || strcmp(text, "/dev/stdout") == 0 ? NULL : text;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &self->scope;
        return 0;
    case KEY_KINDS:
        check_option("--kinds", gprof_kind_set_parse(text, &self->kinds));
        return 0;
    case KEY_TIME:
        if (strcasecmp(text, "host") != 0 && strcasecmp(text, "device") != 0) {
            refuse("--time takes host or device");
        }
        self->time = strcasecmp(text, "host") == 0 ? GPROF_FOLD_HOST : GPROF_FOLD_DEVICE;
        return 0;
    case KEY_BY_DETAIL:
        self->by_detail = true;
        return 0;
    case ARGP_KEY_ARGS:
        self->traces = (const char *const *)state->argv + state->next;
        self->trace_count = (size_t)(state->argc - state->next);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static gprof_symbols *symbols;

static void describe_frame(gprof_json_writer *out, const gprof_stack_frame *frame)
{
    const gprof_symbol symbol = gprof_symbols_find(symbols, frame);
    if (symbol.function) {
        gprof_json_put_text(out, "function", symbol.function);
    }
    if (symbol.file) {
        gprof_json_put_text(out, "file", symbol.file);
        gprof_json_put_signed(out, "line", symbol.line);
    }
}

static void open_sink(job *self)
{
    if (self->format->open_own) {
        self->format->open_own(self);
        return;
    }
    self->output = gprof_outfile_open(self->path, self->format->output);
    if (self->format->open_stream(self->output.file, &self->sink) != GPROF_OK) {
        gprof_outfile_fail(self->output.path, gprof_last_error());
    }
}

static void write_records(const gprof_record *const *records, size_t count, void *user)
{
    job *self = user;
    /* The output is opened only once there are records, so that a mistyped trace makes no file and
     * no folder. */
    if (!self->sink.write) {
        open_sink(self);
    }
    gprof_selection_write(&self->selection, records, count, &self->sink);
    gprof_outfile_check(&self->output);

    const gprof_record *last = records[count - 1];
    if (last->kind == GPROF_RECORD_END && gprof_trace_lacks_records(&last->end) &&
        self->incomplete_count++ == 0) {
        self->first_incomplete = self->source.path;
    }
}

static void warn(const job *self)
{
    if (self->incomplete_count == 1) {
        gprof_cli_fail(0, "%s is incomplete; 'gprofctl report' says what it lacks",
                       self->first_incomplete);
    } else if (self->incomplete_count > 1) {
        gprof_cli_fail(0, "%s and %zu more are incomplete; 'gprofctl report' says what they lack",
                       self->first_incomplete, self->incomplete_count - 1);
    }
    if (self->selection.kept == 0 && self->selection.dropped > 0) {
        gprof_cli_fail(0, "none of the %" PRIu64 " records lies in the chosen steps or times",
                       self->selection.dropped);
    }
}

/* Steps are inferred only where they are asked for, so that a plain export has what was recorded.
 */
static int replay(job *self, const gprof_sink *sink)
{
    if (self->format->is_reported) {
        self->selection.is_for_report = true;
        return gprof_replay_within(self->traces, self->trace_count, &self->scope, sink,
                                   &self->source);
    }
    self->selection.scope = self->scope;
    self->selection.has_lead_ins = self->format->output == GPROF_OUTFILE_PERFETTO ||
                                   self->format->output == GPROF_OUTFILE_CHROME;
    return self->scope.steps.count > 0
               ? gprof_replay_within(self->traces, self->trace_count, NULL, sink, &self->source)
               : gprof_replay_traces(self->traces, self->trace_count, sink, &self->source);
}

int gprof_verb_export(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &gprof_scope_parser}, {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .children = children,
        .args_doc = "TRACE...",
        .doc = "Writes traces in another format, on the first one's clock.\v"
               "Open chrome and perfetto files in Perfetto's viewer. csv gives a table for each "
               "record kind in a folder, or one wide table on stdout or in a .csv file. tables "
               "gives compressed tables, partitioned by rank, for DuckDB or Spark. folded gives "
               "stacks for a flame graph, and gprof a cut trace.",
    };
    job self = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &self);
    check_usage(&self);
    self.kinds = self.kinds ? self.kinds : GPROF_EVERY_KIND;
    self.selection.kinds = self.kinds | self.format->needs;
    self.selection.uncut = self.format->needs;
    self.selection.source = &self.source;
    if (self.format->is_verbatim) {
        gprof_show_old_arguments();
    } else {
        gprof_hide_old_arguments();
    }
    if (self.format->is_verbatim || self.format->holds_one_trace) {
        gprof_decoder_demangle_kernels(NULL);
    }
    gprof_decoder_split_paths_by_detail(self.by_detail);
    symbols = gprof_symbols_new();
    gprof_fields_describe_frames(describe_frame);

    const gprof_sink sink = {.size = sizeof sink, .write = write_records, .user = &self};
    const int status = replay(&self, &sink);
    if (self.report) {
        close_folded(&self);
    } else if (self.sink.close) {
        self.sink.close(self.sink.user);
    }
    gprof_outfile_close(&self.output);
    gprof_publish_all(status == GPROF_EXIT_OK);
    gprof_symbols_free(symbols);
    warn(&self);
    return status;
}
