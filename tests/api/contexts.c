/* Carrying an op, a phase and a step to other threads and coroutines. */
#include "core/core.h"

CORE_SUITE(contexts);

#define ANNOTATIONS (GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE)

static void assert_in(const gprof_record *record, const char *op, uint64_t step)
{
    cr_assert_str_eq(record->op ? record->op : "none", op, "%s is in %s", record->name, record->op);
    assert_count(record->step, step);
}

static const gprof_record *mark(const records *all, const char *name)
{
    return find_record(all, GPROF_RECORD_MARK, name, 0);
}

static void *work_in(void *context)
{
    GPROF_SCOPE("worker");
    for (int i = 0; i < 2; i++) {
        GPROF_SCOPE("before");
    }
    const gprof_adoption adoption = gprof_context_adopt(context);
    gprof_mark("inside", NULL);
    for (int i = 0; i < 2; i++) {
        GPROF_SCOPE("tile");
    }
    gprof_context_restore(adoption);
    GPROF_SCOPE("after");
    return NULL;
}

Test(contexts, workers_take_the_op_phase_and_step_after_those_have_ended)
{
    start_with(ANNOTATIONS, NULL);
    gprof_context context = GPROF_CONTEXT_INIT;
    gprof_step_begin(4);
    const gprof_range phase = gprof_phase_begin(GPROF_PHASE_BACKWARD);
    const gprof_range op = gprof_range_begin("matmul");
    gprof_context_capture(&context);
    gprof_range_end(op);
    gprof_range_end(phase);
    gprof_step_begin(5);
    in_threads(3, work_in, &context);
    gprof_step_end();

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "matmul"), 1);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 2 + 3 * 6);
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 2);
    assert_in(mark(all, "inside"), "matmul", 4);
    for (size_t i = 0; i < 6; i++) {
        const gprof_record *tile = find_record(all, GPROF_RECORD_RANGE, "tile", i);
        assert_in(tile, "matmul", 4);
        assert_count(tile->phase, GPROF_PHASE_BACKWARD);
        assert_count(tile->range.origin,
                     find_record(all, GPROF_RECORD_RANGE, "matmul", 0)->range.id);
        cr_assert(tile->range.parent != 0 && tile->range.parent != tile->range.origin);
        const gprof_record *after = find_record(all, GPROF_RECORD_RANGE, "after", i / 2);
        assert_in(after, "worker", 5);
        assert_count(after->phase + after->range.origin, 0);
    }
    cr_assert(end_of(all)->complete);
}

Test(contexts, tasks_that_interleave_on_one_thread_keep_their_own)
{
    start_with(ANNOTATIONS, NULL);
    const char *const ops[] = {"prefill", "decode"};
    gprof_context tasks[2] = {GPROF_CONTEXT_INIT, GPROF_CONTEXT_INIT};
    tasks[0].step = 10;
    tasks[1].step = 20;
    for (size_t slice = 0; slice < 6; slice++) {
        gprof_context *task = &tasks[slice % 2];
        const gprof_adoption adoption = gprof_context_adopt(task);
        if (slice < 2) {
            gprof_range_begin(ops[slice]); /* it is still open when the task is suspended */
        }
        gprof_mark("slice", NULL);
        gprof_context_capture(task);
        gprof_context_restore(adoption);
    }
    gprof_mark("loop", NULL);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 2);
    for (size_t slice = 0; slice < 6; slice++) {
        assert_in(find_record(all, GPROF_RECORD_MARK, "slice", slice), ops[slice % 2],
                  slice % 2 ? 20 : 10);
    }
    assert_in(mark(all, "loop"), "none", GPROF_NO_STEP);
}

static void *mark_elsewhere(void *name)
{
    gprof_mark(name, NULL);
    return NULL;
}

Test(contexts, an_adopted_step_hides_the_open_one_from_this_thread_alone)
{
    start_with(ANNOTATIONS, NULL);
    gprof_context outside = GPROF_CONTEXT_INIT;
    gprof_context_capture(&outside);
    gprof_step_begin(1);
    GPROF_SCOPE("own");
    const gprof_adoption outer = gprof_context_adopt(&outside);
    gprof_mark("in none", NULL);
    outside.step = 9;
    gprof_context_adopt(&outside);
    in_threads(1, mark_elsewhere, "elsewhere");
    gprof_step_end();
    gprof_mark("in nine", NULL);
    gprof_step_begin(2);
    gprof_context_restore(outer);
    gprof_mark("back", NULL);
    gprof_step_end();

    const records *all = finish();
    assert_in(mark(all, "in none"), "none", GPROF_NO_STEP);
    assert_in(mark(all, "elsewhere"), "none", 1);
    assert_in(mark(all, "in nine"), "none", 9);
    assert_in(mark(all, "back"), "own", 2);
    assert_count(find_record(all, GPROF_RECORD_STEP, NULL, 0)->step, 1);
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 2);
}

Test(contexts, one_that_was_adopted_while_off_counts_after_a_flip)
{
    gprof_context context = GPROF_CONTEXT_INIT;
    gprof_step_begin(3);
    gprof_context_capture(&context);
    context.op = gprof_name_register("loader");
    gprof_step_begin(4);
    const gprof_adoption adoption = gprof_context_adopt(&context);
    start_with(ANNOTATIONS, NULL);
    gprof_mark("late", NULL);
    gprof_context_restore(adoption);

    const records *all = finish();
    assert_in(mark(all, "late"), "loader", 3);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 0);
}

Test(contexts, a_changed_op_leaves_the_captured_range)
{
    start_with(ANNOTATIONS, NULL);
    gprof_context context = GPROF_CONTEXT_INIT;
    const gprof_range first = gprof_range_begin("first");
    gprof_context_capture(&context);
    gprof_range_end(first);
    context.op = gprof_name_register("second");
    work_in(&context);
    const gprof_record *tile = find_record(finish(), GPROF_RECORD_RANGE, "tile", 0);
    assert_in(tile, "second", GPROF_NO_STEP);
    assert_count(tile->range.origin, 0);
}

Test(contexts, bad_ones_do_no_harm)
{
    start_with(ANNOTATIONS, NULL);
    gprof_context context = {0};
    gprof_context_capture(NULL);
    gprof_context_capture(&context);
    assert_count(context.step, 0);
    assert_count(gprof_context_adopt(NULL) + gprof_context_adopt(&context), 0);

    memset(&context, 0xfe, sizeof context);
    context.size = sizeof context;
    const gprof_adoption adoption = gprof_context_adopt(&context);
    gprof_range_end(gprof_range_begin("in garbage"));
    for (int i = 0; i < 200; i++) {
        gprof_context_adopt(&context);
    }
    gprof_context_restore(0);
    gprof_context_restore(UINT64_MAX);
    gprof_context_restore(adoption);
    gprof_context_restore(adoption);
    gprof_mark("after", NULL);

    const records *all = finish();
    const gprof_record *range = find_record(all, GPROF_RECORD_RANGE, "in garbage", 0);
    cr_assert(!range->op && range->phase == GPROF_PHASE_NONE);
    assert_in(mark(all, "after"), "none", GPROF_NO_STEP);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "ranges_too_deep"), 1);
}
