#include "core.h"

#include <errno.h>
#include <time.h>

CORE_SUITE(annotations);

#define STEPS_AND_RANGES (GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST)

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

Test(annotations, all_are_harmless_and_give_no_token_while_off)
{
    assert_count(gprof_range_begin("a"), 0);
    assert_count(GPROF_RANGE_BEGIN("a"), 0);
    assert_count(gprof_span_begin("a"), 0);
    gprof_range_end(0);
    gprof_range_end(UINT64_MAX);
    gprof_span_end(12345);
    gprof_mark(NULL, NULL);
    gprof_step_end();
    assert_ok(gprof_flush());
    assert_ok(gprof_shutdown());
    assert_count(count_files("*"), 0);
}

Test(annotations, ranges_nest_and_carry_their_attributes_on_the_monotonic_clock)
{
    start_with(STEPS_AND_RANGES, NULL);
    const gprof_range_attributes attributes = {
        .size = sizeof attributes, .detail = "64x64", .flops = 1000, .bytes = 200};
    char name[] = "matmul";
    gprof_step_begin(7);
    const gprof_range phase = gprof_phase_begin(GPROF_PHASE_FORWARD);
    const uint64_t before = now_ns();
    const gprof_range range = gprof_range_begin_with(name, &attributes);
    name[0] = 'X';
    usleep(20000);
    errno = EDOM;
    gprof_range_end(range);
    cr_assert_eq(errno, EDOM);
    const uint64_t after = now_ns();
    gprof_range_end(phase);
    gprof_step_end();

    const records *all = finish();
    const gprof_record *inner = find_record(all, GPROF_RECORD_RANGE, "matmul", 0);
    const gprof_record *outer = find_record(all, GPROF_RECORD_RANGE, "forward", 0);
    cr_assert_str_eq(inner->detail, "64x64");
    assert_count(inner->range.flops, 1000);
    assert_count(inner->bytes, 200);
    assert_count(inner->step, 7);
    assert_count(inner->phase, GPROF_PHASE_FORWARD);
    assert_count(inner->range.parent, outer->range.id);
    assert_count(inner->tid, gettid());
    assert_count(outer->flags, GPROF_FLAG_SETS_PHASE);
    /* The slack is for the kernel slewing its clock between two anchors. */
    cr_assert_geq(inner->start_ns + 20000, before);
    cr_assert_leq(inner->end_ns, after + 20000);
    cr_assert_geq(inner->end_ns - inner->start_ns, 19900000);
}

Test(annotations, training_trace_alone_records_steps_and_phases)
{
    start_with(GPROF_PROFILING_TRAINING_TRACE, NULL);
    for (uint64_t step = 0; step < 3; step++) {
        gprof_step_begin(step);
        const gprof_range phase = gprof_phase_begin(GPROF_PHASE_UPDATE);
        make_ranges(2);
        gprof_range_end(phase);
    }
    gprof_step_end();
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 3);
    assert_count(count_records(all, GPROF_RECORD_RANGE, "update"), 3);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 3);
    const gprof_record *first = find_record(all, GPROF_RECORD_STEP, NULL, 0);
    const gprof_record *second = find_record(all, GPROF_RECORD_STEP, NULL, 1);
    assert_count(second->range.gap_ns, second->start_ns - first->end_ns);
}

static void *end_foreign_range(void *range)
{
    make_ranges(1);
    gprof_range_end(*(gprof_range *)range);
    return NULL;
}

Test(annotations, ends_that_are_doubled_foreign_or_out_of_order_are_harmless)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    gprof_range outer = gprof_range_begin("outer");
    const gprof_range inner = gprof_range_begin("inner");
    in_threads(1, end_foreign_range, &outer);
    gprof_range_end(outer);
    const gprof_range later = gprof_range_begin(NULL);
    gprof_range_end(inner);
    gprof_range_end(outer);
    gprof_mark("inside", "later");
    gprof_range_end(later);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 4);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "inner", 0)->flags, GPROF_FLAG_CUT);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "outer", 0)->flags, 0);
    cr_assert_str_eq(find_record(all, GPROF_RECORD_MARK, "inside", 0)->op, "(unnamed)");
}

Test(annotations, what_a_flip_cuts_is_marked)
{
    start_with(GPROF_PROFILING_MEMORY, NULL);
    gprof_step_begin(1);
    const gprof_range early = GPROF_RANGE_BEGIN("early");
    assert_ok(gprof_enable_profiling(STEPS_AND_RANGES));
    gprof_range_end(early);
    gprof_step_begin(2);
    make_ranges(1);
    const gprof_range late = GPROF_RANGE_BEGIN("late");
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_ALL));
    gprof_range_end(late);
    gprof_step_end();

    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_RANGE, "early", 0)->flags, GPROF_FLAG_CUT);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "work", 0)->flags, 0);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "late", 0)->flags, GPROF_FLAG_CUT);
    assert_count(find_record(all, GPROF_RECORD_STEP, NULL, 0)->flags, GPROF_FLAG_CUT);
    assert_count(find_record(all, GPROF_RECORD_STEP, NULL, 1)->flags, GPROF_FLAG_CUT);
}

static void *mark_here(void *name)
{
    gprof_mark(name, NULL);
    return NULL;
}

static void *open_second_step(void *unused)
{
    (void)unused;
    gprof_step_begin(9);
    gprof_mark("own", NULL);
    in_threads(1, mark_here, "two open");
    return NULL; /* its step ends with it */
}

Test(annotations, work_takes_its_threads_step_else_the_only_open_one)
{
    gprof_step_begin(4);
    start_with(GPROF_PROFILING_HOST, NULL);
    in_threads(1, mark_here, "one open");
    in_threads(1, open_second_step, NULL);
    in_threads(1, mark_here, "one again");
    gprof_step_end();
    in_threads(1, mark_here, "none open");

    const records *all = finish();
    assert_count(find_record(all, GPROF_RECORD_MARK, "one open", 0)->step, 4);
    assert_count(find_record(all, GPROF_RECORD_MARK, "own", 0)->step, 9);
    assert_count(find_record(all, GPROF_RECORD_MARK, "two open", 0)->step, GPROF_NO_STEP);
    assert_count(find_record(all, GPROF_RECORD_MARK, "one again", 0)->step, 4);
    assert_count(find_record(all, GPROF_RECORD_MARK, "none open", 0)->step, GPROF_NO_STEP);
}

static void *end_span(void *span)
{
    gprof_span_end(*(gprof_span *)span);
    return NULL;
}

Test(annotations, spans_overlap_end_on_any_thread_and_set_no_op)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    gprof_span first = gprof_span_begin("first");
    const gprof_span second = gprof_span_begin("second");
    gprof_span_begin("never ended");
    gprof_mark("inside", NULL);
    in_threads(1, end_span, &first);
    gprof_span_end(second);
    gprof_span_end(second);

    const records *all = finish();
    const gprof_record *one = find_record(all, GPROF_RECORD_SPAN, "first", 0);
    assert_count(count_records(all, GPROF_RECORD_SPAN, NULL), 3);
    cr_assert_neq(one->range.end_tid, one->tid);
    cr_assert_lt(one->end_ns, find_record(all, GPROF_RECORD_SPAN, "second", 0)->end_ns);
    assert_count(find_record(all, GPROF_RECORD_SPAN, "never ended", 0)->flags,
                 GPROF_FLAG_UNFINISHED);
    cr_assert_null(find_record(all, GPROF_RECORD_MARK, "inside", 0)->op);
}

Test(annotations, more_open_spans_than_the_reader_follows_are_cut_with_a_note)
{
    static gprof_span spans[65536 + 100];
    start_with(GPROF_PROFILING_HOST, NULL);
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++) {
        spans[i] = gprof_span_begin("request");
    }
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++) {
        gprof_span_end(spans[i]);
    }

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_SPAN, NULL), 65536 + 100);
    assert_count(find_record(all, GPROF_RECORD_SPAN, NULL, 99)->flags, GPROF_FLAG_CUT);
    assert_count(find_record(all, GPROF_RECORD_SPAN, NULL, 100)->flags, 0);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "too_many_spans"), 1);
    cr_assert_not(end_of(all)->complete);
}

Test(annotations, names_without_end_all_read_back_and_leave_room_for_literals)
{
    enum {
        NAMES = 60000 /* more bytes than the whole table of names */
    };
    start_with(GPROF_PROFILING_HOST, NULL);
    char name[128];
    for (int i = 0; i < NAMES; i++) {
        snprintf(name, sizeof name, "request %080d", i);
        const gprof_range range = gprof_range_begin(name);
        gprof_mark("inside", NULL);
        gprof_range_end(range);
    }
    make_ranges(1);

    const records *all = finish();
    int seen = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].kind == GPROF_RECORD_MARK) {
            snprintf(name, sizeof name, "request %080d", seen++);
            if (strcmp(all->items[i].op, name) != 0 || strcmp(all->items[i + 1].name, name) != 0) {
                cr_assert_fail("%s came back as %s", name, all->items[i + 1].name);
            }
        }
    }
    assert_count(seen, NAMES);
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 1);
    cr_assert(end_of(all)->complete);
}

Test(annotations, a_long_name_is_cut_between_characters)
{
    char name[4001] = "";
    for (size_t i = 0; i < 4000; i += 2) {
        name[i] = '\xc3';
        name[i + 1] = '\xa9';
    }
    start_with(GPROF_PROFILING_HOST, NULL);
    gprof_range_end(gprof_range_begin(name));
    assert_count(strlen(find_record(finish(), GPROF_RECORD_RANGE, NULL, 0)->name), 1022);
}

Test(annotations, ranges_past_the_depth_limit_are_noted)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    const gprof_range outermost = gprof_range_begin("deep");
    for (int depth = 1; depth < 200; depth++) {
        assert_count(GPROF_RANGE_BEGIN("deep") != 0, depth < 128);
    }
    gprof_range_end(outermost);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 128);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "ranges_too_deep"), 1);
}
