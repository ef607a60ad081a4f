/* The steps whose records may still come. A step's work is known only some time after its end. */
#ifndef GPROF_ANALYSIS_STEP_H
#define GPROF_ANALYSIS_STEP_H

#include "analysis/habits.h"
#include "analysis/stats.h"
#include "core/base/name_set.h"

#include <gprof/annotate.h>

#define GPROF_PHASE_COUNT (GPROF_PHASE_UPDATE + 1)
#define GPROF_STALL_COUNT (GPROF_STALL_ALLOCATION + 1)

/* Every member must be a count, because steps are summed word by word. */
typedef struct gprof_step_sums {
    uint64_t steps;
    uint64_t duration_ns;
    uint64_t gap_ns;
    uint64_t period_ns; /* since its thread's last step was done, on the host and on the device */
    uint64_t own_ns;    /* of that, what gprof itself cost */
    uint64_t launches;
    uint64_t kernel_ns;
    uint64_t copies;
    uint64_t sampled_out; /* commands that the overhead budget left untimed */
    uint64_t copy_ns;
    uint64_t copied_bytes;
    uint64_t idle_ns;
    uint64_t first_launch_ns; /* of that, while the device had a kernel's first launch */
    uint64_t build_idle_ns;   /* and while the host built, in the step or in the gap before it */
    uint64_t allocations;     /* from a driver */
    uint64_t allocated_bytes;
    uint64_t host_ns[GPROF_PHASE_COUNT];
    uint64_t device_ns[GPROF_PHASE_COUNT];
    uint64_t before_ns[GPROF_PHASE_COUNT]; /* of `gap_ns`, what its thread spent in each phase */
    struct {
        uint64_t count;
        uint64_t ns;
    } habits[GPROF_HABIT_COUNT];
} gprof_step_sums;

/* Adds `other` to `sums` so many times, which may be -1. */
void gprof_sums_add(gprof_step_sums *sums, const gprof_step_sums *other, int64_t times);

#define GPROF_STEP_LEADERS 4

/* One of the kernels or ops that took most of a step. */
typedef struct gprof_leader {
    const char *name;
    const gprof_series *series;
    uint64_t ns;
} gprof_leader;

#define GPROF_STEP_KIND_LIMIT 32

/* Steps that do the same work. A later trace's kinds are merged with the earlier ones'. */
typedef struct gprof_step_kind {
    size_t index;     /* below GPROF_STEP_KIND_LIMIT */
    const char *name; /* one that gprof chose is final only once the parts finish */
    bool is_declared;
    bool awaits_requests; /* in the gaps before its steps; known once the parts finish */
    const struct gprof_step_kind *in_total;
} gprof_step_kind;

/* Which of the earlier traces' kinds a later one's is, when it is merged. NULL gives NULL. */
GPROF_INLINE const gprof_step_kind *gprof_kind_in_total(const gprof_step_kind *kind)
{
    return kind ? kind->in_total : NULL;
}

/* A step is the same to every part, whether the host marked it or gprof inferred it. */
typedef struct gprof_step {
    uint64_t serial; /* from 1 in each trace; 0 for what lies outside any step */
    uint64_t number;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t done_ns;       /* when its commands had ended and, once it retires, the host too */
    uint64_t rest_ns;       /* once it retires: the part of its period before it began */
    uint64_t held_until_ns; /* the device was busy with steps that are left out */
    uint64_t older;         /* the serial of the last step in its bucket */
    uint64_t live_bytes;
    uint64_t pool_bytes;
    const gprof_step_kind *kind; /* NULL until it retires, and then if it never ended */
    uint32_t flags;              /* CUT or UNFINISHED, once it has ended */
    bool is_warm_up;             /* it belongs to start-up; known from its first record on */
    bool ended;
    bool has_memory;
    bool has_kernels;
    uint32_t tid;         /* once it has ended */
    const char *declared; /* the kind that the host gave it, or NULL */
    gprof_name_set names; /* of its kernels or, while it has none, of its ranges */
    uint64_t items;       /* its launches' work-items */
    struct {
        uint64_t own_ns[GPROF_PHASE_COUNT];     /* of the step's thread */
        uint64_t lent_ns[GPROF_PHASE_COUNT];    /* of other threads */
        uint64_t waited_ns[GPROF_PHASE_COUNT];  /* in this phase, for another's commands */
        uint64_t awaited_ns[GPROF_PHASE_COUNT]; /* in another, for this one's */
        uint64_t stalled_ns;                    /* in the driver, outside any phase */
    } phases;
    gprof_step_sums sums;
    struct {
        const struct gprof_op *op;
        uint64_t lead_ns;
    } culprits[GPROF_HABIT_COUNT];
    gprof_leader kernels[GPROF_STEP_LEADERS];
    gprof_leader ops[GPROF_STEP_LEADERS];
} gprof_step;

GPROF_INLINE void gprof_step_set_times(gprof_step *step, uint64_t start_ns, uint64_t end_ns,
                                       uint64_t gap_ns)
{
    step->ended = true;
    step->start_ns = start_ns;
    step->end_ns = end_ns;
    step->sums.steps = 1;
    step->sums.duration_ns = end_ns - start_ns;
    step->sums.gap_ns = GPROF_MIN(gap_ns, start_ns);
}

/* Whether a retired step counts in the steady figures. */
GPROF_INLINE bool gprof_step_is_steady(const gprof_step *step)
{
    return step->ended && !step->flags && !step->is_warm_up;
}

/* The part of a retired step in which the driver compiled. A build may lie in a first launch. */
GPROF_INLINE uint64_t gprof_step_compile_ns(const gprof_step *step)
{
    const gprof_step_sums *sums = &step->sums;
    return GPROF_MIN(GPROF_MAX(sums->habits[gprof_habit_builds].ns, sums->first_launch_ns),
                     sums->period_ns - step->rest_ns);
}

/* And the part of the time before it. */
GPROF_INLINE uint64_t gprof_step_compile_before_ns(const gprof_step *step)
{
    const gprof_step_sums *sums = &step->sums;
    const uint64_t inside_ns = GPROF_MIN(sums->habits[gprof_habit_builds].ns, sums->build_idle_ns);
    return GPROF_MIN(sums->build_idle_ns - inside_ns, step->rest_ns);
}

/* One round of a majority vote. If any op has most of the votes, it leads in the end. */
GPROF_INLINE void gprof_vote_for(const struct gprof_op **leader, uint64_t *lead,
                                 const struct gprof_op *op, uint64_t votes)
{
    if (*leader == op) {
        *lead += votes;
    } else if (*lead >= votes && *lead > 0) {
        *lead -= votes;
    } else {
        *leader = op;
        *lead = votes - *lead;
    }
}

/* The op most to blame for a habit is found by such a vote, weighted by time. */
GPROF_INLINE void gprof_step_vote(gprof_step *step, gprof_habit_kind habit,
                                  const struct gprof_op *op, uint64_t ns)
{
    gprof_vote_for(&step->culprits[habit].op, &step->culprits[habit].lead_ns, op, ns);
}

GPROF_INLINE void gprof_step_habit(gprof_step *step, gprof_habit_kind habit,
                                   const struct gprof_op *op, uint64_t count, uint64_t ns)
{
    step->sums.habits[habit].count += count;
    step->sums.habits[habit].ns += ns;
    gprof_step_vote(step, habit, op, ns);
}

/* Says that a kernel or op has taken `ns` of the step so far. */
void gprof_step_promote(gprof_leader leaders[GPROF_STEP_LEADERS], const char *name,
                        const gprof_series *series, uint64_t ns);

GPROF_INLINE void gprof_step_lead(gprof_leader leaders[GPROF_STEP_LEADERS], gprof_leader candidate)
{
    if (candidate.ns > leaders[GPROF_STEP_LEADERS - 1].ns) {
        gprof_step_promote(leaders, candidate.name, candidate.series, candidate.ns);
    }
}

typedef struct gprof_late_step {
    uint64_t number;
    uint64_t start_ns;
    uint64_t end_ns;
} gprof_late_step;

/* Warm-up steps that come after start-up has ended; see parts/late_warm_up.h. Zero it to begin. */
typedef struct gprof_late_steps {
    gprof_late_step steps[1024];
    size_t count;
} gprof_late_steps;

/* Lists the step, unless it is listed already. */
void gprof_late_steps_add(gprof_late_steps *late, gprof_late_step step);

/* Whether the time lies in such a step with this number, or in its gap. GPROF_NO_STEP fits any. */
bool gprof_late_steps_have(const gprof_late_steps *late, uint64_t number, uint64_t ns);

/* As the end of start-up, this says that a trace has steps, and that nothing is to be set apart. */
#define GPROF_ALL_STEADY_NS 1

#define GPROF_STEP_WINDOW 16384

/* Zero it to begin. It holds the steps after `retired`, up to `newest`. */
typedef struct gprof_step_window {
    gprof_step outside;
    gprof_step *steps;
    uint64_t retired;
    uint64_t newest;
    /* When start-up ends in the trace being read, on its own clock. This is known before its first
     * record comes. It is 0 if the trace has no steps, since then nothing can be set apart. */
    uint64_t steady_from_ns;
    bool are_inferred;
    gprof_late_steps late; /* as an earlier reading found them */
    gprof_step *recent;    /* the newest with its number, and not retired; or NULL */
    uint64_t buckets[GPROF_STEP_WINDOW];
} gprof_step_window;

GPROF_INLINE bool gprof_step_is_late_warm_up(const gprof_step_window *window,
                                             const gprof_step *step)
{
    return step->is_warm_up && step->start_ns >= window->steady_from_ns;
}

/* Frees the steps of a window that found its own room for them. */
void gprof_step_window_free(gprof_step_window *window);

gprof_step *gprof_step_search(gprof_step_window *window, uint64_t number, uint64_t ns);

/* The step with this number that was running at this time, since numbers may come again. It makes
 * a new one if need be, for which the window must have room. */
GPROF_INLINE gprof_step *gprof_step_at(gprof_step_window *window, uint64_t number, uint64_t ns)
{
    gprof_step *step = window->recent;
    if (GPROF_LIKELY(step && step->number == number && ns >= step->start_ns &&
                     (!step->ended || ns < step->end_ns))) {
        return step;
    }
    return number == GPROF_NO_STEP ? &window->outside : gprof_step_search(window, number, ns);
}

/* The step with this serial number. If that step has been retired, it returns the entry for work
 * outside any step. */
GPROF_INLINE gprof_step *gprof_step_with_serial(gprof_step_window *window, uint64_t serial)
{
    return serial > window->retired ? &window->steps[serial % GPROF_STEP_WINDOW] : &window->outside;
}

/* Says in words where a step spent the `extra_ns` that it took beyond the usual, which is the sum
 * of other steps. A kernel's or op's usual time is its percentile at `fraction`. The caller frees
 * the text. */
char *gprof_step_explain(const gprof_step *step, const gprof_step_sums *usual, double extra_ns,
                         double fraction);

#endif
