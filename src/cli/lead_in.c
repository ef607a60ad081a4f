#include "cli/lead_in.h"

#include "analysis/steps/beat.h"

void gprof_lead_ins_take(gprof_lead_ins *self, const gprof_step_set *chosen,
                         const gprof_record *step)
{
    const bool goes_on = gprof_step_set_has(chosen, step->step + 1);
    if (goes_on && !self->is_open) {
        const size_t at = self->count++ % GPROF_COUNT(self->stretches);
        self->stretches[at].from_ns = step->end_ns;
        self->stretches[at].to_ns = UINT64_MAX;
    } else if (!goes_on && self->is_open) {
        self->stretches[(self->count - 1) % GPROF_COUNT(self->stretches)].to_ns = step->start_ns;
    }
    self->is_open = goes_on;
}

bool gprof_lead_ins_have(const gprof_lead_ins *self, const gprof_record *record)
{
    const uint64_t ns = gprof_host_ns(record);
    const size_t count = GPROF_MIN(self->count, GPROF_COUNT(self->stretches));
    for (size_t i = 0; record->step == GPROF_NO_STEP && i < count; i++) {
        if (ns >= self->stretches[i].from_ns && ns < self->stretches[i].to_ns) {
            return true;
        }
    }
    return false;
}
