/* A record's path, for any part of the report. */
#ifndef GPROF_ANALYSIS_PARTS_PATHS_H
#define GPROF_ANALYSIS_PARTS_PATHS_H

#include "analysis/format.h"
#include "analysis/parts.h"

/* A path as the report keeps it: one for equal names, in however many traces. */
typedef struct gprof_node {
    gprof_path path;    /* its `id` counts from 1 in the report, and a parent's is lower */
    gprof_op *op;       /* of its last name */
    bool is_in_itself;  /* an outer range has the same name */
    uint32_t name_hash; /* see gprof_kind_names_hash(); 0 until it is needed */
    struct gprof_node *in_total;
} gprof_node;

typedef struct gprof_nodes {
    gprof_table table;
    gprof_node **of_trace; /* by the id that the trace being read gives a path */
    size_t capacity;
} gprof_nodes;

gprof_nodes *gprof_nodes_create(void);
void gprof_nodes_merge(gprof_analysis *analysis, gprof_nodes *later);
void gprof_nodes_free(gprof_nodes *nodes);

const gprof_node *gprof_node_search(const gprof_analysis *analysis, const gprof_record *record);

/* NULL outside every range. */
GPROF_INLINE const gprof_node *gprof_node_of(const gprof_analysis *analysis,
                                             const gprof_record *record)
{
    const gprof_nodes *nodes = analysis->nodes;
    const gprof_path *path = record->path;
    if (path && path->id < nodes->capacity && nodes->of_trace[path->id]) {
        return nodes->of_trace[path->id];
    }
    return path || record->op || record->kind == GPROF_RECORD_RANGE
               ? gprof_node_search(analysis, record)
               : NULL;
}

/* The ranges that a record lies in, and a range's own name too; NULL if there are none. It lasts as
 * long as the report, and equal paths have one address, which can therefore be a table's key. */
GPROF_INLINE const gprof_path *gprof_path_of(const gprof_analysis *analysis,
                                             const gprof_record *record)
{
    return (const gprof_path *)gprof_node_of(analysis, record);
}

/* What a later trace's path is to the earlier ones, when it is merged. NULL gives NULL. */
GPROF_INLINE const gprof_path *gprof_path_in_total(const gprof_path *path)
{
    return path ? &((const gprof_node *)path)->in_total->path : NULL;
}

/* The innermost path that holds both, or NULL. For a row that sums records from many places. */
GPROF_INLINE const gprof_path *gprof_path_common(const gprof_path *a, const gprof_path *b)
{
    while (a && b && a != b) {
        if (a->depth > b->depth) {
            a = a->parent;
        } else {
            b = b->parent;
        }
    }
    return a == b ? a : NULL;
}

/* Adds a list of names, outermost first; null for NULL. gprof_path_text() spells it. */
void gprof_json_add_path(cJSON *parent, const char *key, const gprof_path *path);

#endif
