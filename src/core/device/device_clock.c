#include "core/device/device_clock.h"

#include "core/base/clock.h"

#include <math.h>
#include <string.h>

/* NTP slews CLOCK_MONOTONIC by at most 500 ppm; a crystal wanders far less. */
#define DRIFT_LIMIT 500e-6
#define DRIFT_WANDER 2e-6
#define BASELINE_NS (8 * GPROF_SECOND)

/* Drivers take some stamps on the host and others on the device, and align them only so well. */
#define SKEW_NS GPROF_MS

static int64_t between(uint64_t from, uint64_t to)
{
    return (int64_t)(to - from);
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return GPROF_MAX(GPROF_MIN(value, most), least);
}

static void measure_drift(gprof_device_clock *clock)
{
    const gprof_clock_offset *base = &clock->base;
    const gprof_clock_offset *now = &clock->now;
    const double span = (double)between(base->at, now->at);
    const double doubt =
        (double)GPROF_MAX(between(base->least, base->most), between(now->least, now->most));
    if (doubt < span * DRIFT_LIMIT) {
        clock->drift = (double)between(base->least, now->least) / span;
        clock->drift_error = doubt / span + DRIFT_WANDER;
    } else if (between(now->least, now->most) < between(base->least, base->most) / 2) {
        clock->base = clock->next_base = *now; /* first commands are slow, and so bound little */
    }
    if (between(clock->next_base.at, now->at) > (int64_t)BASELINE_NS) {
        clock->base = clock->next_base;
        clock->next_base = *now;
    }
}

void gprof_device_clock_observe(gprof_device_clock *clock, uint64_t device_ns, uint64_t before_ns,
                                uint64_t after_ns)
{
    gprof_clock_offset seen = {device_ns, between(device_ns, before_ns),
                               between(device_ns, after_ns)};
    clock->jump_ns = 0;
    if (clock->now.at == 0) {
        clock->now = clock->base = clock->next_base = seen;
        clock->drift_error = DRIFT_LIMIT;
        return;
    }
    /* Offsets from here on are relative to this observation's lower bound, and so are small. */
    const double elapsed = (double)between(clock->now.at, device_ns);
    const double moved = clock->drift * elapsed;
    const double slack = clock->drift_error * fabs(elapsed);
    const double least = (double)between(seen.least, clock->now.least) + moved - slack;
    const double most = (double)between(seen.least, clock->now.most) + moved + slack;
    const double width = (double)between(before_ns, after_ns);
    if (least > width || most < 0) {
        const double jump = most < 0 ? -most : least - width;
        clock->jump_ns = jump < (double)SKEW_NS ? (uint64_t)jump : 0; /* else: the clock was set */
        clock->now = clock->base = clock->next_base = seen;
        clock->drift = 0;
        clock->drift_error = DRIFT_LIMIT;
        return;
    }
    if (most < width) {
        seen.most = seen.least + (int64_t)most + 1;
    }
    if (least > 0) {
        seen.least += (int64_t)least;
    }
    clock->now = seen;
    measure_drift(clock);
}

uint64_t gprof_device_clock_to_host(const gprof_device_clock *clock, uint64_t device_ns,
                                    uint64_t *error_ns)
{
    const double elapsed = (double)between(clock->now.at, device_ns);
    *error_ns = (uint64_t)between(clock->now.least, clock->now.most) + clock->jump_ns +
                (uint64_t)(clock->drift_error * fabs(elapsed));
    return device_ns + (uint64_t)clock->now.least + (uint64_t)(int64_t)(clock->drift * elapsed);
}

/* The most that the device's clocks can have advanced between the enqueue and the host's look. */
static int64_t longest_span(const gprof_host_bounds *bounds)
{
    const uint64_t seen_for = bounds->seen_ns - GPROF_MIN(bounds->before_ns, bounds->seen_ns);
    return (int64_t)(seen_for + seen_for / 1024);
}

static bool are_possible(const gprof_stamps *device, const gprof_host_bounds *bounds)
{
    return device->queued != 0 && device->start != 0 && device->end >= device->start &&
           device->end - device->start <= (uint64_t)longest_span(bounds) + SKEW_NS;
}

/* A coarse timer gives neighbours equal stamps, so only a repeat after a pause is false. */
static bool stand_still(gprof_device_clock *clock, const gprof_stamps *device,
                        const gprof_host_bounds *bounds)
{
    if (memcmp(device, &clock->last, sizeof *device) == 0) {
        return bounds->before_ns > clock->last_after_ns + SKEW_NS;
    }
    clock->last = *device;
    clock->last_after_ns = bounds->after_ns;
    return false;
}

static void bound_lead(gprof_device_clock *clock, const gprof_stamps *device,
                       const gprof_host_bounds *bounds)
{
    const int64_t least = between(device->queued + (uint64_t)longest_span(bounds), device->end);
    int64_t most = between(device->queued, device->start);
    /* The submission gives a tighter bound, unless its stamp is out of place. */
    const int64_t tighter = between(device->submitted, device->start);
    if (tighter < most && tighter >= least && (tighter >= 0 || most < 0)) {
        most = tighter;
    }
    most = GPROF_MAX(most, least);

    const int64_t skew = SKEW_NS;
    if (!clock->has_lead || between((uint64_t)clock->most_lead, (uint64_t)least) > skew ||
        between((uint64_t)most, (uint64_t)clock->least_lead) > skew) {
        clock->has_lead = true; /* or it has jumped, as it does when the machine sleeps */
        clock->least_lead = least;
        clock->most_lead = most;
        return;
    }
    /* Where the clocks have drifted past the old bounds, this follows by the smallest step. */
    clock->least_lead = GPROF_MIN(GPROF_MAX(clock->least_lead, least), most);
    clock->most_lead = GPROF_MAX(GPROF_MIN(clock->most_lead, most), least);
}

/* A lead that may be mere skew is taken to be as small as it can be. For a real one the upper bound
 * is the better guess, since it is tight for any command that finds its queue idle. */
static int64_t likely_lead(const gprof_device_clock *clock)
{
    return clock->least_lead >= (int64_t)SKEW_NS
               ? clock->most_lead
               : GPROF_MIN(GPROF_MAX(clock->least_lead, 0), clock->most_lead);
}

void gprof_device_clock_preview(gprof_device_clock *clock, const gprof_stamps *device,
                                const gprof_host_bounds *bounds)
{
    if (are_possible(device, bounds)) {
        bound_lead(clock, device, bounds);
    }
}

bool gprof_device_clock_map(gprof_device_clock *clock, const gprof_stamps *device,
                            const gprof_host_bounds *bounds, gprof_stamps *host, uint64_t *error_ns)
{
    if (stand_still(clock, device, bounds) || !are_possible(device, bounds)) {
        return false;
    }
    gprof_device_clock_observe(clock, device->queued, bounds->before_ns, bounds->after_ns);
    bound_lead(clock, device, bounds);
    const int64_t lead = likely_lead(clock);
    const uint64_t start =
        gprof_device_clock_to_host(clock, device->start - (uint64_t)lead, error_ns);
    *error_ns += lead == 0 ? 0 : (uint64_t)clock->most_lead - (uint64_t)clock->least_lead;

    /* The duration is exact and the predecessor's place is not, so the floor gives way first. */
    const uint64_t latest = GPROF_MAX(bounds->seen_ns, bounds->before_ns);
    const uint64_t duration = GPROF_MIN(device->end - device->start, latest - bounds->before_ns);
    const uint64_t earliest = clamp(bounds->floor_ns, bounds->before_ns, latest - duration);
    host->start = clamp(start, earliest, latest - duration);
    host->end = host->start + duration;

    const uint64_t queued = device->queued + (uint64_t)clock->now.least;
    host->queued = clamp(queued, bounds->before_ns, host->start);
    host->submitted =
        clamp(queued + (device->submitted - device->queued), host->queued, host->start);
    const uint64_t shifted = GPROF_MAX(start, host->start) - GPROF_MIN(start, host->start);
    *error_ns = GPROF_MAX(*error_ns, shifted);
    return true;
}
