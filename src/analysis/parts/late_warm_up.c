#include "analysis/parts/late_warm_up.h"

void gprof_opening_add(gprof_kind_opening *self, const gprof_step *step)
{
    const uint64_t before_ns = gprof_step_compile_before_ns(step);
    const uint64_t compile_ns = gprof_step_compile_ns(step) + before_ns;
    const uint64_t ns = step->sums.period_ns - step->rest_ns + before_ns;
    self->began_in_start_up |= step->is_warm_up;
    self->compile_ns += compile_ns;
    self->total_ns += ns;
    if (self->count < GPROF_LEADING_STEPS) {
        self->leading[self->count] =
            (gprof_late_step){step->number, step->start_ns - step->sums.gap_ns, step->end_ns};
        /* As for any warm-up, the step must take a third longer than it otherwise would. */
        if (4 * compile_ns > ns) {
            self->cold_count = self->count + 1;
            self->cold_ns = self->compile_ns;
        }
    }
    self->count++;
}

void gprof_opening_judge(const gprof_kind_opening *self, gprof_late_steps *found)
{
    /* A kind that goes on compiling has a fault, which must stay in the steady figures. */
    const bool has_stopped = self->count >= 2 * self->cold_count &&
                             10 * (self->compile_ns - self->cold_ns) < self->cold_ns;
    const bool is_worth_a_reading = self->cold_ns >= self->total_ns / 100;
    if (self->began_in_start_up || !has_stopped || !is_worth_a_reading) {
        return;
    }
    for (size_t i = 0; i < self->cold_count; i++) {
        gprof_late_steps_add(found, self->leading[i]);
    }
}
