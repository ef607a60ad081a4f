/* Stamps on a device's own clock become host times. */
#include "device/device.h"

CORE_SUITE(clocks);

typedef struct crystal {
    double ns_per_tick;
    uint64_t bits;
    uint64_t epoch;
    double drift;
} crystal;

static uint64_t zero_ns;

static uint64_t ticks_of(const crystal *clock, uint64_t ns)
{
    const uint64_t ticks =
        clock->epoch + (uint64_t)((double)(ns - zero_ns) * (1 + clock->drift) / clock->ns_per_tick);
    return clock->bits ? ticks % (UINT64_C(1) << clock->bits) : ticks;
}

static npu make_clocked(const crystal *clock)
{
    return make_npu_with(
        (gprof_device_info){.ns_per_tick = clock->ns_per_tick, .tick_bits = clock->bits}, 0);
}

static void sync_at(npu on, const crystal *clock, uint64_t ns)
{
    gprof_device_sync_clock(on.device, ticks_of(clock, ns), ns, ns);
}

static uint64_t run_on(npu on, const crystal *clock, const char *name, uint64_t ns)
{
    gprof_submission submission = launch(on, name);
    pass(50 * US);
    const uint64_t start = pass(ns + 50 * US);
    const gprof_device_outcome outcome = {.size = sizeof outcome,
                                          .start_ticks = ticks_of(clock, start),
                                          .end_ticks = ticks_of(clock, start + ns)};
    gprof_device_complete(&submission, &outcome);
    return start;
}

/* The clocks were last read 2 s ago, so to ignore their drift would be off by 400 µs or more. */
Test(clocks, any_rate_epoch_and_width_is_followed_with_its_drift)
{
    static const crystal clocks[] = {
        {1, 0, 0, 300e-6},
        {52.083, 0, UINT64_C(1) << 60, -200e-6},
        {0.4, 0, UINT64_MAX - 1000000000, 450e-6},
        {1, 30, 12345, -400e-6}, /* it wraps about once a second */
        {1000, 32, UINT32_MAX - 5000000, 250e-6},
    };
    enum {
        COUNT = sizeof clocks / sizeof *clocks
    };
    start_with(WORK_SWITCHES, NULL);
    zero_ns = gprof_device_host_ns() - 6000 * MS;
    uint64_t starts[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const npu on = make_clocked(&clocks[i]);
        for (uint64_t second = 0; second <= 4; second++) {
            sync_at(on, &clocks[i], zero_ns + second * 1000 * MS);
        }
        starts[i] = run_on(on, &clocks[i], text_of("on %zu", i), MS);
    }
    const records *all = finish();
    for (size_t i = 0; i < COUNT; i++) {
        const gprof_record *record = kernel(all, text_of("on %zu", i));
        const double slack = 10 + 4 * clocks[i].ns_per_tick;
        assert_near(record->start_ns, starts[i], slack);
        assert_near(record->end_ns - record->start_ns, MS, slack);
    }
}

Test(clocks, one_that_was_never_read_is_placed_by_its_work_and_says_how_well)
{
    start_with(WORK_SWITCHES, NULL);
    const crystal clock = {10, 0, 987654321, 0};
    zero_ns = gprof_device_host_ns();
    const npu on = make_clocked(&clock);
    uint64_t starts[20];
    for (size_t i = 0; i < 20; i++) {
        starts[i] = run_on(on, &clock, "k", 20 * US);
    }
    const records *all = finish();
    for (size_t i = 0; i < 20; i++) {
        const gprof_record *record = find_record(all, GPROF_RECORD_KERNEL, "k", i);
        assert_near(record->start_ns, starts[i], end_of(all)->clock_error_ns);
        assert_near(record->end_ns - record->start_ns, 20 * US, 30);
        cr_assert_geq(record->start_ns, record->command.queued_ns);
    }
}

Test(clocks, stamps_that_cannot_be_true_are_dropped_and_spoil_no_others)
{
    start_with(WORK_SWITCHES, NULL);
    const crystal clock = {1, 0, 1000000 * MS, 0};
    zero_ns = gprof_device_host_ns();
    const npu devices[] = {make_npu(0), make_clocked(&clock)};
    sync_at(devices[1], &clock, zero_ns);
    const uint64_t nows[] = {zero_ns, clock.epoch};
    const uint64_t hour = 3600000 * MS;
    for (size_t i = 0; i < 2; i++) {
        const gprof_device_outcome outcomes[] = {lasted(nows[i], 0 - US), lasted(nows[i], hour),
                                                 lasted(nows[i] + hour, US), lasted(1, US),
                                                 lasted(UINT64_MAX / 2, US)};
        for (size_t j = 0; j < 5; j++) {
            gprof_submission submission = launch(devices[i], "false");
            gprof_device_complete(&submission, &outcomes[j]);
        }
    }
    const uint64_t start = run_on(devices[1], &clock, "true", US);

    const records *all = finish();
    for (size_t i = 0; i < 10; i++) {
        assert_count(find_record(all, GPROF_RECORD_KERNEL, "false", i)->flags,
                     GPROF_FLAG_FALSE_STAMPS);
    }
    assert_count(kernel(all, "true")->start_ns, start);
    cr_assert_not(end_of(all)->complete);
}
