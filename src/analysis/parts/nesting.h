/* A range's own time: what is left of it without the ranges that its thread ran inside it. */
#ifndef GPROF_ANALYSIS_PARTS_NESTING_H
#define GPROF_ANALYSIS_PARTS_NESTING_H

#include "analysis/parts/op_message.h"

#define GPROF_NESTING_SLOTS 4096

/* A range's time in start-up and in the steady state. One that holds the whole loop has both. */
typedef struct gprof_split {
    uint64_t ns[GPROF_PERIODS];
} gprof_split;

/* The time of the children that have ended, for each range that has not. Zero it, then begin. */
typedef struct gprof_nesting {
    struct gprof_nesting_slot {
        uint64_t id;
        gprof_split children;
        uint64_t moved; /* how many that belong here are in the table */
    } slots[GPROF_NESTING_SLOTS];
    gprof_table moved;
} gprof_nesting;

void gprof_nesting_begin(gprof_nesting *self);

/* Takes a range, which comes after its children, and gives its whole and its own time. */
void gprof_nesting_take(gprof_nesting *self, const gprof_op_message *message,
                        uint64_t steady_from_ns, gprof_split *whole, gprof_split *own);

/* Frees all. */
void gprof_nesting_clear(gprof_nesting *self);

#endif
