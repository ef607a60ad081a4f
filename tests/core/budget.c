/* The overhead budget, on commands whose true lengths are known. */
#include "events.h"

#include <math.h>

CORE_SUITE(budget);

#define BUDGET "{\"overhead_percent\": 2, \"recording\": {\"wait_ms\": 60000}}"

typedef struct estimate {
    uint64_t count;
    uint64_t timed;
    double weights;
    double total_ns;
} estimate;

static void launch(const char *name, uint64_t items, uint64_t duration_ns)
{
    const gprof_launch_shape shape = {.dimensions = 1, .global = {items}};
    static gprof_queue *queue;
    queue = queue ? queue : new_queue(false);
    gprof_command_event command = new_command(name, queue);
    command.shape = &shape;
    submit(&command);
    if (command.wants_timing) {
        complete(&command, duration_ns);
    }
    retire(queue, command.sequence);
}

static estimate estimate_of(const records *all, const char *name)
{
    estimate sum = {0};
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        if (record->kind != GPROF_RECORD_KERNEL || strcmp(record->name, name) != 0) {
            continue;
        }
        sum.count++;
        if (record->flags & GPROF_FLAG_TIMED) {
            const double weight = (double)record->command.weight;
            sum.timed++;
            sum.weights += weight;
            sum.total_ns += weight * (double)(record->end_ns - record->start_ns);
        } else if (record->flags != GPROF_FLAG_SAMPLED_OUT) {
            cr_assert_fail("an untimed launch has the flags %#x", record->flags);
        }
    }
    return sum;
}

Test(budget, counts_all_and_times_long_kernels_always_and_tiny_ones_seldom)
{
    start_with(GPROF_PROFILING_TASK_TIME, BUDGET);
    for (int i = 0; i < 100000; i++) {
        launch("tiny", 1, 1000);
        if (i % 500 == 0) {
            launch("long", 1, 50 * GPROF_MS);
        }
    }
    launch("once", 1, 1000);
    const records *all = finish();
    assert_count(estimate_of(all, "tiny").count, 100000);
    cr_assert_lt(estimate_of(all, "tiny").timed, 20000);
    assert_count(estimate_of(all, "long").timed, 200);
    assert_count(estimate_of(all, "once").timed, 1);
    cr_assert(end_of(all)->complete);
}

/* Any fixed stride would meet only one phase of this pattern, for some period. */
Test(budget, a_periodic_workload_does_not_alias)
{
    start_with(GPROF_PROFILING_TASK_TIME, BUDGET);
    double true_ns = 0;
    for (int i = 0; i < 200000; i++) {
        const uint64_t ns = i % 2 ? 10000 : i % 4 ? 20000 : 30000;
        true_ns += (double)ns;
        launch("periodic", 1, ns);
    }
    const estimate sum = estimate_of(finish(), "periodic");
    cr_assert_lt(sum.timed, sum.count / 2);
    const double mean_ns = sum.total_ns / sum.weights;
    cr_assert_lt(fabs(mean_ns * (double)sum.count / true_ns - 1), 0.05);
    cr_assert_lt(fabs(sum.weights / (double)sum.count - 1), 0.15);
}

Test(budget, the_few_large_launches_of_a_mostly_tiny_kernel_are_all_timed)
{
    start_with(GPROF_PROFILING_TASK_TIME, BUDGET);
    for (int i = 0; i < 50000; i++) {
        const bool is_large = i % 1000 == 999;
        launch("add", is_large ? 1 << 24 : 16, is_large ? 50 * GPROF_MS : 1000);
    }
    const records *all = finish();
    size_t large = 0;
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        large +=
            record->kind == GPROF_RECORD_KERNEL && record->end_ns - record->start_ns > GPROF_MS;
    }
    assert_count(large, 50);
}

Test(budget, zero_mid_run_times_everything_again)
{
    start_with(GPROF_PROFILING_TASK_TIME, BUDGET);
    for (int i = 0; i < 2000; i++) {
        launch("before", 1, 1000);
    }
    assert_ok(gprof_configure_json("{\"overhead_percent\": 0}"));
    for (int i = 0; i < 2000; i++) {
        launch("after", 1, 1000);
    }
    const records *all = finish();
    cr_assert_lt(estimate_of(all, "before").timed, 2000);
    assert_count(estimate_of(all, "after").timed, 2000);
}

#define STEP_LAUNCHES 20

/* How many of each step's launches of this name were timed. */
static const uint64_t *timed_by_step(const records *all, const char *name, size_t steps)
{
    uint64_t *timed = keep(calloc(steps, sizeof *timed));
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        if (record->kind == GPROF_RECORD_KERNEL && strcmp(record->name, name) == 0) {
            timed[record->step] += (record->flags & GPROF_FLAG_TIMED) != 0;
        }
    }
    return timed;
}

Test(budget, whole_steps_are_timed_in_turn_and_meet_every_phase_of_a_period)
{
    enum {
        STEPS = 8000,
        PERIOD = 2
    };
    start_with(GPROF_PROFILING_TASK_TIME, BUDGET);
    for (uint64_t step = 0; step < STEPS; step++) {
        gprof_step_begin(step);
        for (int i = 0; i < STEP_LAUNCHES; i++) {
            launch("tiny", 1, 100);
        }
        if (step % 100 == 0) {
            launch("long", 1, 50 * GPROF_MS);
        }
        gprof_step_end();
    }
    const records *all = finish();
    const uint64_t *timed = timed_by_step(all, "tiny", STEPS);
    size_t whole[PERIOD] = {0};
    size_t untouched = 0;
    for (size_t step = 0; step < STEPS; step++) {
        whole[step % PERIOD] += timed[step] == STEP_LAUNCHES;
        untouched += timed[step] == 0;
        cr_assert(step < 2 || timed[step - 1] != STEP_LAUNCHES || timed[step] > 0,
                  "the gap after step %zu is unknown", step - 1);
    }
    cr_assert_gt(untouched, STEPS / 4);
    cr_assert(whole[0] >= 4 && whole[1] >= 4, "%zu and %zu", whole[0], whole[1]);
    const estimate sum = estimate_of(all, "tiny");
    cr_assert_lt(fabs(sum.weights / (double)sum.count - 1), 0.3);
    assert_count(estimate_of(all, "long").timed, STEPS / 100);
}

Test(budget, a_step_far_longer_than_those_before_is_not_timed_whole)
{
    start_with(GPROF_PROFILING_TASK_TIME, BUDGET);
    for (uint64_t step = 0; step < 2; step++) {
        gprof_step_begin(step);
        for (int i = 0; i < (step == 0 ? 1 : 10000); i++) {
            launch("tiny", 1, 100);
        }
        gprof_step_end();
    }
    const uint64_t timed = timed_by_step(finish(), "tiny", 2)[1];
    cr_assert(timed > 0 && timed < 10000);
}
