#include "subscribers/annotations/training_trace.h"

#include "core/record/beginning.h"
#include "subscribers/annotations/ranges.h"
#include "subscribers/meters/steps.h"
#include "subscribers/triggers.h"
#include "switch/first_use.h"
#include "switch/switch.h"
#include "switch/window.h"

#include <gprof/annotate.h>

static _Atomic uint64_t steps_ended;

uint64_t gprof_steps_ended(void)
{
    return GPROF_LOAD(steps_ended);
}

static void end_step(gprof_thread *thread)
{
    const uint64_t step = GPROF_LOAD(thread->own_step);
    if (step == GPROF_NO_STEP) {
        return;
    }
    const uint64_t now = gprof_ticks();
    const uint64_t ticks = now - thread->step_ticks;
    const uint64_t switches = GPROF_LOAD(gprof_switch_state);
    if (thread->step_recorded) {
        GPROF_WRITE(thread, step_end, now, .step = step + 1, .ticks = ticks,
                    .flags = switches != thread->step_switches ? GPROF_FLAG_CUT : 0,
                    .kind = thread->step_kind);
    } else if (switches & ~thread->step_switches & GPROF_PROFILING_TRAINING_TRACE) {
        GPROF_WRITE(thread, step_late, now, .step = step + 1, .ticks = ticks,
                    .kind = thread->step_kind);
    }
    atomic_fetch_add_explicit(&steps_ended, 1, memory_order_relaxed);
    gprof_meter_step_ended(thread, now);
    gprof_triggers_step_ended(thread, step, now);
    gprof_thread_set_step(thread, GPROF_NO_STEP);
    gprof_ranges_resume_step(thread);
    gprof_window_step_ended(step);
}

void gprof_step_begin_kind(uint64_t step, const char *kind)
{
    gprof_start_if_awaited();
    gprof_thread *thread = gprof_thread_self();
    if (!thread) {
        return;
    }
    end_step(thread);
    if (step == GPROF_NO_STEP) {
        return;
    }
    thread->step_kind = kind && *kind ? gprof_intern_dynamic(kind) : 0;
    gprof_window_step_begins(step);
    gprof_triggers_step_begins(thread);
    gprof_meter_step_begins(thread, step);
    gprof_thread_set_step(thread, step);
    thread->step_switches = GPROF_LOAD(gprof_switch_state);
    thread->step_recorded =
        (thread->step_switches & GPROF_PROFILING_TRAINING_TRACE) &&
        GPROF_WRITE_BEGINNING(thread, step_begin, thread->step_ticks = gprof_ticks(), NULL, 0,
                              .step = step + 1, .kind = thread->step_kind);
    if (!thread->step_recorded) {
        thread->step_ticks = gprof_ticks();
    }
}

void gprof_step_begin(uint64_t step)
{
    gprof_step_begin_kind(step, NULL);
}

void gprof_step_end(void)
{
    gprof_thread *thread = gprof_thread_self();
    if (thread) {
        end_step(thread);
    }
}
