/* The tree of ranges: for each path, the host's time in it, and the commands submitted under it. */
#ifndef GPROF_ANALYSIS_PARTS_TREE_H
#define GPROF_ANALYSIS_PARTS_TREE_H

#include "analysis/parts/nesting.h"

typedef struct gprof_tree gprof_tree;

gprof_tree *gprof_tree_create(void);
void gprof_tree_free(gprof_tree *self);

/* Adds time to a path, and `count` ranges in the period `is_steady`. */
void gprof_tree_add(gprof_tree *self, const gprof_node *node, const gprof_split *whole,
                    const gprof_split *own, bool is_steady, uint64_t count);

/* Takes a kernel or a transfer. */
void gprof_tree_take_command(gprof_tree *self, const gprof_op_message *message);

/* The later trace's kernels and transfers must have been merged. */
void gprof_tree_merge(gprof_tree *self, const gprof_tree *later);

/* Adds `tree` and `outside_tree` to the document, and fills in each op's `inside`. */
void gprof_tree_finish(gprof_tree *self, gprof_analysis *analysis);

#endif
