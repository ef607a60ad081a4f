/* Finds the threads on which a compiler times candidates for its kernels, as XLA's does. Their work
 * repeats, waits and reads results back, but it is no step of the program. */
#ifndef GPROF_ANALYSIS_STEPS_TUNERS_H
#define GPROF_ANALYSIS_STEPS_TUNERS_H

#include "analysis/steps/beat.h"

#define GPROF_TUNER_LIMIT 512

typedef struct gprof_tuners {
    size_t count;
    uint32_t tids[GPROF_TUNER_LIMIT]; /* ascending */
} gprof_tuners;

/* The beats are in order of time. The process's main thread is never one of them. */
void gprof_tuners_find(gprof_tuners *self, const gprof_beat *beats, size_t count,
                       uint32_t main_tid);

bool gprof_tuners_have(const gprof_tuners *self, uint32_t tid);

#endif
