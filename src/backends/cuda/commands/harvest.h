/* Joins CUPTI's records to the commands that await them, and finds out what else has ended. */
#ifndef GPROF_CUDA_COMMANDS_HARVEST_H
#define GPROF_CUDA_COMMANDS_HARVEST_H

#include "backends/cuda/commands/pending.h"
#include "core/device/harvester.h"

typedef enum gprof_cu_harvest_mode {
    GPROF_CU_GENTLY,
    GPROF_CU_FORCED, /* also takes the buffers that wait for some command, whose times are lost */
    GPROF_CU_FINALLY /* the same, and then nothing is pending */
} gprof_cu_harvest_mode;

extern GPROF_HIDDEN gprof_harvester gprof_cu_harvester;
extern GPROF_HIDDEN gprof_pending_pool gprof_cu_pool;

/* Harvests do something only between these two. `after_round` runs on the worker, and is told
 * whether all is done. The first returns CUPTI's result. */
int gprof_cu_harvest_open(void (*after_round)(bool is_done));
void gprof_cu_harvest_close(bool is_quiet);

/* False once exit() has left no worker to look for records. */
GPROF_INLINE bool gprof_cu_can_harvest(void)
{
    return !GPROF_LOAD(gprof_cu_harvester.is_exiting);
}

void gprof_cu_harvest_push(gprof_cu_pending *entry);

/* Never waits for the device. True if nothing is pending or in flight afterwards. */
bool gprof_cu_harvest(gprof_cu_harvest_mode mode);

#endif
