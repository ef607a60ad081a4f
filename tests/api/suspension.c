/* Suspending the ranges and the step of a coroutine, and resuming them. */
#include "core/core.h"

CORE_SUITE(suspension);

#define ANNOTATIONS (GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE)

typedef struct coroutine {
    gprof_suspension step;
    gprof_suspension adoption;
    gprof_suspension outer;
    gprof_suspension inner;
} coroutine;

static void *go_on(void *state)
{
    coroutine *waiting = state;
    GPROF_SCOPE("scheduler");
    const gprof_adoption adoption = gprof_range_resume(&waiting->adoption);
    gprof_step_resume(&waiting->step);
    const gprof_range outer = gprof_range_resume(&waiting->outer);
    const gprof_range inner = gprof_range_resume(&waiting->inner);
    gprof_mark("resumed", NULL);
    gprof_range_end(inner);
    gprof_range_end(outer);
    gprof_step_end();
    gprof_context_restore(adoption);
    return NULL;
}

Test(suspension, a_coroutine_that_goes_on_in_another_thread_has_whole_records)
{
    start_with(ANNOTATIONS, NULL);
    gprof_context context = GPROF_CONTEXT_INIT;
    const gprof_range maker = gprof_range_begin("maker");
    gprof_context_capture(&context);
    gprof_range_end(maker);

    coroutine waiting;
    const gprof_adoption adoption = gprof_context_adopt(&context);
    gprof_step_begin_kind(3, "decode");
    const gprof_range outer = gprof_phase_begin(GPROF_PHASE_FORWARD);
    const gprof_range_attributes cost = {.size = sizeof cost, .detail = "2x8", .flops = 9};
    const gprof_range inner = gprof_range_begin_with("inner", &cost);
    gprof_range_suspend(inner, &waiting.inner);
    gprof_range_suspend(outer, &waiting.outer);
    gprof_step_suspend(&waiting.step);
    gprof_range_suspend(adoption, &waiting.adoption);
    gprof_mark("between", NULL);
    in_threads(1, go_on, &waiting);

    const records *all = finish();
    const gprof_record *between = find_record(all, GPROF_RECORD_MARK, "between", 0);
    cr_assert(!between->op && between->step == GPROF_NO_STEP);
    const gprof_record *resumed = find_record(all, GPROF_RECORD_MARK, "resumed", 0);
    cr_assert_str_eq(resumed->op, "inner");
    assert_count(resumed->step, 3);

    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 4);
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 1);
    const gprof_record *whole[] = {find_record(all, GPROF_RECORD_RANGE, "inner", 0),
                                   find_record(all, GPROF_RECORD_RANGE, "forward", 0),
                                   find_record(all, GPROF_RECORD_STEP, NULL, 0)};
    for (size_t i = 0; i < 3; i++) {
        cr_assert(!(whole[i]->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED)));
        cr_assert(whole[i]->start_ns <= between->start_ns && resumed->end_ns <= whole[i]->end_ns);
        cr_assert(whole[i]->range.suspended_ns > 0);
    }
    cr_assert_str_eq(whole[0]->detail, "2x8");
    assert_count(whole[0]->range.flops, 9);
    assert_count(whole[0]->phase, GPROF_PHASE_FORWARD);
    assert_count(whole[0]->range.parent, whole[1]->range.id);
    assert_count(whole[1]->range.origin,
                 find_record(all, GPROF_RECORD_RANGE, "maker", 0)->range.id);
    cr_assert_str_eq(whole[2]->detail, "decode");
}

Test(suspension, what_is_never_resumed_is_unfinished_and_a_flip_cuts)
{
    start_with(ANNOTATIONS, NULL);
    coroutine waiting;
    const gprof_range_attributes described = {.size = sizeof described, .detail = "kept"};
    gprof_step_begin(1);
    gprof_range_suspend(gprof_range_begin_with("abandoned", &described), &waiting.outer);
    gprof_step_suspend(&waiting.step);
    gprof_range_suspend(gprof_range_begin("flipped"), &waiting.inner);
    gprof_pause();
    gprof_range_end(gprof_range_resume(&waiting.inner));

    gprof_range_suspend(0, &waiting.adoption);
    assert_count(gprof_range_resume(&waiting.adoption), 0);
    gprof_range_suspend(0, NULL);
    gprof_step_suspend(NULL);
    gprof_step_resume(NULL);
    assert_count(gprof_range_resume(NULL), 0);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 2);
    const gprof_record *abandoned = find_record(all, GPROF_RECORD_RANGE, "abandoned", 0);
    assert_count(abandoned->flags, GPROF_FLAG_UNFINISHED);
    cr_assert_str_eq(abandoned->detail, "kept");
    assert_count(find_record(all, GPROF_RECORD_STEP, NULL, 0)->flags, GPROF_FLAG_UNFINISHED);
    assert_count(find_record(all, GPROF_RECORD_RANGE, "flipped", 0)->flags, GPROF_FLAG_CUT);
}
