#include "core.h"

#include <signal.h>
#include <sys/stat.h>

CORE_SUITE(flight);

#define STEPS_AND_RANGES (GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST)

/* Thresholds far above a loaded machine's hiccups; rings that hold about 150 of these steps. */
#define FLIGHT(triggers)                     \
    "{\"recording\": {\"buffer_kib\": 256}," \
    " \"flight\": {\"keep_ms\": 60000, \"after_ms\": 200, " triggers "}}"

static void run_steps(uint64_t first, uint64_t end)
{
    for (uint64_t step = first; step < end; step++) {
        gprof_step_begin(step);
        make_ranges(150);
        gprof_step_end();
        /* No thread waits for a flight recorder, so these tiny rings need their rounds. */
        if (step % 8 == 0) {
            assert_ok(gprof_flush());
        }
    }
}

static void run_slow_step(uint64_t step)
{
    gprof_step_begin(step);
    usleep(2200000);
    gprof_step_end();
}

/* A round that comes after `after_ms` stops the writing. */
static void let_writing_stop(void)
{
    assert_ok(gprof_flush());
    usleep(250000);
    assert_ok(gprof_flush());
}

static bool has_step(const records *all, uint64_t step)
{
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].kind == GPROF_RECORD_STEP && all->items[i].step == step) {
            return true;
        }
    }
    return false;
}

Test(flight, one_slow_step_in_ten_thousand_is_caught_with_its_neighbours)
{
    start_with(STEPS_AND_RANGES, FLIGHT("\"step_ms\": 2000, \"step_factor\": 0"));
    run_steps(0, 6000);
    run_slow_step(6000);
    run_steps(6001, 6011);
    let_writing_stop();
    run_steps(6011, 10000);

    const records *all = finish();
    for (uint64_t step = 5980; step <= 6010; step++) {
        cr_assert(has_step(all, step), "step %d is missing", (int)step);
    }
    cr_assert_lt(count_records(all, GPROF_RECORD_STEP, NULL), 300);
    assert_contains(find_record(all, GPROF_RECORD_MARK, "trigger", 0)->detail, "step 6000 took");
    find_record(all, GPROF_RECORD_NOTE, "flight_recorder", 0);
    assert_count(end_of(all)->lost, 0);
    struct stat about;
    cr_assert(stat(TRACE, &about) == 0 && about.st_size < 256L * 1024);
}

Test(flight, a_step_much_slower_than_its_peers_triggers)
{
    start_with(STEPS_AND_RANGES, FLIGHT("\"step_factor\": 1000"));
    for (uint64_t step = 0; step < 100; step++) {
        gprof_step_begin(step);
    }
    run_slow_step(100);
    const records *all = finish();
    const size_t last = count_records(all, GPROF_RECORD_MARK, "trigger") - 1;
    assert_contains(find_record(all, GPROF_RECORD_MARK, "trigger", last)->detail, "step 100 took");
    cr_assert(has_step(all, 99) && has_step(all, 100));
}

Test(flight, each_trigger_adds_its_own_window_and_no_record_comes_twice)
{
    start_with(STEPS_AND_RANGES, FLIGHT("\"step_factor\": 0"));
    run_steps(0, 5);
    gprof_trigger("first");
    let_writing_stop();
    run_steps(5, 10);
    gprof_trigger("second");
    let_writing_stop();
    run_steps(10, 2000);
    gprof_trigger(NULL);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_MARK, "trigger"), 3);
    for (size_t i = 0; i < 10; i++) {
        assert_count(find_record(all, GPROF_RECORD_STEP, NULL, i)->step, i);
    }
    cr_assert(has_step(all, 1999) && !has_step(all, 1000));
}

Test(flight, without_a_trigger_the_trace_gets_nothing_but_sinks_get_all)
{
    start_with(STEPS_AND_RANGES, FLIGHT("\"step_factor\": 0"));
    const records *live = collect(NULL);
    run_steps(0, 500);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 0);
    assert_count(count_records(live, GPROF_RECORD_STEP, NULL), 500);
    cr_assert(end_of(all)->closed && !end_of(all)->complete);
}

static void fly_and_die(void)
{
    start_with(STEPS_AND_RANGES, FLIGHT("\"step_factor\": 0"));
    run_steps(0, 2000);
    raise(SIGKILL);
}

Test(flight, a_kill_leaves_the_last_moments)
{
    assert_count(run_forked(fly_and_die), 128 + SIGKILL);
    const records *all = read_trace(TRACE);
    cr_assert(has_step(all, 1990) && has_step(all, 1999) && !has_step(all, 1000));
}
