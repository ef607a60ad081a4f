/* What every command does on its way to the device, be it a packet or a copy. */
#ifndef GPROF_HSA_COMMANDS_COMMAND_H
#define GPROF_HSA_COMMANDS_COMMAND_H

#include "backends/hsa/commands/harvest.h"
#include "backends/hsa/commands/signal.h"

/* Tells the listeners of a new lane, whose queue has this handle unless that is NULL. */
void gprof_hsa_lane_announce(const gprof_hsa_lane *lane, const hsa_queue_t *handle);

/* A command to stand for `hosts`, or for no signal if that is NULL. NULL, with a note in the trace,
 * if the work must go unrecorded. */
gprof_hsa_command *gprof_hsa_command_take(gprof_hsa_lane *lane, gprof_hsa_signal *hosts);

/* Raises `submit`, and notes in the command, unless that is NULL, what its `complete` will need. */
void gprof_hsa_command_submit(gprof_thread *thread, gprof_hsa_command *command,
                              gprof_command_event *event);

#endif
