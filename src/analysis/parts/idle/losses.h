/* The document's `losses`: what each habit cost a trace in the steady state, and the most that
 * giving it up could save. The rules of advice read them. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_LOSSES_H
#define GPROF_ANALYSIS_PARTS_IDLE_LOSSES_H

#include "analysis/parts/idle/account.h"

/* The habits' costs in one kind of step, over all traces. */
typedef struct gprof_kind_costs {
    const gprof_step_kind *kind;
    double time_ns;
    double whole_ns; /* in the steps that were timed whole */
    double habits_ns[GPROF_HABIT_COUNT];
    /* Where steps are inferred: the late host work before them, and the part of that which came
     * after a step of another kind. */
    double pauses_ns;
    double turning_ns;
} gprof_kind_costs;

/* Zero it to begin. */
typedef struct gprof_losses {
    gprof_kind_costs kinds[GPROF_STEP_KIND_LIMIT];
    const gprof_step_kind *last_kind;
    double late_ns; /* where steps are inferred: all late host work */
} gprof_losses;

/* Adds the trace's rows to the account's `losses`. `steady_ns` is the host's time, for a trace in
 * which no device was timed. */
void gprof_losses_end_trace(gprof_idle_account *account, const gprof_analysis *analysis,
                            bool knows_idle, uint64_t steady_ns);

void gprof_losses_take_step(gprof_losses *losses, const gprof_analysis *analysis,
                            const gprof_step *step);

void gprof_losses_merge(gprof_losses *losses, const gprof_losses *later);

/* Adds the kinds of step to each row. */
void gprof_losses_finish(const gprof_losses *losses, cJSON *rows);

#endif
