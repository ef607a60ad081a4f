/* What sets off the flight recorder from inside the host: a slow step or span, a fault, or a call.
 */
#ifndef GPROF_SUBSCRIBERS_TRIGGERS_H
#define GPROF_SUBSCRIBERS_TRIGGERS_H

#include "core/record/thread.h"

void gprof_triggers_step_begins(gprof_thread *thread);
void gprof_triggers_step_ended(gprof_thread *thread, uint64_t step, uint64_t end_ticks);

/* Ids count up from 1. */
void gprof_triggers_span_begins(uint64_t id, const char *name, size_t length);
void gprof_triggers_span_ended(gprof_thread *thread, uint64_t id);

/* A name's member in the sets of gprof_step_traits. */
GPROF_INLINE uint64_t gprof_trait_of(uint64_t name)
{
    return UINT64_C(1) << (name * UINT64_C(0x9e3779b97f4a7c15) >> 58);
}

/* A step's first ranges tell its kind. While this returns true, the next range must come here too,
 * and not take the fast path, which so needs no instruction for this. */
GPROF_INLINE bool gprof_triggers_note_range(gprof_thread *thread, gprof_entry name)
{
    if (GPROF_LIKELY(thread->ranges_to_note == 0)) {
        return false;
    }
    thread->step_traits.ranges |= gprof_trait_of(name);
    return --thread->ranges_to_note != 0;
}

#endif
