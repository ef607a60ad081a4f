#include "core/base/clock.h"
#include "core/device/device_clock.h"
#include "support/support.h"

typedef struct device {
    gprof_device_clock clock;
    uint64_t epoch;
    double rate;
    int64_t lead; /* of the clock of starts and ends */
    gprof_stamps mapped;
    uint64_t error_ns;
} device;

static uint64_t stamp(const device *simulated, uint64_t host_ns)
{
    return simulated->epoch + (uint64_t)((double)host_ns * simulated->rate);
}

/* A command whose enqueue begins at `at`. Returns how far off its start was mapped. */
static uint64_t run_command(device *simulated, uint64_t at, uint64_t delay_ns)
{
    const uint64_t queued = at + 300 + at * 7919 % 701;
    const uint64_t start = queued + delay_ns;
    const uint64_t end = start + 10 * GPROF_US;
    const gprof_stamps stamps = {stamp(simulated, queued), stamp(simulated, queued + 100),
                                 stamp(simulated, start) + (uint64_t)simulated->lead,
                                 stamp(simulated, end) + (uint64_t)simulated->lead};
    const gprof_host_bounds bounds = {at, queued + 1500, 0, end + GPROF_US};
    const gprof_stamps *mapped = &simulated->mapped;
    if (!gprof_device_clock_map(&simulated->clock, &stamps, &bounds, &simulated->mapped,
                                &simulated->error_ns) ||
        mapped->queued < at || mapped->start < mapped->queued || mapped->end > bounds.seen_ns ||
        mapped->end - mapped->start != stamps.end - stamps.start) {
        cr_assert_fail("the command at %llu is out of bounds", (unsigned long long)at);
    }
    const uint64_t off = GPROF_MAX(mapped->start, start) - GPROF_MIN(mapped->start, start);
    if (off > simulated->error_ns) {
        cr_assert_fail("at %llu it is %llu ns off, and claims %llu", (unsigned long long)at,
                       (unsigned long long)off, (unsigned long long)simulated->error_ns);
    }
    return off;
}

Test(device_clock, it_follows_drift_within_its_own_error_bound)
{
    const double rates[] = {1, 1 + 200e-6, 1 - 200e-6};
    for (size_t i = 0; i < GPROF_COUNT(rates); i++) {
        device simulated = {.epoch = UINT64_C(1800000000) * GPROF_SECOND, .rate = rates[i]};
        uint64_t at = GPROF_SECOND;
        for (; at < 60 * GPROF_SECOND; at += 1000003) {
            run_command(&simulated, at, 5 * GPROF_US);
        }
        /* Without the drift, a command that waits a second would be 200 µs off. */
        cr_assert_lt(run_command(&simulated, at, GPROF_SECOND), 2 * GPROF_US);
        cr_assert_lt(simulated.error_ns, 10 * GPROF_US);
    }
}

Test(device_clock, it_recovers_when_the_devices_clock_is_set)
{
    device simulated = {.epoch = 5000 * GPROF_SECOND, .rate = 1};
    for (uint64_t i = 1; i <= 100; i++) {
        simulated.epoch -= i == 50 ? 3600 * GPROF_SECOND : 0;
        cr_assert_lt(run_command(&simulated, i * GPROF_MS, 5 * GPROF_US), 2 * GPROF_US);
    }
}

Test(device_clock, it_follows_a_second_clock_at_any_distance_and_across_a_sleep)
{
    const int64_t ms = GPROF_MS;
    const int64_t leads[] = {ms / 20,       ms,       5 * ms, 5000 * ms,
                             86400000 * ms, -ms / 20, -ms,    -4000 * ms};
    for (size_t i = 0; i < GPROF_COUNT(leads); i++) {
        device simulated = {.epoch = 5000 * GPROF_SECOND, .rate = 1 + 100e-6, .lead = leads[i]};
        for (uint64_t n = 1; n <= 200; n++) {
            simulated.lead += n == 100 ? 3600000 * ms : 0;
            const uint64_t delay = n % 3 == 1 ? 5 * GPROF_US : 400 * GPROF_US;
            cr_assert_lt(run_command(&simulated, n * GPROF_MS, delay), 8 * GPROF_US,
                         "lead %lld, command %llu", (long long)leads[i], (unsigned long long)n);
        }
    }
}

static bool maps(gprof_device_clock *clock, gprof_stamps stamps, uint64_t at)
{
    gprof_stamps mapped;
    uint64_t error_ns;
    return gprof_device_clock_map(
        clock, &stamps, &(gprof_host_bounds){at, at + 10, 0, at + GPROF_MS}, &mapped, &error_ns);
}

Test(device_clock, it_refuses_zero_backward_overlong_and_constant_stamps)
{
    gprof_device_clock clock = {0};
    const uint64_t t = GPROF_SECOND;
    cr_assert_not(maps(&clock, (gprof_stamps){0, 0, 0, 0}, t));
    cr_assert_not(maps(&clock, (gprof_stamps){0, 1, 2, 3}, t));
    cr_assert_not(maps(&clock, (gprof_stamps){t, t, t + 9, t + 8}, t));
    cr_assert_not(maps(&clock, (gprof_stamps){t, t, t, 2 * t}, t));
    cr_assert(maps(&clock, (gprof_stamps){t, t, t, t + 1000}, t));
    cr_assert(maps(&clock, (gprof_stamps){t, t, t, t + 1000}, t + 500));
    cr_assert_not(maps(&clock, (gprof_stamps){t, t, t, t + 1000}, 2 * t));
}
