/* What the lane of the part `ops` is told of a range, or of a command. */
#ifndef GPROF_ANALYSIS_PARTS_OP_MESSAGE_H
#define GPROF_ANALYSIS_PARTS_OP_MESSAGE_H

#include "analysis/parts/paths.h"

/* Its members are those of its record and its item. */
typedef struct gprof_op_message {
    const gprof_node *node; /* NULL for a command outside every range */
    gprof_op *op;           /* that a range is, or that a command is in */
    gprof_step *step;
    uint8_t kind;
    bool is_steady;
    bool is_named_for_its_phase;
    union {
        struct {
            uint64_t id;
            uint64_t parent;
            uint64_t origin;
            uint64_t start_ns;
            uint64_t end_ns; /* not before the start */
            uint64_t suspended_ns;
            uint64_t flops;
            uint64_t bytes;
            uint32_t flags;
            uint32_t tid;
            uint32_t depth;
        } range;
        struct {
            gprof_timing timing;
            gprof_work *work;
            uint64_t estimate_ns; /* of a kernel; see gprof_tally_estimate() */
            uint64_t range;
            uint64_t parent;
            uint64_t correlation;
        } command;
    };
} gprof_op_message;

GPROF_INLINE uint64_t gprof_range_ns(const gprof_op_message *message)
{
    return message->range.end_ns - message->range.start_ns;
}

#endif
