/* Samples counters into the trace. A delta's samples add up to exactly what was counted while
 * sampling was on, since one is taken as it goes off. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_SAMPLER_H
#define GPROF_SUBSCRIBERS_COUNTERS_SAMPLER_H

#include "switch/config/config.h"

/* The first time after `now` that is a whole number of periods from `due`. So a late sample moves
 * no later one. */
static inline uint64_t gprof_next_period(uint64_t due, uint64_t period, uint64_t now)
{
    return due + ((now - due) / period + 1) * period;
}

/* These take the counters' lock, and none waits. An empty list selects every counter. */
void gprof_sampler_configure(const gprof_text_list *select, uint64_t period_ns);
void gprof_sampler_counters_added(void);

/* False if it cannot start its thread. */
bool gprof_sampler_turn(bool on);

/* Under no lock. */
void gprof_sampler_stop(void);
void gprof_sampler_forked(void);

#endif
