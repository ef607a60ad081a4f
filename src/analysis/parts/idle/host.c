#include "analysis/parts/idle/host.h"

/* A shorter stretch is booked to the range of the command that follows it. */
#define NOTABLE_HOST_NS 20000

/* The range that a long stretch was spent in at this time, and how long that stays so. Short ranges
 * are not kept, and none are recorded without the `host` switch. */
static const gprof_interval *range_at(const gprof_gap *self, uint64_t ns, uint64_t *until_ns,
                                      gprof_blame *why)
{
    gprof_interval_ring *ranges = &self->next->thread->ranges;
    if (!ranges->count || ns < ranges->forgotten_ns) {
        return NULL;
    }
    uint64_t end_ns = 0;
    const gprof_interval *range = gprof_interval_innermost(ranges, ns, &end_ns);
    *until_ns = GPROF_MIN(*until_ns, end_ns);
    why->path = range ? range->path : NULL;
    return range;
}

/* Whether a long pause in this range, or in none, may be a wait for requests. A range that only
 * holds the loop says nothing of that, but one that began after the last step is work. */
static bool may_be_waiting(const gprof_gap *self, const gprof_interval *range)
{
    const gprof_outline *last = gprof_outline_of(&self->gaps->outlines, self->device->last_step);
    const uint64_t since_ns =
        self->gaps->steps->are_inferred ? self->device->last_enqueue_ns : last->end_ns;
    return !self->gaps->trains && !(range && range->start_ns >= since_ns);
}

/* Blames a stall for work that followed it. If the stall is no fault, the time is still the cost of
 * the work that filled it. */
GPROF_INLINE gprof_blame use_credit(gprof_gap *self, gprof_blame work, uint64_t ns,
                                    bool is_doubtful)
{
    self->credit_ns -= ns;
    work.cause = self->credit.cause;
    return self->credit.habit != GPROF_NO_HABIT && !is_doubtful ? self->credit : work;
}

/* Books a stretch piece by piece: as far as a stall's credit reaches, and range by range. */
static void blame_work(gprof_gap *self, uint64_t from_ns, uint64_t to_ns, bool is_between)
{
    const bool is_long = to_ns - from_ns >= GPROF_LONG_PAUSE_NS;
    const bool are_inferred = self->gaps->steps->are_inferred;
    const gprof_habit_kind habit = is_long ? gprof_habit_late_host : self->blamed;
    const uint32_t removers = is_long ? GPROF_HABIT_BIT(habit) : GPROF_HABIT_BIT(self->habit);
    const uint64_t idle_from_ns = GPROF_MIN(GPROF_MAX(from_ns, self->from_ns), to_ns);
    gprof_gap_spend(self, removers, from_ns, idle_from_ns);

    const bool by_ranges = to_ns - idle_from_ns >= NOTABLE_HOST_NS;
    uint32_t counted = 0;
    for (uint64_t at_ns = idle_from_ns, until_ns = 0; at_ns < to_ns; at_ns = until_ns) {
        const bool is_credited = self->credit_ns != 0;
        until_ns = is_credited ? GPROF_MIN(to_ns, at_ns + self->credit_ns) : to_ns;
        gprof_blame why = {GPROF_IDLE_LATE_HOST, habit, is_between ? NULL : self->next->path};
        const gprof_interval *range = by_ranges ? range_at(self, at_ns, &until_ns, &why) : NULL;
        const bool is_doubtful = is_long && is_between && may_be_waiting(self, range);
        why.habit = is_doubtful && !are_inferred ? gprof_habit_between_steps : why.habit;
        why = is_credited ? use_credit(self, why, until_ns - at_ns, is_doubtful) : why;
        gprof_gap_spend(self, why.habit == gprof_habit_between_steps ? 0 : removers, at_ns,
                        until_ns);
        const uint64_t ns = gprof_gap_blame(self, &why, at_ns, until_ns,
                                            !is_credited || why.path != self->credit.path);
        gprof_leads_hide(&self->device->leads, ns);
        if (is_doubtful && are_inferred) {
            self->step->sums.habits[gprof_habit_between_steps].ns += ns;
        }
        if (ns && (why.habit == gprof_habit_late_host || why.habit == gprof_habit_between_steps) &&
            !(counted & GPROF_HABIT_BIT(why.habit))) {
            counted |= GPROF_HABIT_BIT(why.habit);
            gprof_gap_count_habit(self, why.habit, why.path);
        }
    }
}

/* When the request arrived that ended a time with no span open, or 0 if none did. Inside a step
 * that the host marked, it is at work whatever its spans say. */
static uint64_t arrival_within(const gprof_gap *self, uint64_t from_ns, uint64_t to_ns,
                               uint64_t *since_ns)
{
    gprof_interval_ring *requests = &self->gaps->requests;
    const uint64_t number = gprof_interval_after(requests, to_ns);
    const gprof_interval *request = gprof_interval_at(requests, number);
    const gprof_interval *before = gprof_interval_at(requests, number - 1);
    *since_ns = GPROF_MAX(from_ns, before ? before->end_ns : requests->forgotten_ns);
    const bool is_in_step = request && !self->gaps->steps->are_inferred && self->outline->ended &&
                            self->outline->start_ns + GPROF_LONG_PAUSE_NS <= request->start_ns;
    return request && request->start_ns > *since_ns && request->start_ns <= to_ns && !is_in_step &&
                   !self->gaps->trains
               ? request->start_ns
               : 0;
}

/* Splits a long stretch where the host's marked steps end and begin. */
static void blame_around_steps(gprof_gap *self, uint64_t from_ns, uint64_t to_ns)
{
    const gprof_step_window *window = self->gaps->steps;
    const gprof_outline *last = gprof_outline_of(&self->gaps->outlines, self->device->last_step);
    if (window->are_inferred || !last->ended || last == self->outline) {
        blame_work(self, from_ns, to_ns, window->are_inferred && self->is_boundary);
        return;
    }
    const uint64_t begin_ns = GPROF_MAX(from_ns, last->end_ns);
    const uint64_t end_ns =
        self->outline->serial ? GPROF_MIN(self->outline->start_ns, to_ns) : to_ns;
    if (end_ns < begin_ns + GPROF_LONG_PAUSE_NS) {
        blame_work(self, from_ns, to_ns, false);
        return;
    }
    blame_work(self, from_ns, begin_ns, false);
    blame_work(self, begin_ns, end_ns, true);
    blame_work(self, end_ns, to_ns, false);
}

static __attribute__((noinline)) void blame_stretch(gprof_gap *self, uint64_t from_ns,
                                                    uint64_t to_ns)
{
    /* While the thread fed other devices it was not late, whatever this one had to do. */
    const uint64_t fed_ns = self->next->thread->last_enqueue_ns;
    if (fed_ns > from_ns && fed_ns <= self->next->enqueue_ns) {
        const gprof_blame why = {GPROF_IDLE_LATE_HOST, GPROF_NO_HABIT, self->next->path};
        const uint64_t until_ns = GPROF_MIN(fed_ns, to_ns);
        gprof_leads_hide(&self->device->leads,
                         gprof_gap_blame(self, &why, from_ns, until_ns, false));
        from_ns = until_ns;
    }
    if (to_ns <= from_ns) {
        return;
    }
    if (GPROF_LIKELY(to_ns - from_ns < GPROF_LONG_PAUSE_NS)) {
        blame_work(self, from_ns, to_ns, false);
        return;
    }
    uint64_t since_ns = 0;
    const uint64_t arrival_ns = arrival_within(self, from_ns, to_ns, &since_ns);
    if (arrival_ns) {
        blame_around_steps(self, from_ns, since_ns);
        gprof_gap_blame(self, &(gprof_blame){GPROF_IDLE_NO_REQUEST, gprof_habit_no_request, NULL},
                        since_ns, arrival_ns, true);
        gprof_leads_lose(&self->device->leads, 0);
        self->credit_ns = 0;
        self->has_synced = true;
        self->blamed = GPROF_NO_HABIT;
        from_ns = arrival_ns;
    }
    blame_around_steps(self, from_ns, to_ns);
}

/* Nearly every stretch is a brief one, in which the thread only prepared the next command. It is
 * one piece, or two if a stall's credit ends within it. */
void gprof_gap_blame_host(gprof_gap *self, uint64_t from_ns, uint64_t to_ns)
{
    const gprof_host_thread *thread = self->next->thread;
    const uint64_t idle_from_ns = GPROF_MAX(from_ns, self->from_ns);
    const bool is_notable = to_ns >= idle_from_ns + NOTABLE_HOST_NS && thread->ranges.count;
    if (GPROF_UNLIKELY(thread->last_enqueue_ns > from_ns || is_notable ||
                       to_ns >= from_ns + GPROF_LONG_PAUSE_NS)) {
        blame_stretch(self, from_ns, to_ns);
        return;
    }
    gprof_gap_spend(self, GPROF_HABIT_BIT(self->habit), from_ns, to_ns);
    if (to_ns <= idle_from_ns) {
        return;
    }
    const gprof_blame why = {GPROF_IDLE_LATE_HOST, self->blamed, self->next->path};
    uint64_t at_ns = idle_from_ns;
    if (self->credit_ns) {
        at_ns += GPROF_MIN(to_ns - at_ns, self->credit_ns);
        const gprof_blame credited = use_credit(self, why, at_ns - idle_from_ns, false);
        const bool is_new = credited.path != self->credit.path;
        gprof_leads_hide(&self->device->leads,
                         gprof_gap_book(self, &credited, idle_from_ns, at_ns, is_new));
    }
    if (at_ns < to_ns) {
        gprof_leads_hide(&self->device->leads, gprof_gap_book(self, &why, at_ns, to_ns, true));
    }
}
