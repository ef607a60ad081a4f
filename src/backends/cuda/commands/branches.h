/* The work inside a graph's conditional nodes. Its records name their graph, but an older CUPTI
 * does not say which of that graph's replays ran them. The times tell, unless the host had queued
 * several. */
#ifndef GPROF_CUDA_COMMANDS_BRANCHES_H
#define GPROF_CUDA_COMMANDS_BRANCHES_H

#include "backends/cuda/commands/pending.h"

/* The last answer, which holds for this graph between these times. Zero it when the list changes.
 */
typedef struct gprof_cu_branch_search {
    uint32_t graph;
    uint64_t from_ns;
    uint64_t until_ns;
    gprof_cu_pending *replay; /* the oldest that may have run the work, or NULL */
    gprof_origin origin;      /* what all that may have run it have in common */
} gprof_cu_branch_search;

/* Looks among the pending commands for the replay that ran work which began at `start_ns`. */
void gprof_cu_branch_find(gprof_cu_branch_search *search, const gprof_pending_list *list,
                          uint32_t graph, uint64_t start_ns);

#endif
