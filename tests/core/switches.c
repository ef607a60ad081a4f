#include "core.h"

#include <errno.h>

CORE_SUITE(switches);

#define HOST_BIT GPROF_PROFILING_HOST
#define MEMORY_BIT GPROF_PROFILING_MEMORY

Test(switches, enabling_adds_and_disabling_clears_only_the_given_bits)
{
    assert_ok(gprof_enable_profiling(HOST_BIT));
    assert_ok(gprof_enable_profiling(MEMORY_BIT));
    assert_count(gprof_profiling_flags(), HOST_BIT | MEMORY_BIT);
    assert_ok(gprof_enable_dump(GPROF_DUMP_HOST));
    assert_ok(gprof_disable_profiling(HOST_BIT | GPROF_PROFILING_API));
    assert_count(gprof_profiling_flags(), MEMORY_BIT);
    assert_count(gprof_dump_flags(), GPROF_DUMP_HOST);
}

Test(switches, an_unknown_bit_changes_nothing)
{
    assert_ok(gprof_enable_profiling(HOST_BIT));
    cr_assert_eq(gprof_enable_profiling(MEMORY_BIT | 0x100), GPROF_ERROR_ARGUMENT);
    assert_contains(gprof_last_error(), "0x100");
    cr_assert_eq(gprof_disable_profiling(UINT64_MAX), GPROF_ERROR_ARGUMENT);
    cr_assert_eq(gprof_enable_dump(0x20), GPROF_ERROR_ARGUMENT);
    assert_count(gprof_profiling_flags(), HOST_BIT);
}

Test(switches, device_implies_task_time_only_while_it_is_on)
{
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_DEVICE));
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_DEVICE | GPROF_PROFILING_TASK_TIME);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_DEVICE));
    assert_count(gprof_profiling_flags(), 0);
}

typedef struct heard {
    size_t count;
    uint64_t profiling[16];
    uint64_t id;
} heard;

static void listen(uint64_t profiling, uint64_t dump, void *user)
{
    (void)dump;
    heard *log = user;
    log->profiling[log->count++ % 16] = profiling;
}

Test(switches, a_handler_hears_the_state_and_then_each_real_change)
{
    static heard log;
    assert_ok(gprof_enable_profiling(HOST_BIT));
    assert_ok(gprof_add_switch_handler(listen, &log, &log.id));
    assert_ok(gprof_enable_profiling(HOST_BIT));
    assert_ok(gprof_enable_profiling(MEMORY_BIT));
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_API));
    assert_ok(gprof_shutdown());
    assert_ok(gprof_remove_switch_handler(log.id));
    assert_ok(gprof_enable_profiling(HOST_BIT));

    assert_count(log.count, 3);
    assert_count(log.profiling[0], HOST_BIT);
    assert_count(log.profiling[1], HOST_BIT | MEMORY_BIT);
    assert_count(log.profiling[2], 0);
    cr_assert_eq(gprof_remove_switch_handler(log.id), GPROF_ERROR_ARGUMENT);
}

static void meddle(uint64_t profiling, uint64_t dump, void *user)
{
    heard *log = user;
    listen(profiling, dump, log);
    if (profiling == HOST_BIT) {
        assert_ok(gprof_configure_json("{\"profiling\": {\"memory\": true}}"));
        assert_ok(gprof_flush());
    } else if (profiling != 0) {
        assert_ok(gprof_remove_switch_handler(log->id));
        assert_ok(gprof_disable_profiling(HOST_BIT));
    }
}

Test(switches, a_handler_may_call_back_and_others_hear_every_change_in_order)
{
    static heard meddler;
    static heard other;
    assert_ok(gprof_add_switch_handler(meddle, &meddler, &meddler.id));
    assert_ok(gprof_add_switch_handler(listen, &other, &other.id));
    assert_ok(gprof_enable_profiling(HOST_BIT));

    assert_count(meddler.count, 3);
    assert_count(other.count, 4);
    assert_count(other.profiling[1], HOST_BIT);
    assert_count(other.profiling[2], HOST_BIT | MEMORY_BIT);
    assert_count(other.profiling[3], MEMORY_BIT);
}

static void *flip_own_bit(void *next)
{
    static const uint64_t bits[] = {HOST_BIT, MEMORY_BIT, GPROF_PROFILING_TRAINING_TRACE};
    const uint64_t bit = bits[atomic_fetch_add((_Atomic unsigned *)next, 1)];
    for (int i = 0; i < 2000; i++) {
        assert_ok(gprof_disable_profiling(bit));
        const bool was_off = !(gprof_profiling_flags() & bit);
        assert_ok(gprof_enable_profiling(bit));
        cr_assert(was_off && (gprof_profiling_flags() & bit));
    }
    return NULL;
}

Test(switches, threads_that_flip_at_once_lose_no_change)
{
    static _Atomic unsigned next;
    in_threads(3, flip_own_bit, &next);
    assert_count(gprof_profiling_flags(), HOST_BIT | MEMORY_BIT | GPROF_PROFILING_TRAINING_TRACE);
}

Test(switches, an_unwritable_output_is_an_error_that_changes_nothing)
{
    write_file("file", "");
    assert_ok(gprof_configure_json("{\"output\": \"file/trace.gprof\"}"));
    errno = EDOM;
    cr_assert_eq(gprof_enable_profiling(HOST_BIT), GPROF_ERROR_IO);
    cr_assert_eq(errno, EDOM);
    assert_contains(gprof_last_error(), "file/trace.gprof");
    assert_count(gprof_profiling_flags(), 0);

    assert_ok(gprof_configure_json("{\"output\": \"" TRACE "\", \"profiling\": \"host\"}"));
    make_ranges(1);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 1);
}

Test(switches, a_step_window_records_exactly_its_steps)
{
    start_with(HOST_BIT | GPROF_PROFILING_TRAINING_TRACE, "{\"window\": {\"steps\": \"2-3, 6\"}}");
    for (uint64_t step = 0; step < 9; step++) {
        gprof_step_begin(step);
        make_ranges(1);
        gprof_step_end();
    }
    const records *all = finish();
    static const uint64_t expected[] = {2, 3, 6};
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 3);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 3);
    for (size_t i = 0; i < 3; i++) {
        const gprof_record *step = find_record(all, GPROF_RECORD_STEP, NULL, i);
        assert_count(step->step, expected[i]);
        assert_count(step->flags, 0);
        assert_count(step->range.gap_ns != 0, i == 1);
    }
    cr_assert(end_of(all)->complete);
}

Test(switches, a_time_window_opens_and_closes_by_itself)
{
    static heard log;
    assert_ok(gprof_add_switch_handler(listen, &log, NULL));
    start_with(HOST_BIT, "{\"window\": {\"delay_ms\": 3600000}}");
    make_ranges(1);
    assert_count(gprof_profiling_flags(), 0);

    assert_ok(gprof_configure_json("{\"window\": {\"delay_ms\": 20, \"duration_ms\": 1000}}"));
    assert_eventually(gprof_profiling_flags() == HOST_BIT);
    make_ranges(2);
    assert_eventually(gprof_profiling_flags() == 0);
    make_ranges(4);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 2);
    assert_count(log.count, 3);
}

Test(switches, a_window_that_never_opens_says_so)
{
    start_with(HOST_BIT, "{\"window\": {\"steps\": 5}}");
    make_ranges(1);
    const records *all = finish();
    find_record(all, GPROF_RECORD_NOTE, "window_never_opened", 0);
    cr_assert_not(end_of(all)->complete);
}

Test(switches, pausing_keeps_the_switches_and_leaves_dumps_on)
{
    start_with(HOST_BIT, "{\"window\": {\"paused\": true}, \"dump\": {\"host\": true}}");
    make_ranges(1);
    assert_count(gprof_dump_flags(), GPROF_DUMP_HOST);
    gprof_resume();
    make_ranges(2);
    gprof_pause();
    make_ranges(4);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 2);
}
