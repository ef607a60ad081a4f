/* The union of commands' times. */
#include "subscribers/counters/busy.h"
#include "live/helpers.h"

#include <stdlib.h>

static gprof_busy busy;

Test(busy, equals_the_covered_time_for_commands_in_any_order)
{
    enum {
        LENGTH = 20000
    };
    for (unsigned seed = 1; seed <= 20; seed++) {
        bool covered[LENGTH + 64] = {false};
        uint64_t expected = 0;
        uint64_t total = 0;
        unsigned state = seed;
        memset(&busy, 0, sizeof busy);
        for (int i = 0; i < 2000; i++) {
            const uint64_t start = (uint64_t)rand_r(&state) % LENGTH;
            const uint64_t end = start + (uint64_t)rand_r(&state) % (3 * seed);
            for (uint64_t at = start; at < end; at++) {
                expected += !covered[at];
                covered[at] = true;
            }
            total += gprof_busy_add(&busy, (gprof_busy_span){start, end});
            cr_assert_eq(total, expected, "seed %u, command %d", seed, i);
        }
    }
}

Test(busy, stays_exact_over_more_commands_than_it_remembers)
{
    uint64_t total = 0;
    for (uint64_t i = 0; i < 10 * GPROF_BUSY_SPANS; i++) {
        total += gprof_busy_add(&busy, (gprof_busy_span){10 * i, 10 * i + 4});
        total += gprof_busy_add(&busy, (gprof_busy_span){10 * i + 2, 10 * i + 7});
    }
    assert_count(total, 70 * GPROF_BUSY_SPANS);
}

Test(busy, a_command_that_meets_a_merging_thread_is_merged_later)
{
    busy.merging = true;
    assert_count(gprof_busy_add(&busy, (gprof_busy_span){0, 10}), 0);
    assert_count(gprof_busy_add(&busy, (gprof_busy_span){5, 20}), 0);
    busy.merging = false;
    assert_count(gprof_busy_add(&busy, (gprof_busy_span){15, 30}), 30);
}
