/* Taking CUPTI, and giving it back. One thread at a time calls these. */
#ifndef GPROF_CUDA_ATTACH_SUBSCRIPTION_H
#define GPROF_CUDA_ATTACH_SUBSCRIPTION_H

#include "backends/cuda/driver.h"

/* `after_round` is as for gprof_cu_harvest_open(). Errors: CONFLICT if another tool has CUPTI,
 * UNSUPPORTED, DRIVER. */
gprof_status gprof_cu_subscribe(void (*after_round)(bool is_done));

/* Reports what has ended, and gives up on the rest. Returns whether the host has live memory, whose
 * frees will now go unseen.
 *
 * Only cuptiFinalize() takes CUPTI's hooks out of the driver. But it waits for the device, and
 * makes the kernels fail that another thread launches meanwhile, so the host must vouch for it. */
bool gprof_cu_unsubscribe(bool trace_goes_on, bool may_finalize);

#endif
