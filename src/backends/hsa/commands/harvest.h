/* The harvest finds the commands that have finished, raises their events, and then completes the
 * host's signals in the queue's order. It runs in ROCr's signal handlers, for speed, and on a
 * thread of ours too, since a host's own handler may be holding up ROCr's thread while it waits for
 * one of those signals. */
#ifndef GPROF_HSA_COMMANDS_HARVEST_H
#define GPROF_HSA_COMMANDS_HARVEST_H

#include "backends/hsa/commands/pending.h"

/* False if there is no thread to be had. */
bool gprof_hsa_harvest_prepare(void);

/* Gives a command over to the harvest, which may reuse it at any time from then on. */
void gprof_hsa_hand_over(gprof_hsa_lane *lane, gprof_hsa_command *command);

/* Runs a round on this thread, unless it is inside one or another is stuck. */
void gprof_hsa_harvest(void);

/* Waits until the lane has retired so far, has failed, or the deadline has come. */
bool gprof_hsa_await_retired(gprof_hsa_lane *lane, uint64_t sequence, uint64_t deadline_ns);

/* Makes every lane fail, as a memory fault does. */
void gprof_hsa_fail_all(hsa_status_t status);

/* Call it before the lane's queue is destroyed. */
void gprof_hsa_lane_forget_ring(gprof_hsa_lane *lane);

/* Gives the lane up, once the device has let go of it. What is unfinished stays so in the trace. */
void gprof_hsa_lane_close(gprof_hsa_lane *lane);

/* Ends the thread, unless some host's signal depends on it. */
void gprof_hsa_harvest_rest(void);

/* Ends the thread and closes every lane, as the runtime shuts down. */
void gprof_hsa_harvest_close(void);

#endif
