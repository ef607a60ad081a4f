#include "analysis/parts/idle/booking.h"

#define STEPS_OF_A_GAP 64

static const gprof_blame own_cost = {GPROF_IDLE_PROFILING, GPROF_NO_HABIT, NULL};

/* A gap may begin in steps before that of the command which ends it. What lies before the first is
 * no step's. Of the time from `from_ns` to `to_ns`, only `ns` is to be charged. */
static void charge_steps(const gprof_gap *self, const gprof_blame *why, uint64_t from_ns,
                         uint64_t to_ns, uint64_t ns)
{
    uint64_t serial = self->outline->serial;
    for (int reach = STEPS_OF_A_GAP; ns > 0; reach--) {
        const uint64_t period_ns = gprof_period_start_ns(&self->gaps->outlines, serial);
        const uint64_t begin_ns = GPROF_MIN(GPROF_MAX(period_ns, from_ns), to_ns);
        const uint64_t part = reach && begin_ns > from_ns ? GPROF_MIN(to_ns - begin_ns, ns) : ns;
        gprof_step_charge(gprof_step_with_serial(self->gaps->steps, serial), why, part);
        ns -= part;
        to_ns = begin_ns;
        serial -= serial > 0;
    }
}

void gprof_gap_blame_own(gprof_gap *self, uint64_t from_ns, uint64_t to_ns, uint64_t ns)
{
    if (GPROF_LIKELY(from_ns >= self->plain_from_ns)) {
        gprof_gap_add_own(self, self->standing, ns);
        self->step->sums.idle_ns += ns;
        return;
    }
    const bool is_early = to_ns <= self->gaps->steps->steady_from_ns;
    gprof_gap_add_own(self, is_early ? (gprof_standing){0} : self->standing, ns);
    charge_steps(self, &own_cost, from_ns, to_ns, ns);
}

uint64_t gprof_gap_book_in_parts(gprof_gap *self, const gprof_blame *why, uint64_t from_ns,
                                 uint64_t to_ns, bool is_new)
{
    uint64_t ns = to_ns - from_ns;
    if (self->own_ns) {
        const uint64_t own_ns = gprof_gap_own_share_ns(self, from_ns, to_ns);
        gprof_gap_blame_own(self, from_ns, to_ns, own_ns);
        ns -= own_ns;
    }
    charge_steps(self, why, from_ns, to_ns, ns);
    const uint64_t early_ns = GPROF_MIN(gprof_gap_early_ns(self, from_ns, to_ns), ns);
    if (early_ns) {
        gprof_gap_add_to_place(self, why, (gprof_standing){0}, early_ns, is_new && early_ns == ns);
    }
    if (ns > early_ns) {
        gprof_gap_add_to_place(self, why, self->standing, ns - early_ns, is_new);
    }
    return ns - early_ns;
}
