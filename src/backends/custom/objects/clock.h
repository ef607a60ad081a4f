/* A declared device's clock: its ticks, of any rate, epoch and width, as host times.
 *
 * Any number of threads may use one clock, and none waits for another. The thread that has the
 * claim learns into the spare one of two copies, and then publishes it. */
#ifndef GPROF_CUSTOM_OBJECTS_CLOCK_H
#define GPROF_CUSTOM_OBJECTS_CLOCK_H

#include "core/base/claim.h"
#include "core/base/clock.h"
#include "core/device/device_clock.h"

typedef struct gprof_custom_clock_state {
    gprof_device_clock model;
    uint64_t ticks;   /* the last stamp that was learnt from, as the device gave it */
    int64_t elapsed;  /* ticks from the first such stamp to that one, across wraps */
    uint64_t host_ns; /* about when that was; 0 if there has been none */
    bool is_synced;   /* the runtime has read the clock for us */
} gprof_custom_clock_state;

/* Set the first two, and zero the rest. */
typedef struct gprof_custom_clock {
    double ns_per_tick; /* 0 if stamps are host times */
    unsigned bits;
    gprof_claim claim;
    _Atomic uint64_t version; /* its lowest bit picks the copy to read */
    _Atomic uint64_t copies[2][sizeof(gprof_custom_clock_state) / sizeof(uint64_t)];
} gprof_custom_clock;

void gprof_custom_clock_sync(gprof_custom_clock *clock, uint64_t ticks, uint64_t before_ns,
                             uint64_t after_ns);

typedef struct gprof_custom_times {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t error_ns;
} gprof_custom_times;

/* Maps the stamps of work that the host issued at `issued_ns`, or 0 if that is unknown, and that
 * had ended by `seen_ns`. The times lie between those two. False if the stamps cannot be true. */
bool gprof_custom_clock_map(gprof_custom_clock *clock, uint64_t start_ticks, uint64_t end_ticks,
                            uint64_t issued_ns, uint64_t seen_ns, gprof_custom_times *times);

/* What gprof_ticks() gave at a host time before `now`. */
uint64_t gprof_ticks_at(gprof_anchor now, uint64_t ns);

#endif
