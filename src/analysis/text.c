#include "analysis/text.h"

#include "analysis/checks_text.h"
#include "analysis/format.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define SHORT_ROWS 5
#define KERNEL_ROWS 10
#define DETAILED_ROWS 30
#define SHORT_DOUBTS 8

#define TEXT(title, path)                  \
    {                                      \
        title, path, GPROF_UNIT_TEXT, NULL \
    }
#define ID(title, path)                  \
    {                                    \
        title, path, GPROF_UNIT_ID, NULL \
    }
#define COUNT(title, path)                  \
    {                                       \
        title, path, GPROF_UNIT_COUNT, NULL \
    }
#define TIME(title, path)                \
    {                                    \
        title, path, GPROF_UNIT_NS, NULL \
    }
#define ESTIMATE(title, path)                   \
    {                                           \
        title, path, GPROF_UNIT_NS, "estimated" \
    }
#define BYTES(title, path)                  \
    {                                       \
        title, path, GPROF_UNIT_BYTES, NULL \
    }
#define SHARE(title, path)                  \
    {                                       \
        title, path, GPROF_UNIT_SHARE, NULL \
    }
#define FLOPS                                                 \
    {                                                         \
        "FLOP/s", "flops_per_s", GPROF_UNIT_FLOPS_PER_S, NULL \
    }
#define SPEED(title)                                       \
    {                                                      \
        title, "bytes_per_s", GPROF_UNIT_BYTES_PER_S, NULL \
    }
#define SPREAD TIME("p50", "p50_ns"), TIME("p99", "p99_ns"), TIME("max", "max_ns")
#define COLUMNS(...) ((const gprof_column[]){__VA_ARGS__, {NULL, NULL, GPROF_UNIT_TEXT, NULL}})

typedef struct page {
    FILE *out;
    cJSON *document;
    bool detailed;
    size_t rows;
    size_t kernel_rows;
    const char *rank; /* the path of a row's rank: one that leads nowhere, for a single trace */
} page;

static double number(const page *self, const char *path)
{
    return gprof_json_number(self->document, path);
}

static cJSON *rows_at(const page *self, const char *path)
{
    cJSON *list = gprof_json_at(self->document, path);
    return list && list->child ? list : NULL;
}

#define HEADING(self, ...) \
    (fputc('\n', (self)->out), gprof_print_wrapped((self)->out, "", __VA_ARGS__))

static void print_table(const page *self, const char *path, const gprof_column *columns)
{
    gprof_print_table(self->out, rows_at(self, path), columns, self->rows);
}

static void print_titled(const page *self, const char *title, const char *path,
                         const gprof_column *columns)
{
    if (rows_at(self, path)) {
        HEADING(self, "%s", title);
        print_table(self, path, columns);
    }
}

static void print_doubts(const page *self, size_t limit)
{
    const int traces = cJSON_GetArraySize(rows_at(self, "traces"));
    const cJSON *doubts = rows_at(self, "quality.doubts");
    size_t count = 0;
    GPROF_JSON_EACH (doubt, doubts) {
        const cJSON *ranks = gprof_json_at(doubt, "ranks");
        const int affected = traces > 1 ? cJSON_GetArraySize(ranks) : 0;
        char whose[64] = "";
        if (affected == 1) {
            snprintf(whose, sizeof whose, "rank %.0f: ", ranks->child->valuedouble);
        } else if (affected > 1) {
            snprintf(whose, sizeof whose, "%d of %d ranks: ", affected, traces);
        }
        if (count++ < limit) {
            gprof_print_wrapped(self->out, "  ! ", "%s%s", whose,
                                gprof_json_text(doubt, "message"));
        }
    }
    if (count > limit) {
        fprintf(self->out, "  ! and %zu more, which --all shows\n", count - limit);
    }
}

/* A filter that matched nothing is most likely mistyped, so even a short text says so. */
static void print_idle_filters(const page *self)
{
    GPROF_JSON_EACH (note, rows_at(self, "quality.notes")) {
        if (strstr(gprof_json_text(note, "code"), "_filter_unmatched")) {
            gprof_print_wrapped(self->out, "  ! ", "%s", gprof_json_text(note, "message"));
        }
    }
}

/* "1.2 s: 300 launches, 10 steps, peak memory 4 MiB". The caller frees it. */
static char *totals_of(const page *self)
{
    static const char *const counts[][3] = {
        {"step_summary.count", "step", "steps"},
        {"totals.launches", "kernel launch", "kernel launches"},
        {"totals.copies", "transfer", "transfers"},
        {"totals.calls", "driver call", "driver calls"},
    };
    char *text = NULL;
    gprof_append(&text, "%s", GPROF_AS_NS(number(self, "totals.wall_ns")));
    for (size_t i = 0; i < GPROF_COUNT(counts); i++) {
        const double count = number(self, counts[i][0]);
        if (count > 0) {
            gprof_append(&text, ", %s %s", GPROF_COUNTED(count, counts[i][1], counts[i][2]));
        }
    }
    if (number(self, "memory.peak_bytes") > 0) {
        gprof_append(&text, ", peak memory %s", GPROF_AS_BYTES(number(self, "memory.peak_bytes")));
    }
    return text;
}

static void print_head(const page *self)
{
    const cJSON *traces = rows_at(self, "traces");
    const cJSON *first = traces->child;
    const char *command = gprof_json_text(first, "command");
    const char *more = strlen(command) > 160 ? "..." : "";
    if (first->next) {
        gprof_print_wrapped(self->out, "", "%d traces of %.160s%s", cJSON_GetArraySize(traces),
                            command, more);
    } else {
        gprof_print_wrapped(self->out, "", "%s: %.160s%s", gprof_json_text(first, "path"), command,
                            more);
    }
    char *totals = totals_of(self);
    gprof_print_wrapped(self->out, "  ", "%s", totals);
    free(totals);
    const cJSON *devices = rows_at(self, "devices");
    GPROF_JSON_EACH (device, devices) {
        const char *name = gprof_json_text(device, "name");
        if (name && gprof_json_find(devices, "name", name) == device) {
            gprof_print_wrapped(self->out, "  ", "on %s", name);
        }
    }
    if (rows_at(self, "quality.doubts")) {
        HEADING(self, "Doubts");
        print_doubts(self, self->detailed ? SIZE_MAX : SHORT_DOUBTS);
    }
    if (!self->detailed) {
        print_idle_filters(self);
    } else if (rows_at(self, "quality.notes")) {
        HEADING(self, "Notes");
        GPROF_JSON_EACH (note, rows_at(self, "quality.notes")) {
            gprof_print_wrapped(self->out, "  - ", "%s", gprof_json_text(note, "message"));
        }
    }
}

static void print_faults(const page *self)
{
    const cJSON *checks = gprof_json_at(self->document, "checks");
    if (checks) {
        HEADING(self, "NaN and Inf");
        gprof_print_coverage(self->out, checks, "  ", self->rows);
        gprof_print_chains(self->out, checks, self->rows);
    }
    const gprof_column *columns = COLUMNS(
        TEXT("kind", "kind"), TEXT("name", "name"), TEXT("verdict", "verdict"), TEXT("op", "op"),
        ID("step", "step"), ID("rank", self->rank), TEXT("detail", "detail"), TEXT("dump", "path"));
    print_titled(self, "Faults", "faults", columns);
    print_titled(self, "In flight at the end, oldest first", "in_flight",
                 COLUMNS(TEXT("name", "name"), TEXT("op", "op"), ID("step", "step"),
                         ID("queue", "queue"), ID("rank", self->rank)));
    print_titled(self, "Still open at the end, innermost first", "open", columns);
    print_titled(self, "Dumps", "dumps", columns);
}

static void print_triggers(const page *self)
{
    if (!rows_at(self, "triggers")) {
        return;
    }
    HEADING(self, "Triggers of the flight recorder: %.0f", number(self, "trigger_count"));
    size_t count = 0;
    GPROF_JSON_EACH (trigger, rows_at(self, "triggers")) {
        if (count++ < self->kernel_rows) {
            gprof_print_wrapped(self->out, "  - ", "%s", gprof_json_text(trigger, "summary"));
        }
    }
}

static void print_finding(const page *self, const cJSON *finding, const char *lead)
{
    char saving[128] = "";
    const double saves_ns = gprof_json_number(finding, "saves_ns");
    if (saves_ns > 0) {
        snprintf(saving, sizeof saving, ": could save up to %s (%s)", GPROF_AS_NS(saves_ns),
                 GPROF_AS_SHARE(gprof_json_number(finding, "share")));
    }
    const char *severity = gprof_json_text(finding, "severity");
    const bool is_warning = strcmp(severity, "warning") == 0;
    gprof_print_wrapped(self->out, lead, "%s%s%s%s%s", gprof_json_text(finding, "rule"),
                        is_warning ? "" : " (", is_warning ? "" : severity, is_warning ? "" : ")",
                        saving);
    gprof_print_wrapped(self->out, "     ", "%s", gprof_json_text(finding, "message"));
}

static void print_advice(const page *self)
{
    const cJSON *advice = rows_at(self, "advice");
    HEADING(self, advice ? "Advice" : "No advice: no rule found anything to change.");
    size_t count = 0;
    GPROF_JSON_EACH (finding, advice) {
        if (count++ == self->rows) {
            fprintf(self->out, "  and %zu more\n", (size_t)cJSON_GetArraySize(advice) - self->rows);
            break;
        }
        char lead[32];
        snprintf(lead, sizeof lead, "%3zu. ", count);
        print_finding(self, finding, lead);
        gprof_print_wrapped(self->out, "     ", "%s", gprof_json_text(finding, "action"));
    }
}

static void print_steps(const page *self)
{
    const cJSON *summary = gprof_json_at(self->document, "step_summary");
    const double steady = gprof_json_number(summary, "steady.count");
    const double warm_up = gprof_json_number(summary, "warm_up.count");
    const double build_ns = gprof_json_number(summary, "warm_up.build_ns");
    if (steady > 0) {
        HEADING(self, "Steps: %s steady, p50 %s, p99 %s, max %s, with %s between them",
                GPROF_AS_COUNT(steady), GPROF_AS_NS(gprof_json_number(summary, "steady.p50_ns")),
                GPROF_AS_NS(gprof_json_number(summary, "steady.p99_ns")),
                GPROF_AS_NS(gprof_json_number(summary, "steady.max_ns")),
                GPROF_AS_NS(gprof_json_number(summary, "steady.gap_ns")));
        print_table(self, "step_summary.phases",
                    COLUMNS(TEXT("phase", "name"), TIME("host, a step", "host_ns"),
                            SHARE("share", "share"), TIME("kernels, a step", "device_ns")));
    }
    if (gprof_json_is(summary, "runs_ahead")) {
        gprof_print_wrapped(self->out, "  ",
                            "the host runs ahead of the device and waits in the slow steps, so go "
                            "by the mean: %s a step",
                            GPROF_AS_NS(gprof_json_number(summary, "pace_ns")));
    }
    if (warm_up > 0) {
        gprof_print_wrapped(self->out, "  ", "warm-up, set apart: %s %s in %s%s%s",
                            GPROF_COUNTED(warm_up, "step", "steps"),
                            GPROF_AS_NS(gprof_json_number(summary, "warm_up.total_ns")),
                            build_ns > 0 ? ", of which builds took " : "",
                            build_ns > 0 ? GPROF_AS_NS(build_ns) : "");
    }
    size_t shown = 0;
    GPROF_JSON_EACH (step, gprof_json_at(summary, "outliers")) {
        if (self->detailed || shown < 3) {
            gprof_print_wrapped(
                self->out, "  ", "slow step %.0f took %s: %s", gprof_json_number(step, "step"),
                GPROF_AS_NS(gprof_json_number(step, "duration_ns")), gprof_json_text(step, "why"));
            shown++;
        }
    }
    const double more = gprof_json_number(summary, "outlier_count") - (double)shown;
    if (more > 0) {
        fprintf(self->out, "  and %s more over %s\n", GPROF_AS_COUNT(more),
                GPROF_AS_NS(gprof_json_number(summary, "outlier_limit_ns")));
    }
    if (self->detailed) {
        print_titled(self,
                     gprof_json_is(summary, "sampled") ? "A sample of the steps" : "Each step",
                     "steps",
                     COLUMNS(ID("step", "step"), TIME("time", "duration_ns"), TIME("gap", "gap_ns"),
                             TIME("kernels", "device_ns"), TIME("transfers", "copy_ns"),
                             TIME("idle", "idle_ns"), COUNT("launches", "launches"),
                             BYTES("memory", "live_bytes")));
    }
}

static void print_ranks(const page *self)
{
    print_titled(self, "Stragglers", "stragglers",
                 COLUMNS(ID("rank", "rank"), TEXT("host", "host"), COUNT("last in", "steps"),
                         COUNT("of", "of_steps"), TIME("lost", "lost_ns"),
                         ID("worst step", "worst_step"), TEXT("where", "where")));
    if (!self->detailed) {
        return;
    }
    if (rows_at(self, "stragglers")) {
        print_titled(self, "The straggler of each step", "steps",
                     COLUMNS(ID("step", "step"), ID("rank", "straggler.rank"),
                             TIME("lost", "straggler.lost_ns"),
                             TIME("start skew", "straggler.start_skew_ns"),
                             TEXT("where", "straggler.where")));
    }
    const bool by_wall_time = gprof_json_is(self->document, "quality.aligned_by_wall_time");
    print_titled(self, by_wall_time ? "Traces, aligned by their hosts' wall clocks" : "Traces",
                 "traces",
                 COLUMNS(ID("rank", "rank"), TEXT("path", "path"), TEXT("host", "host"),
                         ID("pid", "pid"), COUNT("steps", "steps"),
                         TIME("mean step", "step_mean_ns"), BYTES("peak", "peak_bytes")));
}

static void print_idle(const page *self)
{
    const double span_ns = number(self, "idle.span_ns");
    const double idle_ns = number(self, "idle.idle_ns");
    const double unknown_ns = number(self, "idle.unknown_ns");
    if (span_ns == 0) {
        return;
    }
    HEADING(self, "Device idle: %s%s, %s of the %s from first command to last",
            unknown_ns > 0 ? "at least " : "", GPROF_AS_NS(idle_ns),
            GPROF_AS_SHARE(idle_ns / span_ns), GPROF_AS_NS(span_ns));
    if (unknown_ns > 0) {
        gprof_print_wrapped(self->out, "  ", "work that was not timed may have run in another %s",
                            GPROF_AS_NS(unknown_ns));
    }
    const cJSON *budget = gprof_json_at(self->document, "step_summary.budget");
    if (gprof_json_number(budget, "timed_steps") > 0) {
        gprof_print_wrapped(self->out, "  ",
                            "the overhead budget timed %.0f steps whole, which took %s each, with "
                            "%s of idle time; the others took %s",
                            gprof_json_number(budget, "timed_steps"),
                            GPROF_AS_NS(gprof_json_number(budget, "timed_pace_ns")),
                            GPROF_AS_NS(gprof_json_number(budget, "timed_idle_ns")),
                            GPROF_AS_NS(gprof_json_number(budget, "untimed_pace_ns")));
    }
    if (self->detailed && rows_at(self, "idle.causes")) {
        print_table(
            self, "idle.causes",
            COLUMNS(TEXT("cause", "label"), TIME("idle", "total_ns"), SHARE("share", "share")));
        fputc('\n', self->out);
    }
    print_table(self, "idle.places",
                COLUMNS(TEXT("cause", "label"), TEXT("in op", "op"), COUNT("times", "count"),
                        TIME("idle", "total_ns"), SHARE("share", "share")));
}

/* Kernels that share a name are told apart by the start of their ids. */
static void label_kernels(const page *self, size_t limit)
{
    cJSON *kernels = rows_at(self, "kernels");
    size_t count = 0;
    for (cJSON *kernel = kernels->child; kernel && count++ <= limit; kernel = kernel->next) {
        const char *name = gprof_json_text(kernel, "name");
        bool is_shared = false;
        for (const cJSON *other = kernels->child; other && !is_shared; other = other->next) {
            is_shared = other != kernel && strcmp(gprof_json_text(other, "name"), name) == 0;
        }
        gprof_json_add_textf(kernel, "label", "%s%s%.4s", name, is_shared ? " #" : "",
                             is_shared ? gprof_json_text(kernel, "kernel_id") : "");
        const double spills = gprof_json_number(kernel, "shape.vector_spills") +
                              gprof_json_number(kernel, "shape.scalar_spills");
        if (spills > 0) {
            gprof_json_add_whole(kernel, "spills", spills);
        }
        if (gprof_json_number(kernel, "timed") == 0) {
            cJSON_DeleteItemFromObject(kernel, "total_ns"); /* its 0 is no time */
        } else if (gprof_json_is(kernel, "estimated")) {
            const double error = gprof_json_number(kernel, "error_ns");
            const bool is_known = cJSON_IsNumber(gprof_json_at(kernel, "error_ns"));
            const double share = error / gprof_json_number(kernel, "total_ns");
            gprof_json_add_text(kernel, "error", is_known ? GPROF_AS_SHARE(share) : "?");
        }
    }
}

static void print_kernels(const page *self)
{
    const cJSON *kernels = rows_at(self, "kernels");
    if (!kernels) {
        return;
    }
    const size_t rows = self->kernel_rows;
    label_kernels(self, rows);
    HEADING(self, "Kernels: %s%s in %s %s",
            gprof_json_is(self->document, "quality.estimated") ? "~" : "",
            GPROF_AS_NS(number(self, "totals.kernel_ns")),
            GPROF_COUNTED(number(self, "totals.launches"), "launch", "launches"));
    gprof_print_table(
        self->out, kernels,
        COLUMNS(TEXT("kernel", "label"), COUNT("count", "count"), ESTIMATE("total", "total_ns"),
                SHARE("+/-", "error"), SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD,
                FLOPS,
                {"bytes/s", self->detailed ? "bytes_per_s" : "", GPROF_UNIT_BYTES_PER_S, NULL},
                COUNT("vector regs", self->detailed ? "shape.vector_registers" : ""),
                COUNT("scalar regs", self->detailed ? "shape.scalar_registers" : ""),
                COUNT("spills", "spills")),
        rows);
}

static void print_ops(const page *self)
{
    print_titled(self, "Ops", "ops",
                 COLUMNS(TEXT("op", "name"), COUNT("count", "count"), TIME("host", "total_ns"),
                         TIME("host, own", "self_ns"), COUNT("launches", "launches"),
                         ESTIMATE("kernels", "device_ns"), SHARE("share", "device_share"), FLOPS,
                         SPEED("bytes/s")));
    const gprof_column *columns =
        COLUMNS(TEXT("name", "name"), COUNT("count", "count"), TIME("total", "total_ns"),
                SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD);
    if (self->detailed) {
        print_titled(self, "Ops on the host", "ops", columns);
    }
    print_titled(self, "Spans", "spans", columns);
}

static void print_slowest(const page *self)
{
    print_titled(self, "Slowest launches", "slowest",
                 COLUMNS(TEXT("kernel", "name"), TIME("time", "duration_ns"), TEXT("op", "op"),
                         ID("step", "step"), ID("queue", "queue"), ID("rank", self->rank)));
}

static void print_transfers(const page *self)
{
    print_titled(self, "Transfers", "transfers",
                 COLUMNS(TEXT("command", "name"), TEXT("direction", "direction"),
                         COUNT("count", "count"), COUNT("blocking", "blocking"),
                         BYTES("bytes", "bytes"), ESTIMATE("total", "total_ns"),
                         SPEED("bandwidth")));
}

static void print_calls(const page *self)
{
    print_titled(self, "Driver calls", "api",
                 COLUMNS(TEXT("function", "name"), COUNT("count", "count"),
                         COUNT("failed", "failed"), TIME("total", "total_ns"),
                         SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD));
    if (self->detailed) {
        print_titled(self, "Host stalls in the driver", "stalls",
                     COLUMNS(TEXT("cause", "cause"), TEXT("function", "name"), TEXT("op", "op"),
                             COUNT("count", "count"), TIME("total", "total_ns"),
                             TIME("max", "max_ns")));
    }
}

static void print_devices(const page *self)
{
    const gprof_column *columns = COLUMNS(
        ID("rank", self->rank), ID("id", "id"), TEXT("device", "device"), COUNT("queues", "queues"),
        COUNT("launches", "launches"), ESTIMATE("kernels", "kernel_ns"),
        COUNT("transfers", "copies"), ESTIMATE("took", "copy_ns"), BYTES("moved", "copied_bytes"),
        BYTES("allocated", "allocated_bytes"));
    print_titled(self, "Devices", "devices", columns);
    print_titled(self, "Contexts", "contexts", columns);
    print_titled(self, "Queues", "queues", columns);
}

static void print_peak(const page *self, const cJSON *account, const char *start)
{
    char *text = xstrdup(start);
    gprof_append(&text, "peak %s", GPROF_AS_BYTES(gprof_json_number(account, "peak_bytes")));
    if (gprof_json_at(account, "peak_reserved_bytes")) {
        gprof_append(&text, " in use of %s reserved",
                     GPROF_AS_BYTES(gprof_json_number(account, "peak_reserved_bytes")));
    } else if (*self->rank) {
        gprof_append(&text, " on rank %.0f", gprof_json_number(account, "peak_rank"));
    }
    if (gprof_json_text(account, "peak_op")) {
        gprof_append(&text, ", in op %s", gprof_json_text(account, "peak_op"));
    }
    if (cJSON_IsNumber(gprof_json_at(account, "peak_step"))) {
        gprof_append(&text, ", in step %.0f", gprof_json_number(account, "peak_step"));
    }
    HEADING(self, "%s", text);
    free(text);
    gprof_print_table(self->out, gprof_json_at(account, "holders"),
                      COLUMNS(TEXT("held by", "name"), TEXT("from op", "op"),
                              COUNT("count", "count"), BYTES("bytes", "bytes"),
                              SHARE("share", "share")),
                      self->detailed ? self->rows : 3);
}

static void print_sites(const page *self, const char *path, const char *bytes)
{
    size_t count = 0;
    cJSON *sites = rows_at(self, path);
    GPROF_JSON_EACH (site, sites) {
        const cJSON *frame = gprof_json_at(site, "stack")->child;
        gprof_json_add_text(site, "from", frame && !self->detailed ? frame->valuestring : NULL);
    }
    print_table(self, path,
                COLUMNS(TEXT("name", "name"), TEXT("type", "type"), TEXT("op", "op"),
                        COUNT("count", "count"), BYTES("bytes", bytes),
                        ID("first step", "first_step"), ID("last", "last_step"),
                        ID("rank", self->rank), TEXT("from", "from")));
    GPROF_JSON_EACH (site, sites) {
        const cJSON *stack = gprof_json_at(site, "stack");
        if (count++ < self->rows && self->detailed && stack->child) {
            fprintf(self->out, "  row %zu was made by\n", count);
            GPROF_JSON_EACH (frame, stack) {
                gprof_print_wrapped(self->out, "      ", "%s", frame->valuestring);
            }
        }
    }
}

static void print_memory(const page *self)
{
    const cJSON *memory = gprof_json_at(self->document, "memory");
    const bool is_partial = gprof_json_is(memory, "partial");
    if (gprof_json_number(memory, "peak_bytes") > 0) {
        print_peak(self, memory, is_partial ? "Memory (partly recorded): " : "Memory: ");
    }
    const double growth = gprof_json_number(memory, "growth_bytes_per_step");
    if (growth != 0) {
        fprintf(self->out, "  changes by %s%s a steady step\n", growth > 0 ? "+" : "",
                GPROF_AS_BYTES(growth));
    }
    size_t count = 0;
    GPROF_JSON_EACH (pool, gprof_json_at(memory, "pools")) {
        const char *name = gprof_json_text(pool, "name");
        char *start = xasprintf("Pool %s: ", name ? name : "without a name");
        if (count++ < self->rows) {
            print_peak(self, pool, start);
        }
        free(start);
    }
    const bool is_final = gprof_json_is(self->document, "quality.closed") && !is_partial;
    const double leaks = gprof_json_number(memory, "leak_count");
    const double objects = gprof_json_number(memory, "object_count");
    if (leaks > 0) {
        HEADING(self, "%s: %s in %s %s", is_final ? "Leaks" : "Live at the end",
                GPROF_AS_BYTES(gprof_json_number(memory, "leaked_bytes")),
                GPROF_COUNTED(leaks, "allocation", "allocations"));
        print_sites(self, "memory.leak_sites", "bytes");
    }
    if (objects > 0 && (is_final || self->detailed)) {
        HEADING(self, "Objects %s: %s", is_final ? "never released" : "live at the end",
                GPROF_AS_COUNT(objects));
        print_sites(self, "memory.objects", "");
    }
}

static void print_counters(const page *self)
{
    print_titled(self, "Counters", "counters",
                 COLUMNS(TEXT("counter", "name"), TEXT("unit", "unit"), COUNT("samples", "samples"),
                         ID("min", "min"), ID("mean", "mean"), ID("max", "max")));
}

static const struct {
    const char *name;
    void (*print)(const page *self);
    bool in_short;
} sections[] = {
    {"faults", print_faults, true},    {"triggers", print_triggers, true},
    {"advice", print_advice, true},    {"steps", print_steps, true},
    {"ranks", print_ranks, true},      {"idle", print_idle, true},
    {"kernels", print_kernels, true},  {"ops", print_ops, true},
    {"slowest", print_slowest, false}, {"transfers", print_transfers, true},
    {"api", print_calls, true},        {"devices", print_devices, false},
    {"memory", print_memory, true},    {"counters", print_counters, false},
};

const char *gprof_section_name(size_t bit)
{
    return bit < GPROF_COUNT(sections) ? sections[bit].name : NULL;
}

void gprof_print_report(FILE *out, cJSON *document, const gprof_text_options *options)
{
    const bool detailed = options->sections != 0;
    const page self = {
        .out = out,
        .document = document,
        .detailed = detailed,
        .rows = options->rows ? options->rows
                : detailed    ? DETAILED_ROWS
                              : SHORT_ROWS,
        .kernel_rows = options->rows ? options->rows
                       : detailed    ? DETAILED_ROWS
                                     : KERNEL_ROWS,
        .rank = cJSON_GetArraySize(gprof_json_at(document, "traces")) > 1 ? "rank" : "",
    };
    print_head(&self);
    for (size_t i = 0; i < GPROF_COUNT(sections); i++) {
        if (detailed ? options->sections >> i & 1 : sections[i].in_short) {
            sections[i].print(&self);
        }
    }
    if (!detailed) {
        fputs("\nMore: --all, --show SECTION, --json, --html FILE\n", out);
    }
}

void gprof_print_brief(FILE *out, cJSON *document)
{
    const page self = {.out = out, .document = document, .rows = 3, .rank = ""};
    char *totals = totals_of(&self);
    gprof_print_wrapped(out, "gprofctl: ", "%s", totals);
    free(totals);
    print_doubts(&self, self.rows);
    print_idle_filters(&self);
    const cJSON *checks = gprof_json_at(document, "checks");
    if (checks) {
        gprof_print_coverage(out, checks, "  ", self.rows);
        gprof_print_likeliest_cause(out, checks);
    }
    const cJSON *in_flight = rows_at(&self, "in_flight");
    if (in_flight) {
        gprof_print_wrapped(out, "  ", "oldest in flight: %s",
                            gprof_json_text(in_flight->child, "name"));
    }
    if (rows_at(&self, "kernels")) {
        label_kernels(&self, self.rows);
        print_table(&self, "kernels",
                    COLUMNS(TEXT("kernel", "label"), COUNT("count", "count"),
                            ESTIMATE("total", "total_ns"), SHARE("share", "share")));
    }
    const cJSON *advice = rows_at(&self, "advice");
    if (advice && strcmp(gprof_json_text(advice->child, "severity"), "note") != 0 &&
        strcmp(gprof_json_text(advice->child, "rule"), "overflow") != 0) {
        print_finding(&self, advice->child, "  advice: ");
    }
}
