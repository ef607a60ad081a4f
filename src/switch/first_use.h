/* Under `gprofctl run`, a program that links gprof need not start it: its first annotation does. */
#ifndef GPROF_SWITCH_FIRST_USE_H
#define GPROF_SWITCH_FIRST_USE_H

#include "core/base/common.h"

typedef enum gprof_first_use_stage {
    GPROF_FIRST_USE_NOT_AWAITED,
    GPROF_FIRST_USE_AWAITED,
    GPROF_FIRST_USE_STARTING
} gprof_first_use_stage;

extern GPROF_HIDDEN _Atomic uint32_t gprof_first_use;

void gprof_start_at_first_use(void);

/* For each public call with which a program may begin. Call it before reading a switch. */
GPROF_INLINE void gprof_start_if_awaited(void)
{
    if (GPROF_UNLIKELY(GPROF_LOAD(gprof_first_use) != GPROF_FIRST_USE_NOT_AWAITED)) {
        gprof_start_at_first_use();
    }
}

/* For when gprof starts in any other way. */
void gprof_stop_awaiting_first_use(void);

#endif
