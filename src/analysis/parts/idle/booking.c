#include "analysis/parts/idle/booking.h"

#define STEPS_OF_A_GAP 64

static const gprof_blame own_cost = {GPROF_IDLE_PROFILING, GPROF_NO_HABIT, NULL};

GPROF_INLINE void charge(gprof_step *step, const gprof_blame *why, uint64_t ns)
{
    step->sums.idle_ns += ns;
    if (GPROF_UNLIKELY(why->cause == GPROF_IDLE_FIRST_LAUNCH || why->cause == GPROF_IDLE_BUILD)) {
        step->sums.first_launch_ns += why->cause == GPROF_IDLE_FIRST_LAUNCH ? ns : 0;
        step->sums.build_idle_ns += why->cause == GPROF_IDLE_BUILD ? ns : 0;
    }
    if (why->habit >= gprof_habit_blocking_reads && why->habit < GPROF_NO_HABIT) {
        gprof_step_habit(step, why->habit, gprof_op_at(why->path), 0, ns);
    }
}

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
        charge(gprof_step_with_serial(self->gaps->steps, serial), why, part);
        ns -= part;
        to_ns = begin_ns;
        serial -= serial > 0;
    }
}

GPROF_INLINE bool is_special(const gprof_gap *self, const gprof_blame *why)
{
    switch (why->habit) {
    case gprof_habit_blocking_reads:
    case gprof_habit_blocking_writes:
        return self->sync_is_small;
    case gprof_habit_late_host:
        return self->habit == gprof_habit_tiny_kernels && !self->has_synced && !self->is_boundary &&
               why->path == self->next->path;
    case gprof_habit_tiny_kernels:
        return self->next->flags & GPROF_FLAG_REPLAYED;
    default:
        return false;
    }
}

GPROF_INLINE void add_to_place(const gprof_gap *self, const gprof_blame *why,
                               gprof_standing standing, uint64_t ns, bool is_new)
{
    gprof_device_account *account = self->device->account;
    gprof_idle_place *place =
        gprof_idle_place_of(self->gaps->account, account, why->cause, why->habit, why->path);
    gprof_figure_add(&place->count, standing, is_new);
    gprof_figure_add(&place->ns, standing, ns);
    if (is_special(self, why)) {
        gprof_figure_add(&account->habits[why->habit].special_ns, standing, ns);
    }
}

GPROF_INLINE void add_to_own_cost(gprof_gap *self, gprof_standing standing, uint64_t ns)
{
    gprof_device_account *account = self->device->account;
    if (GPROF_UNLIKELY(!account->own_cost)) {
        account->own_cost = gprof_idle_place_of(self->gaps->account, account, own_cost.cause,
                                                own_cost.habit, own_cost.path);
    }
    gprof_figure_add(&account->own_cost->count, standing, !self->has_blamed_gprof);
    gprof_figure_add(&account->own_cost->ns, standing, ns);
    self->own_ns -= ns;
    self->has_blamed_gprof = true;
}

void gprof_gap_blame_own(gprof_gap *self, uint64_t from_ns, uint64_t to_ns, uint64_t ns)
{
    if (GPROF_LIKELY(from_ns >= self->plain_from_ns)) {
        add_to_own_cost(self, self->standing, ns);
        charge(self->step, &own_cost, ns);
        return;
    }
    const bool is_early = to_ns <= self->gaps->steps->steady_from_ns;
    add_to_own_cost(self, is_early ? (gprof_standing){0} : self->standing, ns);
    charge_steps(self, &own_cost, from_ns, to_ns, ns);
}

/* What is left of gprof's cost is spread evenly over the rest of the gap. */
GPROF_INLINE uint64_t own_share_ns(const gprof_gap *self, uint64_t from_ns, uint64_t to_ns)
{
    const uint64_t ns = to_ns - from_ns;
    if (to_ns == self->next->start_ns) {
        return GPROF_MIN(self->own_ns, ns);
    }
    const double share = (double)ns / (double)(self->next->start_ns - from_ns);
    const uint64_t own_ns = (uint64_t)((double)self->own_ns * share);
    return GPROF_MIN(GPROF_MIN(own_ns, ns), self->own_ns);
}

/* A time that reaches back into an earlier step, or into start-up. */
static __attribute__((noinline)) uint64_t book_in_parts(gprof_gap *self, const gprof_blame *why,
                                                        uint64_t from_ns, uint64_t to_ns,
                                                        bool is_new)
{
    uint64_t ns = to_ns - from_ns;
    if (self->own_ns) {
        const uint64_t own_ns = own_share_ns(self, from_ns, to_ns);
        gprof_gap_blame_own(self, from_ns, to_ns, own_ns);
        ns -= own_ns;
    }
    charge_steps(self, why, from_ns, to_ns, ns);
    const uint64_t early_ns = GPROF_MIN(gprof_gap_early_ns(self, from_ns, to_ns), ns);
    if (early_ns) {
        add_to_place(self, why, (gprof_standing){0}, early_ns, is_new && early_ns == ns);
    }
    if (ns > early_ns) {
        add_to_place(self, why, self->standing, ns - early_ns, is_new);
    }
    return ns - early_ns;
}

uint64_t gprof_gap_book(gprof_gap *self, const gprof_blame *why, uint64_t from_ns, uint64_t to_ns,
                        bool is_new)
{
    if (GPROF_UNLIKELY(from_ns < self->plain_from_ns)) {
        return book_in_parts(self, why, from_ns, to_ns, is_new);
    }
    uint64_t ns = to_ns - from_ns;
    if (self->own_ns) {
        const uint64_t own_ns = own_share_ns(self, from_ns, to_ns);
        add_to_own_cost(self, self->standing, own_ns);
        charge(self->step, &own_cost, own_ns);
        ns -= own_ns;
    }
    if (ns) {
        charge(self->step, why, ns);
        add_to_place(self, why, self->standing, ns, is_new);
    }
    return ns;
}
