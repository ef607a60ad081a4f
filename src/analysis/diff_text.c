/* A comparison's document, as text. */
#include "analysis/diff.h"

#include "analysis/format.h"

#include <string.h>

#define ROWS 12

static const char *const titles[GPROF_DIFF_KIND_COUNT] = {
    [gprof_diff_step] = "Time",
    [gprof_diff_kernel] = "Kernels",
    [gprof_diff_op] = "Ops",
    [gprof_diff_memory] = "Memory",
};

static bool says(const cJSON *change, const char *key, const char *text)
{
    return strcmp(gprof_json_text(change, key), text) == 0;
}

/* Regressions come first, so that a long list cannot hide one. */
static cJSON *choose_rows(const cJSON *changes, gprof_diff_kind kind, bool all, size_t *unchanged)
{
    const bool is_brief = kind == gprof_diff_step || kind == gprof_diff_memory;
    cJSON *rows = cJSON_CreateArray();
    GPROF_JSON_EACH (change, changes) {
        if (!says(change, "kind", gprof_diff_kind_names[kind])) {
            continue;
        }
        if (!all && !is_brief &&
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
    gprof_json_sort(rows, "urgency", SIZE_MAX);
    return rows;
}

static void print_kind(FILE *out, const cJSON *changes, gprof_diff_kind kind, bool all)
{
    const gprof_unit unit = kind == gprof_diff_memory ? GPROF_UNIT_BYTES : GPROF_UNIT_NS;
    const gprof_column columns[] = {
        {"name", "name", GPROF_UNIT_TEXT, NULL},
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
            gprof_print_table(out, rows, columns, all ? SIZE_MAX : ROWS);
        }
        if (unchanged) {
            fprintf(out, "  %zu unchanged, or within the noise\n", unchanged);
        }
        fputc('\n', out);
    }
    cJSON_Delete(rows);
}

void gprof_print_diff(FILE *out, const cJSON *document, bool all)
{
    const cJSON *doubts = gprof_json_at(document, "doubts");
    GPROF_JSON_EACH (doubt, doubts) {
        gprof_print_wrapped(out, "! ", "%s: %s", gprof_json_text(doubt, "run"),
                            gprof_json_text(doubt, "message"));
    }
    fprintf(out, "%sTimes are %s.\n\n", doubts->child ? "\n" : "",
            gprof_json_is(document, "per_step") ? "medians for one step" : "totals for the run");
    for (gprof_diff_kind kind = 0; kind < GPROF_DIFF_KIND_COUNT; kind++) {
        print_kind(out, gprof_json_at(document, "changes"), kind, all);
    }
    const double count = gprof_json_number(document, "regressions");
    fprintf(out, "%s %s past %g%%\n", GPROF_COUNTED(count, "regression", "regressions"),
            100 * gprof_json_number(document, "threshold"));
}
