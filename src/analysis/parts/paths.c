/* Keeps the paths of all traces, and finds a record's by its id. */
#include "analysis/parts/paths.h"

#include "core/record/path.h"

#include <libiberty/libiberty.h>

/* More than one trace can bring, so that this fills only if the traces differ widely. */
#define NODE_LIMIT 131072

typedef struct node_row {
    gprof_row row;
    gprof_node node;
} node_row;

static gprof_node *child_of(gprof_analysis *analysis, const gprof_node *parent,
                            const gprof_path *like)
{
    gprof_table *table = &analysis->nodes->table;
    const char *detail = like->detail;
    const uint64_t name_hash = gprof_hash(like->name, strlen(like->name), like->flags);
    node_row *row = gprof_table_by_key(table, (uintptr_t)parent, name_hash,
                                       detail ? gprof_hash(detail, strlen(detail), 0) : 0);
    gprof_node *node = &row->node;
    if (node->path.id != 0) {
        return node;
    }
    if (&row->row == table->other) {
        static const gprof_path other = {.name = GPROF_OTHER_NAME, .flags = GPROF_FLAG_CUT};
        parent = NULL;
        like = &other;
    }
    node->op = gprof_op_named(analysis, like->name);
    node->path = (gprof_path){
        .parent = (const gprof_path *)parent,
        .name = xstrdup(like->name),
        .detail = like->detail ? xstrdup(like->detail) : NULL,
        .id = (uint32_t)gprof_table_count(table),
        .depth = parent ? parent->path.depth + 1 : 1,
        .flags = like->flags,
    };
    for (const gprof_path *outer = node->path.parent; outer; outer = outer->parent) {
        node->is_in_itself |= strcmp(outer->name, like->name) == 0;
    }
    return node;
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder bounds a path's depth */
static gprof_node *adopt(gprof_analysis *analysis, const gprof_path *path)
{
    gprof_nodes *nodes = analysis->nodes;
    if (path->id >= nodes->capacity) {
        const size_t capacity = 2 * (size_t)path->id + 1;
        nodes->of_trace = xrealloc(nodes->of_trace, capacity * sizeof(gprof_node *));
        memset(nodes->of_trace + nodes->capacity, 0,
               (capacity - nodes->capacity) * sizeof(gprof_node *));
        nodes->capacity = capacity;
    }
    if (!nodes->of_trace[path->id]) {
        const gprof_node *parent = path->parent ? adopt(analysis, path->parent) : NULL;
        nodes->of_trace[path->id] = child_of(analysis, parent, path);
    }
    return nodes->of_trace[path->id];
}

/* A record that no decoder made has no path, so its op stands for one. */
const gprof_node *gprof_node_search(const gprof_analysis *analysis, const gprof_record *record)
{
    gprof_analysis *growing = (gprof_analysis *)analysis;
    if (record->path) {
        return adopt(growing, record->path);
    }
    const gprof_node *op =
        record->op ? child_of(growing, NULL, &(gprof_path){.name = record->op}) : NULL;
    return record->kind == GPROF_RECORD_RANGE
               ? child_of(growing, op, &(gprof_path){.name = record->name})
               : op;
}

void gprof_json_add_path(cJSON *parent, const char *key, const gprof_path *path)
{
    if (!path) {
        gprof_json_add_text(parent, key, NULL);
        return;
    }
    cJSON *names = gprof_json_add_list(parent, key);
    for (; path; path = path->parent) {
        char *name = path->detail ? xasprintf("%s [%s]", path->name, path->detail) : NULL;
        cJSON_InsertItemInArray(names, 0, cJSON_CreateString(name ? name : path->name));
        free(name);
    }
}

gprof_nodes *gprof_nodes_create(void)
{
    gprof_nodes *nodes = xcalloc(1, sizeof *nodes);
    nodes->table = GPROF_TABLE(node_row, NODE_LIMIT);
    return nodes;
}

void gprof_nodes_merge(gprof_analysis *analysis, gprof_nodes *later)
{
    GPROF_TABLE_EACH (node_row, row, &later->table) {
        const gprof_node *parent = (const gprof_node *)gprof_path_in_total(row->node.path.parent);
        row->node.in_total = child_of(analysis, parent, &row->node.path);
    }
}

void gprof_nodes_free(gprof_nodes *nodes)
{
    GPROF_TABLE_EACH (node_row, row, &nodes->table) {
        free((char *)row->node.path.name);
        free((char *)row->node.path.detail);
    }
    gprof_table_clear(&nodes->table);
    free(nodes->of_trace);
    free(nodes);
}
