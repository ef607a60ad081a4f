/* The tree of ranges, cut down to the branches that take the most time. */
#include "analysis/text/work.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#define SHORT_ROWS 12
#define DEEPEST_INDENT 12

typedef struct line {
    cJSON *row;
    size_t index;
    size_t depth;
    size_t end;    /* the index after its last descendant */
    double weight; /* by which siblings are ordered: kernel time, then host time */
    double score;  /* the largest share, of kernel or of host time, that it or a descendant has */
    bool is_shown;
} line;

static void measure(line *lines, size_t count, double outside_ns)
{
    double host_ns = 0;
    double kernel_ns = outside_ns;
    for (size_t i = 0; i < count; i++) {
        host_ns += gprof_json_number(lines[i].row, "self_ns");
        kernel_ns += gprof_json_number(lines[i].row, "self_device_ns");
    }
    for (size_t i = count; i-- > 0;) {
        line *at = &lines[i];
        const double of_host = gprof_json_number(at->row, "total_ns") / fmax(host_ns, 1);
        const double device_ns = gprof_json_number(at->row, "device_ns");
        gprof_json_add_real(at->row, "host_share", of_host);
        at->weight = device_ns > 0 ? device_ns : of_host;
        at->score = fmax(of_host, device_ns / fmax(kernel_ns, 1));
        at->end = i + 1;
        for (; at->end < count && lines[at->end].depth > at->depth; at->end = lines[at->end].end) {
            at->score = fmax(at->score, lines[at->end].score);
        }
    }
}

/* An ancestor comes before its descendants, so whatever is shown has its whole path. */
static int by_score(const void *left, const void *right)
{
    const line *a = left;
    const line *b = right;
    return a->score != b->score ? (a->score < b->score ? 1 : -1) : a->index < b->index ? -1 : 1;
}

static int by_weight(const void *left, const void *right)
{
    const line *a = left;
    const line *b = right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : a->index < b->index ? -1 : 1;
}

static void choose(line *lines, size_t count, size_t limit)
{
    line *best = xmemdup(lines, count * sizeof *lines, count * sizeof *lines);
    qsort(best, count, sizeof *best, by_score);
    for (size_t i = 0; i < GPROF_MIN(count, limit); i++) {
        lines[best[i].index].is_shown = true;
    }
    free(best);
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder bounds a path's depth */
static void list_shown(const line *lines, size_t first, size_t end, cJSON *shown)
{
    line *siblings = xcalloc(end - first, sizeof *siblings);
    size_t count = 0;
    for (size_t i = first; i < end; i = lines[i].end) {
        if (lines[i].is_shown) {
            siblings[count++] = lines[i];
        }
    }
    qsort(siblings, count, sizeof *siblings, by_weight);
    for (const line *at = siblings; at < siblings + count; at++) {
        const cJSON *name = gprof_json_at(at->row, "path")->child->prev;
        const int indent = 2 * (int)GPROF_MIN(at->depth - 1, DEEPEST_INDENT);
        gprof_json_add_textf(at->row, "label", "%*s%s", indent, "", name->valuestring);
        cJSON_AddItemReferenceToArray(shown, at->row);
        list_shown(lines, at->index + 1, at->end, shown);
    }
    free(siblings);
}

/* It prunes a list of the view's rows, and says how many it left out. */
static size_t prune(const cJSON *view, const cJSON *outside, size_t limit, cJSON *shown)
{
    const size_t count = (size_t)cJSON_GetArraySize(view);
    line *lines = xcalloc(count, sizeof *lines);
    size_t index = 0;
    GPROF_JSON_EACH (row, view) {
        const size_t depth = (size_t)cJSON_GetArraySize(gprof_json_at(row, "path"));
        lines[index] = (line){.row = row, .index = index, .depth = depth};
        index++;
    }
    measure(lines, count, gprof_json_number(outside, "device_ns"));
    choose(lines, count, count - 1 <= limit ? count : limit);
    list_shown(lines, 0, count, shown);
    free(lines);
    return count - (size_t)cJSON_GetArraySize(shown);
}

static void add_outside(const cJSON *outside, cJSON *shown)
{
    if (gprof_json_number(outside, "launches") > 0) {
        cJSON *row = gprof_json_add(shown, NULL, cJSON_Duplicate(outside, true));
        cJSON_DeleteItemFromObject(row, "count");
        cJSON_DeleteItemFromObject(row, "total_ns");
        cJSON_DeleteItemFromObject(row, "self_ns");
        gprof_json_add_text(row, "label", "(outside every range)");
    }
}

bool gprof_text_has_nesting(const cJSON *tree)
{
    GPROF_JSON_EACH (row, tree) {
        if (gprof_json_at(row, "path")->child->next) {
            return true;
        }
    }
    return false;
}

void gprof_text_tree(const gprof_text_page *self)
{
    /* Without nesting, the table of ops says the same. */
    const cJSON *tree = gprof_text_rows(self, "tree");
    if (!tree || !(self->detailed || gprof_text_has_nesting(tree))) {
        return;
    }
    const char *remark = NULL;
    cJSON *view = gprof_text_steady(tree, &remark);
    const bool is_steady = gprof_text_differ(tree, "steady.count", "") ||
                           gprof_text_differ(tree, "steady.launches", "");
    const cJSON *outside =
        gprof_json_at(self->document, is_steady ? "outside_tree.steady" : "outside_tree");
    const size_t limit = self->rows == self->kernel_rows ? self->rows : SHORT_ROWS;
    cJSON *shown = cJSON_CreateArray();
    const size_t left_out = prune(view, outside, limit, shown);
    add_outside(outside, shown);

    const bool launches = gprof_text_differ(shown, "launches", "");
    const bool copies = self->detailed && gprof_text_differ(shown, "copies", "");
    HEADING(self, "Ranges by path%s", remark);
    gprof_print_table_without(self->out, shown,
                              COLUMNS(TEXT("range", "label"), COUNT("count", "count"),
                                      TIME("host", "total_ns"), TIME("own host", "self_ns"),
                                      COUNT("launches", launches ? "launches" : ""),
                                      ESTIMATE("kernels", launches ? "device_ns" : ""),
                                      ESTIMATE("own kernels", launches ? "self_device_ns" : ""),
                                      SHARE("share", launches ? "device_share" : "host_share"),
                                      ESTIMATE("transfers", copies ? "copy_ns" : "")),
                              SIZE_MAX, MINOR("copy_ns", "self_device_ns", "launches", "self_ns"));
    if (left_out > 0) {
        fprintf(self->out, "  and %s more\n", GPROF_AS_COUNT(left_out));
    }
    cJSON_Delete(shown);
    cJSON_Delete(view);
}
