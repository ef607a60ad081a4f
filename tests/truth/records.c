/* The records of a drawn program are its truth, to the nanosecond. The other tests rest on that. */
#include "truth/stage/program.h"

SCRATCH_SUITE(records);

static uint64_t digest(truth_interval times)
{
    return times.start_ns * 31 + times.end_ns;
}

Test(records, every_step_range_and_command_has_its_true_times)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.marked = true;
        const truth *played = truth_run(&shape, "a.gprof");
        uint64_t expected = 0;
        for (int i = 0; i < played->step_count; i++) {
            expected += digest(played->steps[i].host);
        }
        for (int i = 0; i < played->range_count; i++) {
            expected += digest(played->ranges[i].host);
        }
        for (int i = 0; i < played->command_count; i++) {
            expected += digest(played->commands[i].device_time);
        }
        const records *all = read_trace("a.gprof");
        uint64_t found = 0;
        for (const gprof_record *at = all->items; at < all->items + all->count; at++) {
            if (at->kind == GPROF_RECORD_STEP || at->kind == GPROF_RECORD_RANGE ||
                at->kind == GPROF_RECORD_KERNEL || at->kind == GPROF_RECORD_COPY) {
                found += digest((truth_interval){at->start_ns, at->end_ns});
            }
        }
        cr_assert_eq(found, expected, "seed %d", (int)seed);
        cr_assert(end_of(all)->complete, "seed %d", (int)seed);
        assert_count(count_records(all, GPROF_RECORD_STALL, NULL), played->stall_count);
    }
}

Test(records, a_hole_lacks_its_launches_and_a_killed_run_is_not_closed)
{
    truth_shape shape = truth_plain();
    shape.hole_from = 10;
    shape.hole_steps = 5;
    shape.dies_in = 30;
    truth_run(&shape, "a.gprof");
    const cJSON *report = truth_report("a.gprof");
    assert_count(truth_number(report, "totals.launches"), UINT64_C(25) * 3 * shape.layers);
    cr_assert(cJSON_IsFalse(json_at(report, "quality.closed")));
}
