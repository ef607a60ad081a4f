/* Suspending a coroutine's ranges and step, and resuming them. */
#include "core/base/text.h"
#include "subscribers/annotations/ranges.h"
#include "subscribers/meters/steps.h"
#include "switch/switch.h"

/* What a gprof_suspension holds. The host's type is copied to and from, never cast. */
typedef struct saved_step {
    uint64_t step; /* plus one; 0 if none was open */
    uint64_t id;   /* 0 if it was not recorded */
    uint64_t ticks;
    uint64_t switches;
    gprof_entry kind;
    bool is_watched;
    gprof_step_traits traits;
} saved_step;

_Static_assert(sizeof(saved_step) <= sizeof(gprof_suspension), "a step fits");
_Static_assert(sizeof(gprof_saved_frame) <= sizeof((gprof_suspension){0}.state), "a frame fits");

static uint64_t new_id(void)
{
    static _Atomic uint64_t count;
    return ++count;
}

void gprof_range_suspend(gprof_range range, gprof_suspension *suspension)
{
    if (!suspension) {
        return;
    }
    gprof_saved_frame saved = {0};
    gprof_thread *thread = gprof_ranges_cut_inside(range);
    if (thread) {
        if (thread->op >= GPROF_LOCAL_NAME) {
            gprof_text_copy(suspension->name, sizeof suspension->name,
                            gprof_thread_op_name(thread));
        }
        saved = gprof_ranges_take_off(thread, new_id());
    }
    memcpy(suspension->state, &saved, sizeof saved);
}

gprof_range gprof_range_resume(const gprof_suspension *suspension)
{
    gprof_saved_frame saved = {0};
    if (suspension) {
        memcpy(&saved, suspension->state, sizeof saved);
    }
    return saved.id != 0 ? gprof_ranges_put_back(&saved, suspension->name) : 0;
}

void gprof_step_suspend(gprof_suspension *suspension)
{
    if (!suspension) {
        return;
    }
    saved_step saved = {0};
    gprof_thread *thread = gprof_thread_self();
    if (thread && GPROF_LOAD(thread->own_step) != GPROF_NO_STEP) {
        saved = (saved_step){
            .step = GPROF_LOAD(thread->own_step) + 1,
            .id = thread->step_recorded ? new_id() : 0,
            .ticks = thread->step_ticks,
            .switches = thread->step_switches,
            .kind = thread->step_kind,
            .is_watched = thread->is_watched,
            .traits = thread->step_traits,
        };
        if (thread->step_recorded) {
            GPROF_WRITE(thread, step_end, gprof_ticks_in_order(), .step = saved.step,
                        .kind = saved.kind, .suspends = saved.id);
        }
        thread->is_watched = false;
        gprof_thread_set_step(thread, GPROF_NO_STEP);
        gprof_ranges_resume_step(thread);
    }
    memcpy(suspension, &saved, sizeof saved);
}

void gprof_step_resume(const gprof_suspension *suspension)
{
    saved_step saved = {0};
    if (suspension) {
        memcpy(&saved, suspension, sizeof saved);
    }
    gprof_thread *thread = saved.step != 0 ? gprof_thread_self() : NULL;
    if (!thread) {
        return;
    }
    gprof_step_end();
    gprof_thread_set_step(thread, saved.step - 1);
    if (!gprof_metered_step_find(thread, saved.step - 1)) {
        gprof_meter_step_begins(thread, saved.step - 1);
    }
    thread->step_ticks = saved.ticks;
    thread->step_switches = saved.switches;
    thread->step_kind = saved.kind;
    thread->is_watched = saved.is_watched;
    thread->step_traits = saved.traits;
    thread->step_recorded =
        saved.id != 0 && GPROF_WRITE(thread, step_begin, gprof_ticks_in_order(), .step = saved.step,
                                     .kind = saved.kind, .resumes = saved.id);
}
