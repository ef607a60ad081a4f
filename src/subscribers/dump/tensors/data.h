/* The dumps of chosen work, which `data` and `host` both write. */
#ifndef GPROF_DUMP_DATA_H
#define GPROF_DUMP_DATA_H

#include "subscribers/dump/tensors/launch.h"

/* False if the config asks for no tensors, or once there is no room even for statistics. */
bool gprof_data_is_wanted(void);

void gprof_data_write(gprof_thread *thread, const gprof_launch *launch, const char *reason);

/* Ends the run's journal, and lets values be written again. */
void gprof_data_reset(void);

#endif
