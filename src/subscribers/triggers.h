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

GPROF_INLINE unsigned gprof_name_set_bit(gprof_entry name)
{
    return (unsigned)(name * UINT64_C(0x9e3779b97f4a7c15) /
                      (UINT64_MAX / (UINT64_C(64) * GPROF_NAME_SET_WORDS) + 1));
}

GPROF_INLINE void gprof_name_set_add(gprof_name_set *set, gprof_entry name)
{
    const unsigned bit = gprof_name_set_bit(name);
    set->words[bit / 64] |= UINT64_C(1) << bit % 64;
}

#endif
