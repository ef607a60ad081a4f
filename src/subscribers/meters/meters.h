/* Meters keep what the metrics and the overhead budget must know of steps, spans and incidents,
 * none of which is an event on the bus. They take no lock, and rest unless one of the two is on. */
#ifndef GPROF_SUBSCRIBERS_METERS_METERS_H
#define GPROF_SUBSCRIBERS_METERS_METERS_H

#include "core/base/common.h"

/* The name under which all that has no row of its own is summed. */
#define GPROF_METER_OTHER "(other)"
#define GPROF_METER_NAME_BYTES 200

enum {
    GPROF_METERS_FOR_METRICS = 1 << 0,
    GPROF_METERS_FOR_BUDGET = 1 << 1
};

/* Who wants the meters to run. */
extern GPROF_HIDDEN _Atomic uint32_t gprof_meter_users;

void gprof_meters_use(uint32_t user, bool uses);

GPROF_INLINE bool gprof_metrics_are_on(void)
{
    return GPROF_LOAD(gprof_meter_users) & GPROF_METERS_FOR_METRICS;
}

/* If this is set, the next piece of work clears it and calls it. That tells a forked child which
 * works from one that is only on its way to exec(). */
extern GPROF_HIDDEN void (*_Atomic gprof_meters_on_work)(void);

GPROF_INLINE void gprof_meters_note_work(void)
{
    if (GPROF_UNLIKELY(GPROF_LOAD(gprof_meters_on_work))) {
        void (*call)(void) = atomic_exchange(&gprof_meters_on_work, NULL);
        if (call) {
            call();
        }
    }
}

/* What the dumps have found. They add to these whether or not the metrics are on. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_hangs_found;
extern GPROF_HIDDEN _Atomic uint64_t gprof_overflows_found;

#define GPROF_METER_BOUNDS 19

/* The buckets' upper bounds, from 100 µs to 100 s. One more bucket takes the rest. */
extern GPROF_HIDDEN const uint64_t gprof_meter_bounds_ns[GPROF_METER_BOUNDS];

/* A histogram. Its name may be read once `is_named` is true. */
typedef struct gprof_meter {
    _Atomic bool is_named;
    char name[GPROF_METER_NAME_BYTES];
    _Atomic uint64_t counts[GPROF_METER_BOUNDS + 1];
    _Atomic uint64_t total_ns;
} gprof_meter;

void gprof_meter_add(gprof_meter *meter, uint64_t ns);

#endif
