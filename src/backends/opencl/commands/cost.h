/* When to measure what timing costs, and each command's share of it. See docs/own-cost.md. */
#ifndef GPROF_OPENCL_COMMANDS_COST_H
#define GPROF_OPENCL_COMMANDS_COST_H

#include "backends/opencl/objects/queue.h"

/* What the hook notes of a command, for its cost. */
typedef struct gprof_cl_bill {
    uint64_t first_ticks; /* of the hook */
    uint64_t last_ticks;
    cl_command_type type;
    bool is_hosts_event; /* the host asked for an event anyway */
    bool met_harvest;    /* another thread was harvesting its queue */
} gprof_cl_bill;

/* A host that never waits has an idle device only between two launches, if at all. When the first
 * says so, harvest the queue and call the second. */
bool gprof_cl_cost_wants_pause(const gprof_cl_queue *queue);
void gprof_cl_cost_measure_or_put_off(gprof_cl_queue *queue);

/* Fills in the costs of a harvested command, if they are known. The caller has the queue's claim.
 */
void gprof_cl_cost_charge(gprof_cl_queue *queue, const gprof_pending *entry,
                          const gprof_cl_bill *bill, gprof_complete_event *done);

#endif
