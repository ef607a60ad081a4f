/* Taking CUPTI, and giving it back. One thread at a time calls these. */
#ifndef GPROF_CUDA_ATTACH_SUBSCRIPTION_H
#define GPROF_CUDA_ATTACH_SUBSCRIPTION_H

#include "backends/cuda/driver.h"

/* `after_round` is as for gprof_cu_harvest_open(). A CUPTI that is shared is never finalized.
 * Errors: CONFLICT if another tool has CUPTI, UNSUPPORTED, DRIVER. */
gprof_status gprof_cu_subscribe(void (*after_round)(bool is_done), bool prefers_sharing);

/* Reports what has ended, and gives up on the rest. Returns whether the host has live memory, whose
 * frees will now go unseen.
 *
 * Only cuptiFinalize() takes CUPTI's hooks out of the driver. But it can crash or hang any other
 * thread that uses CUDA meanwhile, and nothing keeps one from that, so the host must vouch for it.
 */
bool gprof_cu_unsubscribe(bool trace_goes_on, bool may_finalize);

#endif
