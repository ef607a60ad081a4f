/* A range's own time: what is left of it without the ranges that its thread ran inside it. */
#ifndef GPROF_ANALYSIS_PARTS_NESTING_H
#define GPROF_ANALYSIS_PARTS_NESTING_H

#include "analysis/parts.h"

#define GPROF_NESTING_SLOTS 4096

/* A range's time in start-up and in the steady state. One that holds the whole loop has both. */
typedef struct gprof_split {
    uint64_t ns[GPROF_PERIODS];
} gprof_split;

/* In which period the range is counted. */
GPROF_INLINE bool gprof_split_is_steady(gprof_split time, const gprof_item *item)
{
    return item->is_steady || time.ns[true] != 0;
}

/* The time of the children that have ended, for each range that has not. Zero it to begin. */
typedef struct gprof_nesting {
    struct gprof_nesting_slot {
        uint64_t id;
        gprof_split children;
        uint64_t moved; /* how many that belong here are in the table */
    } slots[GPROF_NESTING_SLOTS];
    gprof_table moved;
} gprof_nesting;

/* Takes a range, which comes after its children, and gives its whole and its own time. */
void gprof_nesting_take(gprof_nesting *self, const gprof_analysis *analysis, const gprof_item *item,
                        gprof_split *whole, gprof_split *own);

/* Forgets a trace's ranges, and frees all. */
void gprof_nesting_clear(gprof_nesting *self);

#endif
