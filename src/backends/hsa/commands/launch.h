/* What a kernel dispatch stands for. */
#ifndef GPROF_HSA_COMMANDS_LAUNCH_H
#define GPROF_HSA_COMMANDS_LAUNCH_H

#include "backends/hsa/objects/program.h"

/* Completes the event of a dispatch, which comes filled in as a kernel's, with `shape` as its
 * shape. A kernel gets its registers. One of HIP's own may become a transfer or another command,
 * which has neither shape nor arguments. `kernel` may be NULL.
 *
 * Returns true if the dispatch may wait for the host, as a barrier can. */
bool gprof_hsa_describe_launch(const hsa_kernel_dispatch_packet_t *packet, gprof_hsa_kernel *kernel,
                               gprof_launch_shape *shape, gprof_command_event *event);

#endif
