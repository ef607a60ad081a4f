/* ROCr puts the device's stamps on its system clock. This puts them on the host's. Only the
 * harvest calls these. */
#ifndef GPROF_HSA_COMMANDS_STAMPS_H
#define GPROF_HSA_COMMANDS_STAMPS_H

#include "backends/hsa/commands/pending.h"

/* A finished command's stamps, in the system's ticks. False if it has none. */
bool gprof_hsa_read_stamps(const gprof_hsa_lane *lane, const gprof_hsa_command *command,
                           hsa_amd_profiling_async_copy_time_t *stamps);

/* Sets the event's times and flags. */
void gprof_hsa_place_stamps(gprof_hsa_lane *lane, const gprof_hsa_command *command,
                            const hsa_amd_profiling_async_copy_time_t *stamps,
                            gprof_complete_event *event);

#endif
