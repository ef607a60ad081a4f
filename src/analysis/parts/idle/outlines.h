/* What the lane knows of each step. The steps themselves may know more by now, since the thread
 * that hands out the records runs ahead, and so the lane only adds its sums to those. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_OUTLINES_H
#define GPROF_ANALYSIS_PARTS_IDLE_OUTLINES_H

#include "analysis/step.h"

typedef struct gprof_outline {
    uint64_t serial; /* 0 for what lies outside any step */
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t gap_ns;
    uint64_t held_until_ns;
    uint32_t weight; /* how many steps it stands for, if the overhead budget timed it whole */
    bool is_sampled; /* the budget left some of its commands untimed */
    bool ended;
} gprof_outline;

/* Zero it, then set the first. */
typedef struct gprof_outlines {
    gprof_step_window *window;
    gprof_outline *ring;
    size_t capacity;
    uint64_t newest;
} gprof_outlines;

/* The outline of a step with a serial other than 0, to be changed at once. */
gprof_outline *gprof_outline_add(gprof_outlines *outlines, uint64_t serial);

/* A step that has retired, or that nothing is known of, has the outline of what lies outside any.
 */
const gprof_outline *gprof_outline_of(const gprof_outlines *outlines, uint64_t serial);

/* Where a step's period begins, or 0 if that is not known yet. */
uint64_t gprof_period_start_ns(const gprof_outlines *outlines, uint64_t serial);

#endif
