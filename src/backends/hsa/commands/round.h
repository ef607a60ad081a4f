/* One round of the harvest, over one lane. harvest.c decides when, and on which thread. */
#ifndef GPROF_HSA_COMMANDS_ROUND_H
#define GPROF_HSA_COMMANDS_ROUND_H

#include "backends/hsa/commands/pending.h"

/* Finishes the commands that the device has, and says whether there were any. `thread` is NULL if
 * no events can be raised. */
bool gprof_hsa_round(gprof_thread *thread, gprof_hsa_lane *lane);

/* Returns all of the lane's commands to their pools, finished or not. */
void gprof_hsa_drop_commands(gprof_hsa_lane *lane);

#endif
