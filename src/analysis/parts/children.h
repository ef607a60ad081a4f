/* Finds which ranges and stalls of a thread lie directly inside another. Their records come as they
 * end, so an interval's children are the latest ones that no other has claimed. */
#ifndef GPROF_ANALYSIS_PARTS_CHILDREN_H
#define GPROF_ANALYSIS_PARTS_CHILDREN_H

#include "analysis/table.h"

#include <gprof/record.h>

typedef struct gprof_child {
    uint64_t start_ns;
    uint64_t end_ns;
    const void *tag; /* the caller's */
} gprof_child;

typedef struct gprof_children {
    const gprof_child *items; /* in order of time; they last until the next call */
    size_t count;
} gprof_children;

gprof_table gprof_children_table(void);

/* Takes the record's children off its thread's list. */
gprof_children gprof_children_claim(gprof_table *threads, const gprof_record *record);

/* Puts the record on its thread's list. */
void gprof_children_leave(gprof_table *threads, const gprof_record *record, const void *tag);

void gprof_children_clear(gprof_table *threads);

#endif
