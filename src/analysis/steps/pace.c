#include "analysis/steps/pace.h"

/* Work that outlasts the next step's, such as a checkpoint's copy on another queue, held up none.
 */
static bool was_overtaken(gprof_step_window *window, const gprof_step *step)
{
    const gprof_step *next =
        step->serial < window->newest ? gprof_step_with_serial(window, step->serial + 1) : NULL;
    return next && next->ended && next->tid == step->tid && next->start_ns >= step->end_ns &&
           next->sums.launches != 0 && next->sums.sampled_out == 0 &&
           next->done_ns > next->start_ns && next->done_ns < step->done_ns;
}

/* The next step that an overhead budget timed whole, or NULL. */
static const gprof_step *next_timed(gprof_pace *pace, gprof_step_window *window,
                                    const gprof_step *step)
{
    for (pace->sought = GPROF_MAX(pace->sought, step->serial + 1); pace->sought <= window->newest;
         pace->sought++) {
        const gprof_step *later = gprof_step_with_serial(window, pace->sought);
        if (later->sums.launches != 0 && later->sums.sampled_out == 0) {
            return later;
        }
    }
    return NULL;
}

/* If the host runs ahead, nothing shows when an untimed step was done, and the next timed one would
 * get the time of them all. So each gets its estimated work, up to an even share of that time. */
static uint64_t estimate_done(gprof_pace *pace, gprof_step_window *window, const gprof_step *step,
                              uint64_t from_ns)
{
    const gprof_step *timed = step->sums.sampled_out ? next_timed(pace, window, step) : NULL;
    if (!timed || timed->tid != step->tid || timed->done_ns <= from_ns) {
        return 0;
    }
    const uint64_t share_ns = (timed->done_ns - from_ns) / (timed->serial - step->serial + 1);
    return from_ns + GPROF_MIN(step->sums.kernel_ns + step->sums.copy_ns, share_ns);
}

void gprof_pace_set(gprof_pace *pace, gprof_step_window *window, gprof_step *step)
{
    const size_t slot = step->tid % GPROF_COUNT(pace->threads);
    /* Steps that overlap on one thread, as coroutines' do, do not follow each other. */
    const bool follows =
        pace->threads[slot].tid == step->tid && pace->threads[slot].end_ns <= step->start_ns;
    uint64_t from_ns = GPROF_MAX(step->start_ns - step->sums.gap_ns, step->held_until_ns);
    from_ns = GPROF_MAX(from_ns, follows ? pace->threads[slot].done_ns : 0);

    const uint64_t seen_ns = was_overtaken(window, step) ? 0 : step->done_ns;
    const uint64_t estimated_ns = estimate_done(pace, window, step, from_ns);
    const uint64_t device_ns = GPROF_MAX(seen_ns, estimated_ns);
    step->done_ns = GPROF_MAX(GPROF_MAX(device_ns, step->end_ns), from_ns);
    step->rest_ns = step->start_ns - GPROF_MIN(from_ns, step->start_ns);
    step->sums.period_ns = step->done_ns - from_ns;
    pace->threads[slot].tid = step->tid;
    pace->threads[slot].end_ns = step->end_ns;
    pace->threads[slot].done_ns = step->done_ns;
}
