/* What the text advises for a program that has no fault. */
#include "truth/stage/program.h"

SCRATCH_SUITE(busy);

static void work(const void *user)
{
    const uint64_t *times = user;
    for (int step = 0; step < 20; step++) {
        truth_step_begin("decode", true, false);
        truth_range_begin("head", NULL);
        truth_launch("small", times[0]);
        truth_launch("large", 3 * times[0]);
        truth_range_end();
        truth_transfer(GPROF_DIRECTION_TO_HOST, 1 << 20, times[1], true);
        truth_step_end();
    }
}

static const char *report_of(uint64_t kernel_ns, uint64_t transfer_ns)
{
    uint64_t times[] = {kernel_ns, transfer_ns};
    const truth_shape plain = truth_plain();
    truth_play("a.gprof", &plain.setting, work, times);
    return run(GPROFCTL " report a.gprof").out;
}

Test(busy, a_busy_device_gets_its_largest_kernel_named)
{
    assert_contains(report_of(10 * MS, MS), "Begin with large in head, which takes 75.0%");
}

Test(busy, kernels_are_not_blamed_for_the_time_of_transfers)
{
    assert_contains(report_of(MS, 10 * MS), "No advice");
}
