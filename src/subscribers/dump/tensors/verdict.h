/* Whether a launch made the NaN or Inf that it wrote, or passed them on. docs/dumps.md has the
 * rules in words. */
#ifndef GPROF_DUMP_VERDICT_H
#define GPROF_DUMP_VERDICT_H

#include "subscribers/dump/format/scan.h"
#include "subscribers/dump/tensors/taint.h"

typedef struct gprof_judgement {
    gprof_verdict verdict;
    const gprof_operand *output; /* NULL if it wrote no bad value */
    gprof_bad_values bad;
    unsigned kinds; /* those that the verdict is about */
    bool is_left;   /* see GPROF_FOUND_LEFT */
    bool is_from_outside;
    gprof_taint taint; /* what the output holds from now on */
    char evidence[256];
} gprof_judgement;

/* Gives the gravest verdict on any of its outputs, and updates the taints. */
gprof_judgement gprof_judge(const gprof_launch *launch);

/* Forgets the earlier launches. */
void gprof_verdicts_reset(void);

#endif
