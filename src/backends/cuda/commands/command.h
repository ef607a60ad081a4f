/* What every command goes through, around the driver's call, and each sort of command. */
#ifndef GPROF_CUDA_COMMANDS_COMMAND_H
#define GPROF_CUDA_COMMANDS_COMMAND_H

#include "backends/cuda/call.h"
#include "backends/cuda/objects/graph.h"

/* Begins the call's event, and sets its `stream`. False if nobody needs commands, or if this one
 * only goes into a graph. Otherwise fill in the rest, and submit it. */
bool gprof_cu_command_begin(gprof_cu_call *call, gprof_cu_handle stream, gprof_record_kind kind);

/* `graph` is that of a replay, and its pin is taken over. */
void gprof_cu_command_submit(gprof_cu_call *call, gprof_cu_graph *graph);

/* After the driver's call, for a command that was submitted. */
void gprof_cu_command_end(gprof_cu_call *call, int status);

/* These come before the driver's call. */
void gprof_cu_launch_begins(gprof_cu_call *call);
void gprof_cu_replay_begins(gprof_cu_call *call);
void gprof_cu_transfer_begins(gprof_cu_call *call);

#endif
