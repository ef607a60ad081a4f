#include "sinks/timeline/lane.h"

#include <string.h>

bool gprof_lane_take(gprof_track_lane *lane, uint64_t start, uint64_t end)
{
    /* Viewers would nest two instants of one time. */
    end = GPROF_MAX(end, start + 1);

    uint32_t place = lane->count;
    while (place > 0 && lane->taken[place - 1].start > end) {
        place--;
    }
    if (place > 0 && lane->taken[place - 1].end > start) {
        return false;
    }
    const size_t size = sizeof lane->taken[0];
    memmove(&lane->taken[place + 1], &lane->taken[place], (lane->count - place) * size);
    lane->taken[place].start = start;
    lane->taken[place].end = end;
    if (++lane->count > GPROF_LANE_STRETCHES) {
        const uint32_t merged = GPROF_LANE_STRETCHES / 2;
        lane->taken[0].end = lane->taken[merged].end;
        lane->count -= merged;
        memmove(&lane->taken[1], &lane->taken[merged + 1], (lane->count - 1) * size);
    }
    return true;
}
