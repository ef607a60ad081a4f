/* Sends a few commands of gprof's own through the driver, with and without what timing takes. */
#ifndef GPROF_OPENCL_COMMANDS_TRIAL_H
#define GPROF_OPENCL_COMMANDS_TRIAL_H

#include "backends/opencl/objects/queue.h"

/* One command's time, in each way of submitting it. */
typedef struct gprof_cl_trial {
    uint64_t host_ns[GPROF_CL_COST_SORTS][GPROF_CL_WAYS];
    uint64_t device_ns[GPROF_CL_COST_SORTS][GPROF_CL_WAYS]; /* back to back with others */
    /* A timed fill's duration on an idle device, and back to back. In the first, its start may be
     * stamped before the host has handed over the command itself. */
    uint64_t alone_ns;
    uint64_t queued_ns;
} gprof_cl_trial;

/* Measures on this queue's device, which should be idle, and leaves nothing behind. Unless it
 * `is_whole`, it only measures kernels on the host. False if the driver refused or took too long.
 */
bool gprof_cl_run_trial(const gprof_cl_queue *queue, bool is_whole, gprof_cl_trial *result);

#endif
