/* Handlers that dump on a fatal signal, and then let it take its course. */
#ifndef GPROF_DUMP_SIGNALS_H
#define GPROF_DUMP_SIGNALS_H

#include "core/base/common.h"

/* Installs them, or puts the host's back. Call it under the switch lock. */
void gprof_signals_watch(bool on);

/* Call this after a driver's compiler has run. LLVM then puts in handlers that hand a signal on by
 * restoring ours and returning. That fails for abort(), and, as they are one-shot, for a trap on
 * two threads at once. So ours go on top again. */
void gprof_signals_reclaim(void);

#endif
