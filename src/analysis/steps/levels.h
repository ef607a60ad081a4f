/* A program repeats at many levels: kernels, layers, steps, epochs. This picks the step's. */
#ifndef GPROF_ANALYSIS_STEPS_LEVELS_H
#define GPROF_ANALYSIS_STEPS_LEVELS_H

#include "analysis/steps/repeats.h"

/* Its `pieces` is 0 if nothing repeats. */
gprof_repeats gprof_step_level(const gprof_chain *chain);

#endif
