/* Handlers that dump on a fatal signal, and then let it take its course. */
#ifndef GPROF_DUMP_SIGNALS_H
#define GPROF_DUMP_SIGNALS_H

#include "core/common.h"

/* Installs them, or puts the host's back. Call it under the switch lock. */
void gprof_signals_watch(bool on);

#endif
