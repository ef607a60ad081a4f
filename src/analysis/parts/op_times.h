/* Sums the ranges and commands of one trace into their ops, the tree and the rates. It is the
 * handler of a lane, which owns each op's figures and each step's leading ops. */
#ifndef GPROF_ANALYSIS_PARTS_OP_TIMES_H
#define GPROF_ANALYSIS_PARTS_OP_TIMES_H

#include "analysis/parts/rates.h"
#include "analysis/parts/tree.h"

typedef struct gprof_op_times {
    gprof_nesting nesting;
    const uint64_t *steady_from_ns;
    gprof_tree *tree;
    gprof_rater *rater;
    gprof_octaves octaves; /* of the ops' histograms */
} gprof_op_times;

gprof_lane_handler gprof_op_times_take;

#endif
