/* Dumps a queue that has made no progress for dumps.hang_ms. */
#ifndef GPROF_DUMP_WATCHDOG_H
#define GPROF_DUMP_WATCHDOG_H

#include "core/base/common.h"

/* Neither waits. Its threads run only while it is enabled and a time is configured. */
void gprof_watchdog_enable(bool on);
void gprof_watchdog_update(void);

/* Disables it, and waits for its threads. */
void gprof_watchdog_stop(void);

#endif
