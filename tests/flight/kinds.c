/* What is slow, and what only takes long. A loaded machine can make any short step slow, so these
 * ask only about the long ones. */
#include "flight/flight.h"

CORE_SUITE(kinds);

#define LONG_NS (20 * MS)

static size_t count_triggers(const records *all, const char *beginning)
{
    size_t count = 0;
    for (size_t i = 0; i < count_records(all, GPROF_RECORD_MARK, "trigger"); i++) {
        const char *reason = find_record(all, GPROF_RECORD_MARK, "trigger", i)->detail;
        count += strncmp(reason, beginning, strlen(beginning)) == 0;
    }
    return count;
}

static void start_flying(const char *keys)
{
    start_with(WORK_SWITCHES, text_of("{\"flight\": {\"keep_ms\": 60000, %s}}", keys));
}

Test(kinds, other_kernels_or_many_more_launches_make_another_kind)
{
    start_flying("\"step_factor\": 3");
    const npu on = make_npu(0);
    for (uint64_t step = 0; step < 40; step++) {
        run_step(step, on, "decode", 0);
    }
    run_step(40, on, "prefill", LONG_NS);
    gprof_step_begin(41);
    for (int i = 0; i < 20; i++) {
        GPROF_SCOPE("compute");
        run_kernel(on, "decode", MS);
    }
    run_step(42, on, "decode", LONG_NS);

    const records *all = finish();
    assert_count(count_triggers(all, "step 40 ") + count_triggers(all, "step 41 "), 0);
    assert_count(count_triggers(all, "step 42 took"), 1);
}

static void run_named_step(uint64_t step, const char *kind, npu on, const char *kernel, uint64_t ns)
{
    gprof_step_begin_kind(step, kind);
    run_kernel(on, kernel, ns);
    gprof_step_end();
}

Test(kinds, a_kind_that_the_host_names_rules_over_what_its_steps_launch)
{
    start_flying("\"step_factor\": 3");
    const npu on = make_npu(0);
    for (uint64_t step = 0; step < 40; step++) {
        run_named_step(step, "decode", on, "matmul", 0);
    }
    run_named_step(40, "prefill", on, "matmul", LONG_NS);
    run_named_step(41, "decode", on, "fallback", LONG_NS);

    const records *all = finish();
    assert_count(count_triggers(all, "step 40 "), 0);
    assert_count(count_triggers(all, "step 41 took"), 1);
}

static void run_host_step(uint64_t step, const char *op, const char *extra, uint64_t ns)
{
    gprof_step_begin(step);
    make_ranges(300);
    gprof_range_end(gprof_range_begin(op));
    const gprof_range range = extra ? gprof_range_begin(extra) : 0;
    if (ns != 0) {
        usleep((useconds_t)(ns / US));
    }
    gprof_range_end(range);
    gprof_step_end();
}

/* Names are told apart by one bit each, so any two may look alike; but not all of these. */
Test(kinds, other_ranges_make_another_kind_but_an_added_one_does_not)
{
    start_flying("\"step_factor\": 3");
    for (uint64_t step = 0; step < 40; step++) {
        run_host_step(step, "decode", NULL, 0);
    }
    run_host_step(99, "decode", "collect garbage", LONG_NS);
    for (uint64_t step = 500; step < 504; step++) {
        run_host_step(step, text_of("prefill %d", (int)step), NULL, LONG_NS);
    }
    const records *all = finish();
    assert_count(count_triggers(all, "step 99 took"), 1);
    cr_assert_leq(count_triggers(all, "step 50"), 1);
}

Test(kinds, steps_whose_ranges_are_named_after_requests_still_have_peers)
{
    start_flying("\"step_factor\": 3");
    for (uint64_t step = 0; step <= 100; step++) {
        run_host_step(step, text_of("request %d", (int)step), NULL, step == 100 ? LONG_NS : 0);
    }
    assert_count(count_triggers(finish(), "step 100 took"), 1);
}

static void run_span(const char *name, uint64_t ns)
{
    const gprof_span span = gprof_span_begin(name);
    if (ns != 0) {
        usleep((useconds_t)(ns / US));
    }
    gprof_span_end(span);
}

Test(kinds, a_span_is_slow_against_its_own_name)
{
    start_flying("\"span_factor\": 3");
    for (int i = 0; i < 40; i++) {
        run_span("chat", 0);
    }
    run_span("batch", LONG_NS);
    run_span("chat", LONG_NS);
    const records *all = finish();
    assert_count(count_triggers(all, "span \"batch\""), 0);
    cr_assert_geq(count_triggers(all, "span \"chat\" took"), 1);
}

Test(kinds, a_slow_span_is_caught_though_many_others_came_and_went)
{
    start_flying("\"span_ms\": 10");
    const gprof_span stuck = gprof_span_begin("stuck");
    for (int i = 0; i < 40000; i++) {
        run_span("quick", 0);
    }
    usleep(LONG_NS / US);
    gprof_span_end(stuck);
    assert_count(count_triggers(finish(), "span \"stuck\" took"), 1);
}
