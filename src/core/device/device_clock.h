/* Puts a device's stamps on CLOCK_MONOTONIC, drift included, without asking the driver for a time.
 *
 * A stamp that the driver took between two host reads, as it does when it queues a command, bounds
 * the offset between the clocks from both sides. The tightest lower bound is used, so that nothing
 * appears before it was submitted, nor after the host saw it end.
 *
 * A driver may take the start and the end on a second clock, as AMD's OpenCL does. How far that one
 * is ahead of the first is bounded too: no command starts before it was submitted, nor ends after
 * the host saw it end. While zero lies within those bounds, there is one clock. */
#ifndef GPROF_CORE_DEVICE_DEVICE_CLOCK_H
#define GPROF_CORE_DEVICE_DEVICE_CLOCK_H

#include "core/base/common.h"

/* Bounds on host time minus device time, at one moment of the device's. */
typedef struct gprof_clock_offset {
    uint64_t at;
    int64_t least;
    int64_t most;
} gprof_clock_offset;

/* Nanoseconds, of one clock or the other. */
typedef struct gprof_stamps {
    uint64_t queued;
    uint64_t submitted;
    uint64_t start;
    uint64_t end;
} gprof_stamps;

/* Zero is a clock of which nothing is known. The caller serialises all calls on one clock. */
typedef struct gprof_device_clock {
    gprof_clock_offset now;
    gprof_clock_offset base;      /* the drift is measured from here */
    gprof_clock_offset next_base; /* and later from here, so that it follows a changing rate */
    double drift;
    double drift_error;
    uint64_t jump_ns; /* by which the last observation contradicted those before it */
    bool has_lead;
    int64_t least_lead; /* bounds on how far the clock of starts and ends is ahead */
    int64_t most_lead;
    gprof_stamps last;
    uint64_t last_after_ns;
} gprof_device_clock;

/* What the host knows of a command, on CLOCK_MONOTONIC. */
typedef struct gprof_host_bounds {
    uint64_t before_ns; /* it was queued between these two */
    uint64_t after_ns;
    uint64_t floor_ns; /* it started no earlier than this, such as its predecessor's end; or 0 */
    uint64_t seen_ns;  /* it had ended by this */
} gprof_host_bounds;

/* The device's clock read `device_ns` at some moment between the two host times. */
void gprof_device_clock_observe(gprof_device_clock *clock, uint64_t device_ns, uint64_t before_ns,
                                uint64_t after_ns);

/* One stamp, after at least one observation. `error_ns` says how far off it may be. */
uint64_t gprof_device_clock_to_host(const gprof_device_clock *clock, uint64_t device_ns,
                                    uint64_t *error_ns);

/* Learns from a command that is to be mapped later, after some that came before it. */
void gprof_device_clock_preview(gprof_device_clock *clock, const gprof_stamps *device,
                                const gprof_host_bounds *bounds);

/* Observes a command's queued stamp, and maps all four: in order, within the host's bounds, and
 * with the device's own duration where that fits. False for stamps that are zero, run backwards,
 * stand still or last longer than the host saw; the clock learns nothing from those. */
bool gprof_device_clock_map(gprof_device_clock *clock, const gprof_stamps *device,
                            const gprof_host_bounds *bounds, gprof_stamps *host,
                            uint64_t *error_ns);

#endif
