#include "subscribers/meters/meters.h"

#include "core/base/clock.h"

_Atomic uint32_t gprof_meter_users;
void (*_Atomic gprof_meters_on_work)(void);
_Atomic uint64_t gprof_hangs_found;
_Atomic uint64_t gprof_overflows_found;

#define DECADE(ns) (ns), 5 * (ns) / 2, 5 * (ns)

const uint64_t gprof_meter_bounds_ns[GPROF_METER_BOUNDS] = {
    DECADE(100 * GPROF_US), DECADE(GPROF_MS),     DECADE(10 * GPROF_MS),
    DECADE(100 * GPROF_MS), DECADE(GPROF_SECOND), DECADE(10 * GPROF_SECOND),
    100 * GPROF_SECOND,
};

void gprof_meters_use(uint32_t user, bool uses)
{
    if (uses) {
        gprof_meter_users |= user;
    } else {
        gprof_meter_users &= ~user;
    }
}

void gprof_meter_add(gprof_meter *meter, uint64_t ns)
{
    size_t bucket = 0;
    while (bucket < GPROF_METER_BOUNDS && ns > gprof_meter_bounds_ns[bucket]) {
        bucket++;
    }
    meter->counts[bucket]++;
    meter->total_ns += ns;
}
