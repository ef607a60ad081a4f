/* A device's busy time: the union of its commands' times, which come in any order. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_BUSY_H
#define GPROF_SUBSCRIBERS_COUNTERS_BUSY_H

#include "core/base/common.h"

#define GPROF_BUSY_SPANS 4096

typedef struct gprof_busy_span {
    uint64_t start_ns;
    uint64_t end_ns;
} gprof_busy_span;

/* Zero it to begin. It remembers the latest stretches of work; a command from before those counts
 * in full. */
typedef struct gprof_busy {
    _Atomic bool merging;
    _Atomic uint64_t claimed; /* a bit for each place in `waiting` */
    _Atomic uint64_t filled;
    gprof_busy_span waiting[64];
    uint32_t count;
    gprof_busy_span spans[GPROF_BUSY_SPANS]; /* in order, and apart */
} gprof_busy;

/* Returns the time that has become known as busy. It never waits: a thread that finds another
 * merging leaves its command to that one. */
uint64_t gprof_busy_add(gprof_busy *busy, gprof_busy_span span);

#endif
