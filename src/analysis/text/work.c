/* Kernels, ops, transfers, calls and counters. */
#include "analysis/text/work.h"

#include <string.h>

/* A longer name may be shortened in its table. */
#define NARROW_LABEL 40

static bool is_empty(const cJSON *row)
{
    return gprof_json_number(row, "count") + gprof_json_number(row, "launches") +
               gprof_json_number(row, "copies") + gprof_json_number(row, "total_ns") ==
           0;
}

/* Of the rows with a path, only a tree's have `commands`. */
static int depth_in_tree(const cJSON *row)
{
    return gprof_json_at(row, "commands") ? cJSON_GetArraySize(gprof_json_at(row, "path")) : 0;
}

/* An empty row of a tree stays while it has descendants, or they would seem to be another's. */
static void drop_empty_rows(cJSON *view)
{
    int next_depth = 0;
    for (cJSON *row = view->child ? view->child->prev : NULL, *before = NULL; row; row = before) {
        before = row == view->child ? NULL : row->prev;
        if (is_empty(row) && depth_in_tree(row) >= next_depth) {
            cJSON_Delete(cJSON_DetachItemViaPointer(view, row));
        } else {
            next_depth = depth_in_tree(row);
        }
    }
}

cJSON *gprof_text_steady(const cJSON *rows, const char **remark)
{
    bool has_steady = false;
    bool has_start_up = false;
    GPROF_JSON_EACH (row, rows) {
        const double count = gprof_json_number(row, "count") + gprof_json_number(row, "launches");
        const double steady =
            gprof_json_number(row, "steady.count") + gprof_json_number(row, "steady.launches");
        has_steady |= steady > 0;
        has_start_up |= steady < count;
    }
    *remark = !has_start_up ? "" : has_steady ? ", without start-up" : ", all in start-up";
    cJSON *view = cJSON_CreateArray();
    GPROF_JSON_EACH (row, rows) {
        /* Of two members with one name, the first is found. */
        cJSON *figures = cJSON_CreateObject();
        GPROF_JSON_EACH (member, has_steady ? gprof_json_at(row, "steady") : NULL) {
            cJSON_AddItemReferenceToObject(figures, member->string, member);
        }
        GPROF_JSON_EACH (member, row) {
            cJSON_AddItemReferenceToObject(figures, member->string, member);
        }
        cJSON_AddItemToArray(view, figures);
    }
    drop_empty_rows(view);
    return view;
}

bool gprof_text_differ(const cJSON *rows, const char *path, const char *other)
{
    GPROF_JSON_EACH (row, rows) {
        if (gprof_json_number(row, path) != gprof_json_number(row, other)) {
            return true;
        }
    }
    return false;
}

/* Prints a list's steady figures and, in detail, those of the whole run if they differ. */
static void print_steady(const gprof_text_page *self, const char *title, const char *path,
                         const gprof_column *columns)
{
    const cJSON *rows = gprof_text_rows(self, path);
    if (!rows) {
        return;
    }
    const char *remark = NULL;
    cJSON *view = gprof_text_steady(rows, &remark);
    gprof_json_sort(view, "total_ns", SIZE_MAX);
    HEADING(self, "%s%s", title, remark);
    gprof_print_table(self->out, view, columns, self->rows);
    cJSON_Delete(view);
    if (self->detailed && strstr(remark, "without")) {
        HEADING(self, "%s, with start-up", title);
        view = cJSON_Duplicate(rows, true);
        gprof_json_sort(view, "total_ns", SIZE_MAX);
        gprof_print_table(self->out, view, columns, self->rows);
        cJSON_Delete(view);
    }
}

/* Adds what only the text shows. */
static void dress_kernels(cJSON *view)
{
    gprof_json_sort(view, "count", SIZE_MAX);
    gprof_json_sort(view, "total_ns", SIZE_MAX);
    GPROF_JSON_EACH (kernel, view) {
        const double spills = gprof_json_number(kernel, "shape.vector_spills") +
                              gprof_json_number(kernel, "shape.scalar_spills");
        const double total_ns = gprof_json_number(kernel, "total_ns");
        if (spills > 0) {
            gprof_json_add_whole(kernel, "spills", spills);
        }
        if (gprof_json_number(kernel, "timed") == 0) {
            continue; /* its total of 0 is no time */
        }
        gprof_json_add_whole(kernel, "time_ns", total_ns);
        if (gprof_json_is(kernel, "estimated")) {
            const bool is_known = cJSON_IsNumber(gprof_json_at(kernel, "error_ns"));
            const double share = gprof_json_number(kernel, "error_ns") / total_ns;
            gprof_json_add_text(kernel, "error", is_known ? GPROF_AS_SHARE(share) : "?");
        }
    }
}

void gprof_text_top_kernels(const gprof_text_page *self)
{
    const char *remark = NULL;
    cJSON *view = gprof_text_steady(gprof_text_rows(self, "kernels"), &remark);
    dress_kernels(view);
    gprof_print_table(
        self->out, view,
        COLUMNS(TEXT(strstr(remark, "without") ? "kernel, without start-up" : "kernel", "label"),
                COUNT("count", "count"), ESTIMATE("total", "time_ns"), SHARE("share", "share")),
        self->rows);
    cJSON_Delete(view);
}

static void print_kernels(const gprof_text_page *self, cJSON *view, const char *remark)
{
    double launches = 0;
    double total_ns = 0;
    bool is_estimated = false;
    dress_kernels(view);
    GPROF_JSON_EACH (kernel, view) {
        launches += gprof_json_number(kernel, "count");
        total_ns += gprof_json_number(kernel, "total_ns");
        is_estimated |= gprof_json_is(kernel, "estimated");
    }
    HEADING(self, "Kernels: %s%s in %s %s%s", is_estimated ? "~" : "", GPROF_AS_NS(total_ns),
            GPROF_COUNTED(launches, "launch", "launches"), remark);
    gprof_print_table_without(
        self->out, view,
        COLUMNS(TEXT("kernel", "label"), COUNT("count", "count"), ESTIMATE("total", "time_ns"),
                SHARE("+/-", "error"), SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD,
                FLOPS,
                {"bytes/s", self->detailed ? "bytes_per_s" : "", GPROF_UNIT_BYTES_PER_S,
                 "rates_estimated"},
                COUNT("vector regs", self->detailed ? "shape.vector_registers" : ""),
                COUNT("scalar regs", self->detailed ? "shape.scalar_registers" : ""),
                COUNT("spills", "spills")),
        self->kernel_rows,
        MINOR("p99_ns", "shape.scalar_registers", "p50_ns", "bytes_per_s", "max_ns"));
}

static void print_whole_names(const gprof_text_page *self, const cJSON *view)
{
    size_t row = 0;
    bool has_heading = false;
    GPROF_JSON_EACH (kernel, view) {
        const char *name = gprof_json_text(kernel, "name");
        if (row++ >= self->kernel_rows || strlen(name) <= NARROW_LABEL) {
            continue;
        }
        if (!has_heading) {
            HEADING(self, "The whole names of those kernels, by row");
            has_heading = true;
        }
        char lead[32];
        snprintf(lead, sizeof lead, "  %2zu  ", row);
        gprof_print_wrapped(self->out, lead, "%s", name);
    }
}

void gprof_text_kernels(const gprof_text_page *self)
{
    cJSON *kernels = gprof_text_rows(self, "kernels");
    if (!kernels) {
        return;
    }
    const char *remark = NULL;
    cJSON *view = gprof_text_steady(kernels, &remark);
    print_kernels(self, view, remark);
    if (self->detailed) {
        print_whole_names(self, view);
    }
    cJSON_Delete(view);
    if (self->detailed && strstr(remark, "without")) {
        view = cJSON_Duplicate(kernels, true);
        print_kernels(self, view, ", with start-up");
        cJSON_Delete(view);
    }
}

static void print_ops(const gprof_text_page *self)
{
    const char *remark = NULL;
    cJSON *view = gprof_text_steady(gprof_text_rows(self, "ops"), &remark);
    gprof_json_sort(view, "self_ns", SIZE_MAX);
    gprof_json_sort(view, "device_ns", SIZE_MAX);
    const bool has_launches = gprof_text_differ(view, "total_launches", "");
    const bool holds_more = gprof_text_differ(view, "total_launches", "launches");
    GPROF_JSON_EACH (op, view) {
        /* An op that only holds others has no kernel time of its own, which is not an unknown one.
         */
        if (gprof_json_number(op, "launches") == 0 && has_launches) {
            cJSON_ReplaceItemInObject(op, "device_ns", cJSON_CreateNumber(0));
            cJSON_ReplaceItemInObject(op, "device_share", cJSON_CreateNumber(0));
        }
        if (gprof_json_number(op, "total_launches") == 0 && has_launches) {
            cJSON_ReplaceItemInObject(op, "total_device_ns", cJSON_CreateNumber(0));
        }
    }
    HEADING(self, "Ops%s", remark);
    gprof_print_table_without(
        self->out, view,
        COLUMNS(TEXT("op", "name"), COUNT("count", "count"), TIME("host", "total_ns"),
                TIME("own host", "self_ns"),
                COUNT("launches", has_launches ? "total_launches" : ""),
                {"kernels", "total_device_ns", GPROF_UNIT_NS, "total_estimated"},
                ESTIMATE("own kernels", holds_more ? "device_ns" : ""),
                SHARE(holds_more ? "own share" : "share", has_launches ? "device_share" : "share"),
                FLOPS, SPEED("bytes/s")),
        self->rows, MINOR("self_ns", "total_launches", "bytes_per_s", "device_ns"));
    if (has_launches && gprof_json_find(view, "rate_of", "host")) {
        gprof_print_wrapped(self->out, "  ", "An op without launches has its rates by host time.");
    }
    cJSON_Delete(view);
}

/* Ops add to the tree only by summing several paths, or by their rates. */
static bool does_the_tree_say_all(const gprof_text_page *self, const cJSON *ops)
{
    const cJSON *tree = gprof_text_rows(self, "tree");
    return gprof_text_has_nesting(tree) && cJSON_GetArraySize(tree) == cJSON_GetArraySize(ops) &&
           !gprof_text_differ(ops, "flops_per_s", "") && !gprof_text_differ(ops, "bytes_per_s", "");
}

void gprof_text_ops(const gprof_text_page *self)
{
    const cJSON *ops = gprof_text_rows(self, "ops");
    if (ops && (self->detailed || !does_the_tree_say_all(self, ops))) {
        print_ops(self);
    }
    const gprof_column *columns =
        COLUMNS(TEXT("name", "name"), COUNT("count", "count"), TIME("total", "total_ns"),
                SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD);
    if (self->detailed) {
        print_steady(self, "Ops on the host", "ops", columns);
    }
    gprof_text_titled(self, "Spans", "spans", columns);
}

void gprof_text_slowest(const gprof_text_page *self)
{
    gprof_text_titled(self, "Slowest launches", "slowest",
                      COLUMNS(TEXT("kernel", "label"), TIME("time", "duration_ns"),
                              TEXT("in", "path"), ID("step", "step"), ID("queue", "queue"),
                              ID("rank", self->rank)));
}

void gprof_text_transfers(const gprof_text_page *self)
{
    print_steady(self, "Transfers", "transfers",
                 COLUMNS(TEXT("command", "name"), TEXT("direction", "direction"),
                         COUNT("count", "count"), COUNT("blocking", "blocking"),
                         BYTES("bytes", "bytes"), ESTIMATE("total", "total_ns"),
                         SPEED("bandwidth")));
}

void gprof_text_calls(const gprof_text_page *self)
{
    print_steady(self, "Driver calls", "api",
                 COLUMNS(TEXT("function", "name"), COUNT("count", "count"),
                         COUNT("failed", "failed"), TIME("total", "total_ns"),
                         SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD));
    if (self->detailed) {
        gprof_text_titled(self, "Host stalls in the driver", "stalls",
                          COLUMNS(TEXT("cause", "cause"), TEXT("function", "name"),
                                  TEXT("op", "op"), COUNT("count", "count"),
                                  TIME("total", "total_ns"), TIME("max", "max_ns")));
    }
}

void gprof_text_counters(const gprof_text_page *self)
{
    gprof_text_titled(self, "Counters", "counters",
                      COLUMNS(TEXT("counter", "name"), TEXT("unit", "unit"),
                              COUNT("samples", "samples"), ID("min", "min"), ID("mean", "mean"),
                              ID("max", "max")));
}
