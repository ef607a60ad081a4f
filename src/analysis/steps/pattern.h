/* Finds the steps of a program that marks none. */
#ifndef GPROF_ANALYSIS_STEPS_PATTERN_H
#define GPROF_ANALYSIS_STEPS_PATTERN_H

#include "analysis/steps/rule.h"

typedef struct gprof_pattern {
    gprof_rule rule;
    size_t steps;  /* 0 if nothing repeats */
    bool is_sure;  /* its steps wait or exchange data, so they are no layers of a longer one */
    double cover;  /* the share of the work that lies in them */
    double length; /* a usual one's count of launches */
} gprof_pattern;

/* The beats are in order of time. `is_whole` says that they are all that the trace has. */
gprof_pattern gprof_pattern_find(const gprof_beat *beats, size_t count, bool is_whole,
                                 uint32_t main_tid);

#endif
