/* A comparison's document, as text. */
#include "analysis/diff/diff.h"

#include "analysis/format.h"

#include <string.h>

#define ROWS 12

#define TITLE(kind, heading) heading,
static const char *const titles[] = {GPROF_DIFF_KINDS(TITLE)};

static bool says(const cJSON *change, const char *key, const char *text)
{
    return strcmp(gprof_json_text(change, key), text) == 0;
}

/* These have few rows, which are all shown. */
static bool is_brief(gprof_diff_kind kind)
{
    return kind == gprof_diff_step || kind == gprof_diff_gap || kind == gprof_diff_memory;
}

/* Regressions come first, so that a long list cannot hide one. */
static cJSON *choose_rows(const cJSON *changes, gprof_diff_kind kind, bool all, size_t *unchanged)
{
    cJSON *rows = cJSON_CreateArray();
    GPROF_JSON_EACH (change, changes) {
        if (!says(change, "kind", gprof_diff_kind_names[kind])) {
            continue;
        }
        if (!all && !is_brief(kind) &&
            (says(change, "verdict", "same") || says(change, "verdict", "within noise"))) {
            ++*unchanged;
            continue;
        }
        cJSON *row = gprof_json_add(rows, NULL, cJSON_Duplicate(change, true));
        const bool is_regression = gprof_json_is(change, "regression");
        gprof_json_add_count(row, "urgency", is_regression);
        gprof_json_add_textf(row, "says", "%s%s", gprof_json_text(change, "verdict"),
                             is_regression ? ": REGRESSION" : "");
    }
    if (!is_brief(kind)) {
        gprof_json_sort(rows, "urgency", SIZE_MAX);
    }
    return rows;
}

static void print_kind(FILE *out, const cJSON *changes, gprof_diff_kind kind, bool all)
{
    const gprof_unit unit = kind == gprof_diff_memory ? GPROF_UNIT_BYTES : GPROF_UNIT_NS;
    const gprof_column columns[] = {
        {"name", "label", GPROF_UNIT_TEXT, NULL},
        {"of", "measure", GPROF_UNIT_TEXT, NULL},
        {"A", "a", unit, NULL},
        {"B", "b", unit, NULL},
        {"change", "change", GPROF_UNIT_CHANGE, NULL},
        {"noise", kind == gprof_diff_memory ? "none" : "noise", unit, NULL},
        {"verdict", "says", GPROF_UNIT_TEXT, NULL},
        {0},
    };
    size_t unchanged = 0;
    cJSON *rows = choose_rows(changes, kind, all, &unchanged);
    if (rows->child || unchanged) {
        fprintf(out, "%s\n", titles[kind]);
        if (rows->child) {
            gprof_print_table(out, rows, columns, all || is_brief(kind) ? SIZE_MAX : ROWS);
        }
        if (unchanged) {
            fprintf(out, "  %zu unchanged, or within the noise\n", unchanged);
        }
        fputc('\n', out);
    }
    cJSON_Delete(rows);
}

static bool has_repeats(const cJSON *document)
{
    return gprof_json_number(document, "runs_of_a") + gprof_json_number(document, "runs_of_b") > 2;
}

static void print_remarks(FILE *out, const cJSON *document, const char *list, const char *lead)
{
    GPROF_JSON_EACH (remark, gprof_json_at(document, list)) {
        const char *run = gprof_json_text(remark, has_repeats(document) ? "path" : "run");
        gprof_print_wrapped(out, lead, "%s%s%s", run ? run : "", run ? ": " : "",
                            gprof_json_text(remark, "message"));
    }
}

static void print_basis(FILE *out, const cJSON *document)
{
    const double steps = gprof_json_number(document, "steps");
    char *text = NULL;
    if (gprof_json_is(document, "per_step")) {
        gprof_append(&text, "Times are for one step, over %s steady %s. ",
                     GPROF_COUNTED(steps, "step", "steps"));
    } else {
        gprof_append(&text, "Times are totals for the run. ");
    }
    if (has_repeats(document)) {
        gprof_append(&text, "The noise is that between the runs: %.0f of A and %.0f of B.",
                     gprof_json_number(document, "runs_of_a"),
                     gprof_json_number(document, "runs_of_b"));
    } else {
        gprof_append(&text, "The noise is that within these two runs.");
    }
    gprof_print_wrapped(out, "", "%s", text);
    fputc('\n', out);
    free(text);
}

void gprof_print_diff(FILE *out, const cJSON *document, bool all)
{
    const cJSON *changes = gprof_json_at(document, "changes");
    print_remarks(out, document, "doubts", "! ");
    if (gprof_json_at(document, "doubts")->child) {
        fputc('\n', out);
    }
    if (changes->child) {
        print_basis(out, document);
    }
    for (gprof_diff_kind kind = 0; kind < GPROF_DIFF_KIND_COUNT; kind++) {
        print_kind(out, changes, kind, all);
    }
    print_remarks(out, document, "cannot_tell", "! ");
    const double count = gprof_json_number(document, "regressions");
    const double percent = 100 * gprof_json_number(document, "threshold");
    if (says(document, "verdict", "cannot tell")) {
        fprintf(out, "cannot tell whether there is a regression past %g%%\n", percent);
    } else {
        fprintf(out, "%s %s past %g%%\n", GPROF_COUNTED(count, "regression", "regressions"),
                percent);
    }
}
