/* The steps. */
#include "analysis/text/start_up.h"

#include <string.h>

#define SHORT_OUTLIERS 3

static const char *rate_of(const cJSON *steps, char text[GPROF_AMOUNT_SIZE])
{
    const double rate = gprof_json_number(steps, "steps_per_s");
    snprintf(text, GPROF_AMOUNT_SIZE, "%.3g", rate);
    return rate >= 999.5 ? gprof_format_amount(text, GPROF_UNIT_COUNT, rate) : text;
}

/* Those that only start-up has come last. */
static int count_steady_kinds(const gprof_text_page *self)
{
    int count = 0;
    GPROF_JSON_EACH (kind, gprof_json_at(self->document, "step_kinds")) {
        count += gprof_json_number(kind, "steady.count") > 0;
    }
    return count;
}

static bool has_phases(const cJSON *steps)
{
    const cJSON *first = cJSON_GetArrayItem(gprof_json_at(steps, "phases"), 0);
    return first && strcmp(gprof_json_text(first, "name"), "other") != 0;
}

/* Steps that overlap, or that wait for requests, have no pace. What tells is how long each takes.
 */
static bool is_a_loop(const cJSON *kind)
{
    const double at_once =
        gprof_json_number(kind, "steps_per_s") * gprof_json_number(kind, "pace_ns") / 1e9;
    return gprof_json_is(kind, "counts_gaps") && at_once < 1.1;
}

/* A loop often fetches its batch before it begins a step. The shares are then of both together. */
static void print_phases(const gprof_text_page *self, const cJSON *kind)
{
    const cJSON *phases = gprof_json_at(kind, "phases");
    const bool with_gaps =
        is_a_loop(kind) && cJSON_IsNumber(gprof_json_at(phases->child, "before_ns"));
    const bool has_kernels = gprof_text_number(self, "totals.launches") > 0;
    gprof_print_table(self->out, phases,
                      COLUMNS(TEXT("phase", "name"), TIME("host, a step", "host_ns"),
                              TIME("between steps", with_gaps ? "before_ns" : ""),
                              SHARE("share", with_gaps ? "share_with_gaps" : "share"),
                              TIME("kernels, a step", has_kernels ? "device_ns" : "")),
                      SIZE_MAX);
}

static void print_one_kind(const gprof_text_page *self, const cJSON *kind)
{
    const bool is_loop = is_a_loop(kind);
    const cJSON *times = gprof_json_at(kind, is_loop ? "period" : "steady");
    const double gap_ns = gprof_json_number(kind, "steady.gap_ns");
    HEADING(self, "Steps: %s steady%s%s, %s a step, %s a second; p50 %s, p99 %s, max %s",
            GPROF_AS_COUNT(gprof_json_number(times, "count")),
            gprof_json_is(kind, "declared") ? " of the kind " : "",
            gprof_json_is(kind, "declared") ? gprof_json_text(kind, "name") : "",
            GPROF_AS_NS(gprof_json_number(times, "mean_ns")),
            rate_of(gprof_json_at(self->document, "step_summary"), (char[GPROF_AMOUNT_SIZE]){0}),
            GPROF_AS_NS(gprof_json_number(times, "p50_ns")),
            GPROF_AS_NS(gprof_json_number(times, "p99_ns")),
            GPROF_AS_NS(gprof_json_number(times, "max_ns")));
    if (gap_ns >= 0.01 * gprof_json_number(times, "mean_ns") && gap_ns > 0) {
        gprof_print_wrapped(self->out, "  ", "%s passes between two steps, which is %s those times",
                            GPROF_AS_NS(gap_ns), is_loop ? "part of" : "not part of");
    }
    if (has_phases(kind) || self->detailed) {
        print_phases(self, kind);
    }
}

static void print_kinds(const gprof_text_page *self, const cJSON *summary, const cJSON *kinds)
{
    HEADING(self, "Steps: %s steady, %s a second, of %d kinds",
            GPROF_AS_COUNT(gprof_json_number(summary, "steady.count")),
            rate_of(summary, (char[GPROF_AMOUNT_SIZE]){0}), count_steady_kinds(self));
    cJSON *rows = cJSON_CreateArray();
    GPROF_JSON_EACH (kind, kinds) {
        if (gprof_json_number(kind, "steady.count") == 0) {
            continue;
        }
        cJSON *row = gprof_json_add(
            rows, NULL,
            cJSON_Duplicate(gprof_json_at(kind, is_a_loop(kind) ? "period" : "steady"), true));
        gprof_json_add(row, "kind", cJSON_Duplicate(kind, true));
        gprof_json_add_text(row, "rate", rate_of(kind, (char[GPROF_AMOUNT_SIZE]){0}));
    }
    gprof_print_table(self->out, rows,
                      COLUMNS(TEXT("kind", "kind.name"), COUNT("steady", "count"),
                              SHARE("share", "kind.share"), TIME("a step", "mean_ns"),
                              TEXT("a second", "rate"), SPREAD, COUNT("launches", "kind.launches")),
                      self->detailed ? SIZE_MAX : 2 * self->rows);
    cJSON_Delete(rows);
    GPROF_JSON_EACH (kind, kinds) {
        if (has_phases(kind) && (self->detailed || kind == kinds->child)) {
            gprof_print_wrapped(self->out, "  ",
                                "the phases of %s:", gprof_json_text(kind, "name"));
            print_phases(self, kind);
        }
    }
}

static void print_outliers(const gprof_text_page *self, const cJSON *summary, bool has_kinds)
{
    size_t shown = 0;
    GPROF_JSON_EACH (step, gprof_json_at(summary, "outliers")) {
        if (self->detailed || shown < SHORT_OUTLIERS) {
            gprof_print_wrapped(
                self->out, "  ", "slow step %.0f%s%s%s took %s: %s",
                gprof_json_number(step, "step"), has_kinds ? " (" : "",
                has_kinds ? gprof_json_text(step, "kind") : "", has_kinds ? ")" : "",
                GPROF_AS_NS(gprof_json_number(step, "time_ns")), gprof_json_text(step, "why"));
            shown++;
        }
    }
    const double more = gprof_json_number(summary, "outlier_count") - (double)shown;
    if (more > 0) {
        fprintf(self->out, "  and %s more %s%s\n", GPROF_AS_COUNT(more),
                has_kinds ? "that are slow for their kind" : "over ",
                has_kinds ? "" : GPROF_AS_NS(gprof_json_number(summary, "outlier_limit_ns")));
    }
}

static void print_steady(const gprof_text_page *self, const cJSON *summary)
{
    const cJSON *kinds = gprof_json_at(self->document, "step_kinds");
    const bool has_kinds = count_steady_kinds(self) > 1;
    if (has_kinds) {
        print_kinds(self, summary, kinds);
    } else {
        print_one_kind(self, kinds->child);
    }
    if (gprof_json_is(summary, "inferred")) {
        gprof_print_wrapped(self->out, "  ",
                            "the program marks no steps, so these are inferred from what repeats");
    }
    if (gprof_json_is(summary, "runs_ahead")) {
        gprof_print_wrapped(self->out, "  ",
                            "the host runs ahead of the device: it has submitted a usual step in "
                            "%s, and the times above are the device's",
                            GPROF_AS_NS(gprof_json_number(summary, "steady.p50_ns")));
    }
    print_outliers(self, summary, has_kinds);
}

void gprof_text_pace(const gprof_text_page *self)
{
    const cJSON *kinds = gprof_json_at(self->document, "step_kinds");
    const cJSON *kind = cJSON_GetArrayItem(kinds, 0);
    if (gprof_json_number(kind, "steady.count") == 0 ||
        gprof_json_is(self->document, "ranks.unrelated")) {
        return;
    }
    const bool is_named = gprof_json_is(kind, "declared") || count_steady_kinds(self) > 1;
    const double start_up_ns = gprof_text_number(self, "start_up.total_ns") -
                               gprof_text_number(self, "start_up.late_steps.total_ns");
    gprof_print_wrapped(
        self->out, "  ", "a steady step%s%s takes %s%s%s%s%s", is_named ? " of the kind " : "",
        is_named ? gprof_json_text(kind, "name") : "",
        GPROF_AS_NS(gprof_json_number(kind, is_a_loop(kind) ? "pace_ns" : "steady.mean_ns")),
        gprof_json_is(self->document, "step_summary.inferred") ? " (steps are inferred)" : "",
        start_up_ns > 0 ? ", after " : "", start_up_ns > 0 ? GPROF_AS_NS(start_up_ns) : "",
        start_up_ns > 0 ? " of start-up" : "");
}

void gprof_text_steps(const gprof_text_page *self)
{
    const cJSON *summary = gprof_json_at(self->document, "step_summary");
    if (gprof_json_is(self->document, "ranks.unrelated")) {
        gprof_text_titled(self, "Steps of each program", "traces",
                          COLUMNS(TEXT("trace", "path"), TEXT("command", "command"),
                                  COUNT("steps", "steps"), TIME("period", "pace_ns"),
                                  TIME("on the host", "step_mean_ns")));
        return;
    }
    if (gprof_json_number(summary, "steady.count") > 0) {
        print_steady(self, summary);
    }
    gprof_text_start_up(self);
    if (self->detailed) {
        const bool has_kinds = cJSON_GetArraySize(gprof_json_at(self->document, "step_kinds")) > 1;
        gprof_text_titled(self,
                          gprof_json_is(summary, "sampled") ? "A sample of the steps" : "Each step",
                          "steps",
                          COLUMNS(ID("step", "step"), TEXT("kind", has_kinds ? "kind" : ""),
                                  TIME("period", "period_ns"), TIME("host", "duration_ns"),
                                  TIME("gap", "gap_ns"), TIME("kernels", "device_ns"),
                                  TIME("transfers", "copy_ns"), TIME("idle", "idle_ns"),
                                  COUNT("launches", "launches"), BYTES("memory", "live_bytes")));
    }
}
