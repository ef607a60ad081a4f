/* Alternate stacks, on which the handler for a stack overflow can still run. Only a thread itself
 * can set one, so each gets its own at its next call of gprof or of a hooked driver function. */
#ifndef GPROF_DUMP_SIGNAL_STACK_H
#define GPROF_DUMP_SIGNAL_STACK_H

#include "core/base/common.h"

/* Gives one to each thread that has none, or takes ours away again. */
void gprof_signal_stacks_provide(bool on);
void gprof_signal_stacks_forked(void);

#endif
