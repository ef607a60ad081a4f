/* Which of a trace's first steps belong to its start-up. */
#ifndef GPROF_ANALYSIS_STEPS_WARM_UP_H
#define GPROF_ANALYSIS_STEPS_WARM_UP_H

#include "analysis/steps/beat.h"

#define GPROF_WARM_UP_SAMPLE 1024

typedef struct gprof_start_up {
    uint64_t end_ns;     /* 0 if there are no steps */
    uint64_t first_step; /* the number of the first steady one */
} gprof_start_up;

/* The beats are in order of time and have their steps. Those that end after `until_ns` are not
 * known in full. The first of inferred steps is always warm-up, since its beginning is a guess. */
gprof_start_up gprof_find_start_up(const gprof_beat *beats, size_t count, uint64_t until_ns,
                                   bool are_inferred);

#endif
