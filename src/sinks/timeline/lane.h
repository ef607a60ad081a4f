/* A lane: one row of a timeline, whose slices never overlap. */
#ifndef GPROF_SINKS_TIMELINE_LANE_H
#define GPROF_SINKS_TIMELINE_LANE_H

#include "core/base/common.h"

#define GPROF_LANE_STRETCHES 32

/* Zero it. It knows the latest stretches in which it is taken, and counts the gaps between earlier
 * ones as taken too. So a slice that comes a little late still finds its place. */
typedef struct gprof_lane {
    uint32_t count;
    struct {
        uint64_t start;
        uint64_t end;
    } taken[GPROF_LANE_STRETCHES + 1];
} gprof_lane;

/* Takes the stretch if it is free. A slice may begin as an earlier comer ends, but not the other
 * way round: viewers put events of one time in the order of the file. */
bool gprof_lane_take(gprof_lane *lane, uint64_t start, uint64_t end);

#endif
