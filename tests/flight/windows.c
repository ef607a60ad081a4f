/* What a flight recorder's trace says of its windows, and of the holes between them. */
#include "flight/flight.h"

#include <signal.h>

CORE_SUITE(windows);

/* The rings hold a few hundred steps, and a window ends with the round that writes it. */
#define SMALL_RINGS                           \
    "{\"recording\": {\"buffer_kib\": 256}, " \
    "\"flight\": {\"keep_ms\": 600000, \"after_ms\": 0, \"step_factor\": 0}}"

static void write_window(const char *reason)
{
    gprof_trigger(reason);
    assert_ok(gprof_flush());
}

/* Records more than the rings hold. */
static void overflow_rings(void)
{
    for (int i = 0; i < 40; i++) {
        make_ranges(800);
        assert_ok(gprof_flush());
    }
}

static cJSON *report(void)
{
    const ran result = run(GPROF_BUILD_DIR "/bin/gprofctl report --json " TRACE);
    cr_assert_eq(result.status, 0);
    return parse_json(result.out);
}

static double number_at(const cJSON *document, const char *path)
{
    return json_at(document, path)->valuedouble;
}

static void assert_nothing_is_open(const records *all)
{
    for (size_t i = 0; i < all->count; i++) {
        cr_assert_not(all->items[i].flags & GPROF_FLAG_UNFINISHED, "%s", all->items[i].name);
    }
}

Test(windows, unwritten_time_is_a_hole_and_not_idle_time)
{
    start_with(WORK_SWITCHES, SMALL_RINGS);
    const npu on = make_npu(0);
    run_step(0, on, "first", MS);
    write_window("one");
    usleep(50000);
    overflow_rings();
    run_step(1, on, "second", MS);
    write_window("two");

    const records *all = finish();
    const gprof_record *hole = find_record(all, GPROF_RECORD_NOTE, "not_written", 0);
    cr_assert(hole->start_ns > kernel(all, "first")->end_ns);
    cr_assert(hole->end_ns > hole->start_ns + 49 * MS);
    cr_assert(hole->end_ns < kernel(all, "second")->start_ns);
    assert_count(find_record(all, GPROF_RECORD_STEP, NULL, 1)->range.gap_ns, 0);
    const cJSON *document = report();
    cr_assert_geq(number_at(document, "idle.busy_ns"), 2 * MS);
    assert_count(number_at(document, "idle.idle_ns") + number_at(document, "idle.unknown_ns"), 0);
}

Test(windows, what_is_open_over_a_pause_with_no_hole_comes_out_once_and_whole)
{
    start_with(WORK_SWITCHES, SMALL_RINGS);
    const npu on = make_npu(0);
    gprof_step_begin(7);
    const gprof_range range = gprof_range_begin("op");
    const gprof_span span = gprof_span_begin("request");
    gprof_submission submission = launch(on, "kernel");
    write_window("one");
    run_for(&submission, US);
    gprof_span_end(span);
    gprof_range_end(range);
    gprof_step_end();
    write_window("two");

    const records *all = finish();
    const gprof_record_kind kinds[] = {GPROF_RECORD_STEP, GPROF_RECORD_RANGE, GPROF_RECORD_SPAN};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        assert_count(count_records(all, kinds[i], NULL), 1);
        assert_count(find_record(all, kinds[i], NULL, 0)->flags, 0);
    }
    assert_count(kernel(all, "kernel")->flags, GPROF_FLAG_TIMED);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "not_written"), 0);
}

static void assert_once_from(const records *all, gprof_record_kind kind, const char *name,
                             uint64_t after_ns, uint64_t before_ns, uint32_t flags)
{
    assert_count(count_records(all, kind, name), 1);
    const gprof_record *record = find_record(all, kind, name, 0);
    cr_assert(record->start_ns + MS > after_ns && record->start_ns < before_ns + MS, "%s", name);
    assert_count(record->flags, flags);
}

Test(windows, what_crosses_a_hole_keeps_its_start_and_what_ends_in_it_is_not_open)
{
    start_with(WORK_SWITCHES, SMALL_RINGS);
    const uint64_t first = gprof_device_host_ns();
    gprof_step_begin(7);
    const gprof_span through = gprof_span_begin("through");
    const gprof_span early = gprof_span_begin("early");
    const gprof_range outer = gprof_range_begin("outer");
    gprof_range inner = gprof_range_begin("ends in the hole");
    const uint64_t second = gprof_device_host_ns();
    write_window("one");

    usleep(10000);
    gprof_range_end(inner);
    gprof_span_end(early);
    const uint64_t third = gprof_device_host_ns();
    const gprof_span late = gprof_span_begin("late");
    inner = gprof_range_begin("begins in the hole");
    const uint64_t fourth = gprof_device_host_ns();
    usleep(10000);
    overflow_rings();
    gprof_range_end(inner);
    gprof_range_end(outer);
    gprof_span_end(late);
    gprof_span_end(through);
    gprof_step_begin(8);
    write_window("two");
    gprof_step_end();

    const records *all = finish();
    assert_nothing_is_open(all);
    assert_once_from(all, GPROF_RECORD_SPAN, "through", first, second, 0);
    assert_once_from(all, GPROF_RECORD_SPAN, "late", third, fourth, 0);
    assert_once_from(all, GPROF_RECORD_SPAN, "early", first, second, GPROF_FLAG_CUT);
    assert_once_from(all, GPROF_RECORD_RANGE, "outer", first, second, GPROF_FLAG_CUT);
    assert_once_from(all, GPROF_RECORD_RANGE, "ends in the hole", first, second, GPROF_FLAG_CUT);
    assert_once_from(all, GPROF_RECORD_RANGE, "begins in the hole", third, fourth, GPROF_FLAG_CUT);
    cr_assert(find_record(all, GPROF_RECORD_RANGE, "outer", 0)->end_ns > fourth);
    cr_assert(find_record(all, GPROF_RECORD_RANGE, "ends in the hole", 0)->end_ns < third);
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 2);
    assert_count(cJSON_GetArraySize(json_at(report(), "spans")), 2);
}

static void fly_with_a_hole_and_die(void)
{
    start_with(WORK_SWITCHES, SMALL_RINGS);
    const npu on = make_npu(0);
    const gprof_range range = gprof_range_begin("ends in the hole");
    run_kernel(on, "first", MS);
    write_window("one");
    gprof_range_end(range);
    overflow_rings();
    run_kernel(on, "second", MS);
    gprof_range_begin("open");
    raise(SIGKILL);
}

Test(windows, after_a_kill_the_time_before_the_rings_is_a_hole)
{
    assert_count(run_forked(fly_with_a_hole_and_die), 128 + SIGKILL);
    const cJSON *document = report();
    assert_count(number_at(document, "totals.launches"), 2);
    assert_count(number_at(document, "idle.idle_ns"), 0);
    assert_count(cJSON_GetArraySize(json_at(document, "open")), 1);
    cr_assert_str_eq(json_at(document, "open.0.name")->valuestring, "open");
}

Test(windows, the_report_compares_a_trigger_with_its_own_kind)
{
    start_with(WORK_SWITCHES, "{\"flight\": {\"keep_ms\": 600000, \"step_factor\": 0}}");
    const npu on = make_npu(0);
    for (uint64_t step = 0; step < 30; step++) {
        run_step(step, on, "decode", 0);
    }
    run_step(30, on, "prefill", 900 * MS);
    gprof_step_begin(31);
    run_kernel(on, "decode", 0);
    {
        GPROF_SCOPE("compute");
        GPROF_SCOPE("swap");
        usleep(300000);
        gprof_trigger("look");
    }
    gprof_step_end();
    assert_ok(gprof_flush());
    gprof_trigger("again");
    finish();

    const cJSON *document = report();
    assert_count(number_at(document, "trigger_count"), 2);
    cr_assert_str_eq(json_at(document, "triggers.0.reason")->valuestring, "look");
    assert_count(number_at(document, "triggers.0.step"), 31);
    cr_assert_lt(number_at(document, "triggers.0.usual_ns"), 29 * MS);
    assert_contains(json_at(document, "triggers.0.why")->valuestring, "in op swap");
    cr_assert(cJSON_IsNull(json_at(document, "triggers.1.why")));
    assert_contains(run(GPROF_BUILD_DIR "/bin/gprofctl report " TRACE).out, "look. Step 31: +");
}
