/* A lane: one row of a timeline, whose slices never overlap. */
#ifndef GPROF_SINKS_TIMELINE_LANE_H
#define GPROF_SINKS_TIMELINE_LANE_H

#include "core/base/common.h"

#define GPROF_LANE_STRETCHES 32

/* Zero is an empty lane. It remembers only the latest stretches of time in which it is taken, so
 * that a slice which comes a little late still finds its place. All time before those counts as
 * taken. */
typedef struct gprof_track_lane {
    uint32_t count;
    struct {
        uint64_t start;
        uint64_t end;
    } taken[GPROF_LANE_STRETCHES + 1];
} gprof_track_lane;

/* Takes the stretch if it is free. A slice may begin just as one that was written earlier ends, but
 * may not end just as such a one begins: viewers order events of equal time by their place in the
 * file. */
bool gprof_lane_take(gprof_track_lane *lane, uint64_t start, uint64_t end);

#endif
