#include "reader/decoder/state.h"

void gprof_timebase_add(gprof_timebase *timebase, gprof_anchor anchor)
{
    if (timebase->count > 0) {
        const gprof_anchor last = timebase->anchors[timebase->count - 1];
        if (anchor.ticks <= last.ticks || anchor.ns <= last.ns) {
            return;
        }
    }
    /* Only the start of a long call looks far back, so old anchors can be thinned out. */
    if (timebase->count == GPROF_COUNT(timebase->anchors)) {
        const size_t old = timebase->count / 2;
        size_t kept = 0;
        for (size_t i = 0; i < timebase->count; i++) {
            if (i >= old || i % 2 == 0) {
                timebase->anchors[kept++] = timebase->anchors[i];
            }
        }
        timebase->count = kept;
    }
    timebase->anchors[timebase->count++] = anchor;
    timebase->span = 0;
}

static double rate_between(gprof_anchor from, gprof_anchor to)
{
    return to.ticks > from.ticks ? (double)(to.ns - from.ns) / (double)(to.ticks - from.ticks)
                                 : 1.0;
}

void gprof_timebase_seek(gprof_timebase *timebase, uint64_t ticks)
{
    const gprof_anchor *anchors = timebase->anchors;
    const size_t last = timebase->count - 1;
    size_t at = last;
    while (at > 0 && anchors[at].ticks > ticks) {
        at--;
    }
    const bool inside = at < last && anchors[at].ticks <= ticks;
    timebase->from = anchors[at];
    timebase->span = inside ? anchors[at + 1].ticks - anchors[at].ticks : 0;
    /* Outside the anchors, the longest baseline gives the best rate. */
    timebase->rate = inside ? rate_between(anchors[at], anchors[at + 1])
                            : rate_between(anchors[0], anchors[last]);

    /* No real clock is slower than this; a damaged anchor must not overflow the fast path. */
    if (timebase->rate > 1e3 || timebase->span >> 52 != 0) {
        timebase->span = 0;
    }
}

uint64_t gprof_timebase_extend(const gprof_timebase *timebase, uint64_t ticks)
{
    const double elapsed = (double)(int64_t)(ticks - timebase->from.ticks) * timebase->rate;
    if (elapsed <= -(double)timebase->from.ns || elapsed <= -0x1p62) {
        return 0;
    }
    return timebase->from.ns + (uint64_t)(int64_t)GPROF_MIN(elapsed, 0x1p62);
}
