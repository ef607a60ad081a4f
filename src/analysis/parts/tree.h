/* The tree of ranges: for each path, the host's time in it, and the commands submitted under it. */
#ifndef GPROF_ANALYSIS_PARTS_TREE_H
#define GPROF_ANALYSIS_PARTS_TREE_H

#include "analysis/parts/nesting.h"
#include "analysis/parts/paths.h"

typedef struct gprof_tree gprof_tree;

gprof_tree *gprof_tree_create(void);

void gprof_tree_count_range(gprof_tree *self, const gprof_node *node, bool is_steady);
void gprof_tree_add_time(gprof_tree *self, const gprof_node *node, gprof_split whole,
                         gprof_split own);

/* Takes a kernel or a transfer. `node` is NULL outside every range. */
void gprof_tree_take_command(gprof_tree *self, const gprof_node *node, const gprof_item *item);

/* Adds `tree` and `outside_tree` to the document, fills in each op's `inside`, and frees it. */
void gprof_tree_finish(gprof_tree *self, gprof_analysis *analysis);

#endif
