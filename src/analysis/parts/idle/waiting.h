/* Commands come as they complete, so they wait here to be put in order of start. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_WAITING_H
#define GPROF_ANALYSIS_PARTS_IDLE_WAITING_H

#include "analysis/parts/idle/state.h"

#define GPROF_WAITING_LIMIT 65536

/* Zero it to begin. */
typedef struct gprof_waiting {
    gprof_gap_command *commands;
    size_t count;
    size_t capacity;
    uint64_t last_start_ns;
    bool is_unsorted;
} gprof_waiting;

void gprof_waiting_grow(gprof_waiting *waiting);

/* Room for a command that starts at this time. */
GPROF_INLINE gprof_gap_command *gprof_waiting_add(gprof_waiting *waiting, uint64_t start_ns)
{
    if (GPROF_UNLIKELY(waiting->count == waiting->capacity)) {
        gprof_waiting_grow(waiting);
    }
    waiting->is_unsorted |= start_ns < waiting->last_start_ns;
    waiting->last_start_ns = start_ns;
    return &waiting->commands[waiting->count++];
}

/* Sorts the commands, and marks the reads that bring a step's result. */
void gprof_waiting_order(gprof_waiting *waiting, const gprof_table *devices);

/* Removes all but the last `keep`. */
void gprof_waiting_keep(gprof_waiting *waiting, size_t keep);

void gprof_waiting_clear(gprof_waiting *waiting);

#endif
