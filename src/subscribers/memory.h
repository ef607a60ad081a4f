/* What the `memory` switch shares with the host's pools. */
#ifndef GPROF_SUBSCRIBERS_MEMORY_H
#define GPROF_SUBSCRIBERS_MEMORY_H

#include "switch/switch.h"

extern GPROF_HIDDEN _Atomic bool gprof_memory_was_seen;
extern GPROF_HIDDEN _Atomic bool gprof_memory_was_missed;

void gprof_memory_note_missed(void);

/* One recording has taken the place of another, and lacks that one's allocations. */
void gprof_memory_note_new_recording(void);

/* Call it for each allocation and free. If it returns false, the trace will say that it is partial.
 */
GPROF_INLINE bool gprof_memory_is_recording(void)
{
    if (!GPROF_LOAD(gprof_memory_was_seen)) {
        gprof_memory_was_seen = true;
    }
    if (gprof_profiling_on(GPROF_PROFILING_MEMORY)) {
        return true;
    }
    if (!GPROF_LOAD(gprof_memory_was_missed)) {
        gprof_memory_note_missed();
    }
    return false;
}

#endif
