/* The host's switch handlers. Changes are queued under the switch lock and run outside it. */
#ifndef GPROF_SWITCH_HANDLERS_H
#define GPROF_SWITCH_HANDLERS_H

#include "core/base/common.h"

void gprof_handlers_queue(uint64_t profiling, uint64_t dump);

/* Runs what is queued, unless some thread is already doing so. Hold no lock. */
void gprof_handlers_run(void);
void gprof_handlers_forked(void);

#endif
