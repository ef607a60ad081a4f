/* Errors of the device, which the driver gives to whatever call comes next. */
#ifndef GPROF_CUDA_COMMANDS_FAULT_H
#define GPROF_CUDA_COMMANDS_FAULT_H

#include "backends/cuda/call.h"

/* If the status means that a kernel has ruined its context, this raises a `fault`, once for each
 * context. `function` is the driver's that gave the status. */
void gprof_cu_check_for_fault(gprof_thread *thread, gprof_cu_handle context, const char *function,
                              int status);

/* The same for the errors that only a probe has seen, since the host has made no call after them.
 */
void gprof_cu_check_probes(gprof_thread *thread);

#endif
