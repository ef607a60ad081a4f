/* A gap runs from the end of a device's work to the start of its next command. Until the host
 * submitted that command, the cause is what the submitting thread did; after that, the driver's.
 *
 * A stall that began while the device was still busy kept the host from running ahead by that
 * long. So it also answers for as much of the host's work after it.
 *
 * Each piece of a gap is the cost of one habit at most, so no two findings claim the same time. But
 * giving a habit up saves more than that: the host gets ahead by all the time that it spent on it,
 * and that lead hides later gaps of any cause, until the host next waits for the device to drain.
 * Following each habit's lead gives the most that it could save. */
#include "analysis/parts/gaps.h"

/* A pause of the host or the driver that is shorter than this is part of the cost of a launch. */
#define LONG_NS 200000

/* Much of a kernel that is shorter than this is the cost of starting it, which fusing removes. */
#define TINY_KERNEL_NS 25000

#define NOTABLE_HOST_NS 20000
#define STEPS_OF_A_GAP 64

#define BIT(habit) (UINT32_C(1) << (habit))
#define NO_HABIT GPROF_NO_HABIT

typedef struct verdict {
    gprof_idle_cause cause;
    gprof_habit_kind habit;
    const gprof_path *path;
} verdict;

/* The time from one command's submission to the start of the next. */
typedef struct gap {
    gprof_gaps *gaps;
    gprof_gap_device *device;
    const gprof_gap_command *next;
    gprof_step *step;
    gprof_standing standing;
    uint64_t from_ns; /* the device was idle from here to the next command's start, if at all */
    uint64_t own_ns;  /* of what is left of that, gprof's doing */
    bool is_boundary; /* the next command is the device's first in its step */
    gprof_habit_kind habit; /* that the next command is part of */
    verdict sync;           /* of the last wait for this device */
    bool has_synced;
    bool sync_is_small;
    bool has_blamed_gprof;
    verdict credit;
    uint64_t credit_ns;
} gap;

static uint64_t begin_of(gprof_step_window *window, const gprof_step *step)
{
    const gprof_step *before = gprof_step_with_serial(window, GPROF_MAX(step->serial, 1) - 1);
    const uint64_t after_ns = before->ended ? before->end_ns : step->start_ns - step->sums.gap_ns;
    return step->ended ? GPROF_MIN(after_ns, step->start_ns) : 0;
}

/* A gap may begin in steps before that of the command which ends it. What lies before the first is
 * no step's. Of the time from `from_ns` to `to_ns`, only `ns` is to be charged. */
static void charge(const gap *self, const verdict *why, uint64_t from_ns, uint64_t to_ns,
                   uint64_t ns)
{
    gprof_step_window *window = self->gaps->steps;
    gprof_step *step = self->step;
    for (int reach = STEPS_OF_A_GAP; ns > 0; reach--) {
        const uint64_t begin_ns = GPROF_MIN(GPROF_MAX(begin_of(window, step), from_ns), to_ns);
        const uint64_t part = reach && begin_ns > from_ns ? GPROF_MIN(to_ns - begin_ns, ns) : ns;
        step->sums.idle_ns += part;
        step->sums.first_launch_ns += why->cause == GPROF_IDLE_FIRST_LAUNCH ? part : 0;
        step->sums.build_idle_ns += why->cause == GPROF_IDLE_BUILD ? part : 0;
        if (why->habit >= gprof_habit_blocking_reads && why->habit != NO_HABIT) {
            gprof_step_habit(step, why->habit, gprof_op_at(why->path), 0, part);
        }
        ns -= part;
        to_ns = begin_ns;
        step = gprof_step_with_serial(window, GPROF_MAX(step->serial, 1) - 1);
    }
}

static bool is_special(const gap *self, const verdict *why)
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

static void book(const gap *self, const verdict *why, gprof_standing standing, uint64_t ns,
                 bool is_new)
{
    gprof_device_account *account = self->device->account;
    gprof_idle_place *place =
        gprof_idle_place_of(self->gaps->account, account, why->cause, why->habit, why->path);
    gprof_figure_add(&place->count, standing, is_new);
    gprof_figure_add(&place->ns, standing, ns);
    gprof_figure_add(&account->causes_ns[why->cause], standing, ns);
    if (why->habit != NO_HABIT) {
        gprof_figure_add(&account->habits[why->habit].idle_ns, standing, ns);
    }
    if (is_special(self, why)) {
        gprof_figure_add(&account->habits[why->habit].special_ns, standing, ns);
    }
}

static void count_habit(const gap *self, gprof_habit_kind habit, const gprof_path *path)
{
    gprof_figure_add(&self->device->account->habits[habit].count, self->standing, 1);
    if (habit >= gprof_habit_blocking_reads) {
        gprof_step_habit(self->step, habit, gprof_op_at(path), 1, 0);
    }
}

/* How much of the time between two moments was still start-up. */
static uint64_t early_part(const gap *self, uint64_t from_ns, uint64_t to_ns)
{
    return GPROF_MIN(GPROF_MAX(self->gaps->steps->steady_from_ns, from_ns), to_ns) - from_ns;
}

static void blame_gprof(gap *self, uint64_t from_ns, uint64_t to_ns, uint64_t ns)
{
    const verdict own = {GPROF_IDLE_PROFILING, NO_HABIT, NULL};
    gprof_standing standing = self->standing;
    standing.is_steady &= to_ns > self->gaps->steps->steady_from_ns;
    book(self, &own, standing, ns, !self->has_blamed_gprof);
    self->own_ns -= ns;
    self->has_blamed_gprof = true;
    charge(self, &own, from_ns, to_ns, ns);
}

/* Books the idle part of a time, less its share of gprof's cost. Returns how much is steady. */
static uint64_t blame(gap *self, const verdict *why, uint64_t from_ns, uint64_t to_ns, bool is_new)
{
    from_ns = GPROF_MAX(from_ns, self->from_ns);
    if (to_ns <= from_ns) {
        return 0;
    }
    uint64_t ns = to_ns - from_ns;
    if (self->own_ns) {
        const double share = (double)ns / (double)(self->next->start_ns - from_ns);
        const uint64_t own_ns = GPROF_MIN((uint64_t)((double)self->own_ns * share), ns);
        blame_gprof(self, from_ns, to_ns, GPROF_MIN(own_ns, self->own_ns));
        ns -= own_ns;
    }
    charge(self, why, from_ns, to_ns, ns);
    const uint64_t early_ns = GPROF_MIN(early_part(self, from_ns, to_ns), ns);
    if (GPROF_UNLIKELY(early_ns)) {
        book(self, why, (gprof_standing){0}, early_ns, is_new && early_ns == ns);
    }
    if (ns > early_ns) {
        book(self, why, self->standing, ns - early_ns, is_new);
    }
    return ns - early_ns;
}

/* Without any one of these habits, the host would not have spent this time. */
static void get_ahead(gprof_gap_device *device, uint32_t habits, uint64_t ns)
{
    for (uint32_t left = habits; left; left &= left - 1) {
        device->lead_ns[__builtin_ctz(left)] += ns;
    }
    device->leading |= habits;
}

static void hide(const gap *self, uint64_t idle_ns)
{
    gprof_gap_device *device = self->device;
    for (uint32_t left = idle_ns ? device->leading : 0; left; left &= left - 1) {
        const int habit = __builtin_ctz(left);
        const uint64_t ns = GPROF_MIN(device->lead_ns[habit], idle_ns);
        gprof_figure_add(&device->account->habits[habit].gain_ns, self->standing, ns);
        device->lead_ns[habit] -= ns;
        device->leading &= device->lead_ns[habit] ? UINT32_MAX : ~BIT(habit);
    }
}

static void lose_leads(gprof_gap_device *device, uint32_t kept)
{
    for (uint32_t left = device->leading & ~kept; left; left &= left - 1) {
        device->lead_ns[__builtin_ctz(left)] = 0;
    }
    device->leading &= kept;
}

/* The host's time that giving up a habit would save. Start-up's is not the steady state's. */
static void spend(const gap *self, uint32_t habits, uint64_t from_ns, uint64_t to_ns)
{
    if (habits && self->standing.is_steady) {
        get_ahead(self->device, habits, to_ns - from_ns - early_part(self, from_ns, to_ns));
    }
}

static uint32_t bit_of(gprof_habit_kind habit)
{
    return habit == NO_HABIT ? 0 : BIT(habit);
}

/* The range that a long stretch was spent in at this time, and how long that stays so. Short ranges
 * are not kept, and none are recorded without the `host` switch. */
static const gprof_interval *range_at(const gap *self, uint64_t ns, uint64_t *until_ns,
                                      verdict *why)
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
static bool may_be_waiting(const gap *self, const gprof_interval *range)
{
    const gprof_step *last = gprof_step_with_serial(self->gaps->steps, self->device->last_step);
    const uint64_t since_ns =
        self->gaps->steps->are_inferred ? self->device->last_enqueue_ns : last->end_ns;
    return !self->gaps->trains && !(range && range->start_ns >= since_ns);
}

static void blame_work(gap *self, uint64_t from_ns, uint64_t to_ns, bool is_between)
{
    const bool is_long = to_ns - from_ns >= LONG_NS;
    const bool are_inferred = self->gaps->steps->are_inferred;
    const gprof_habit_kind habit = is_long            ? gprof_habit_late_host
                                   : self->has_synced ? self->sync.habit
                                                      : self->habit;
    const uint32_t removers = is_long ? BIT(habit) : bit_of(self->habit);
    const uint64_t idle_from_ns = GPROF_MIN(GPROF_MAX(from_ns, self->from_ns), to_ns);
    spend(self, removers, from_ns, idle_from_ns);

    const bool by_ranges = to_ns - idle_from_ns >= NOTABLE_HOST_NS;
    uint32_t counted = 0;
    for (uint64_t at_ns = idle_from_ns, until_ns = 0; at_ns < to_ns; at_ns = until_ns) {
        const bool is_credited = self->credit_ns != 0;
        until_ns = is_credited ? GPROF_MIN(to_ns, at_ns + self->credit_ns) : to_ns;
        verdict why = {GPROF_IDLE_LATE_HOST, habit, is_between ? NULL : self->next->path};
        const gprof_interval *range = by_ranges ? range_at(self, at_ns, &until_ns, &why) : NULL;
        const bool is_doubtful = is_long && is_between && may_be_waiting(self, range);
        why.habit = is_doubtful && !are_inferred ? gprof_habit_between_steps : why.habit;
        if (is_credited) {
            self->credit_ns -= until_ns - at_ns;
            why.cause = self->credit.cause;
            /* If the stall is no fault, the time is still the cost of the work that filled it. */
            if (self->credit.habit != NO_HABIT && !is_doubtful) {
                why = self->credit;
            }
        }
        spend(self, why.habit == gprof_habit_between_steps ? 0 : removers, at_ns, until_ns);
        const uint64_t ns =
            blame(self, &why, at_ns, until_ns, !is_credited || why.path != self->credit.path);
        hide(self, ns);
        if (is_doubtful && are_inferred) {
            self->step->sums.habits[gprof_habit_between_steps].ns += ns;
        }
        if (ns && (why.habit == gprof_habit_late_host || why.habit == gprof_habit_between_steps) &&
            !(counted & BIT(why.habit))) {
            counted |= BIT(why.habit);
            count_habit(self, why.habit, why.path);
        }
    }
}

/* When the request arrived that ended a time with no span open, or 0 if none did. Inside a step
 * that the host marked, it is at work whatever its spans say. */
static uint64_t arrival_within(const gap *self, uint64_t from_ns, uint64_t to_ns,
                               uint64_t *since_ns)
{
    gprof_interval_ring *requests = &self->gaps->requests;
    const uint64_t number = gprof_interval_after(requests, to_ns);
    const gprof_interval *request = gprof_interval_at(requests, number);
    const gprof_interval *before = gprof_interval_at(requests, number - 1);
    *since_ns = GPROF_MAX(from_ns, before ? before->end_ns : requests->forgotten_ns);
    const bool is_in_step = request && !self->gaps->steps->are_inferred && self->step->ended &&
                            self->step->start_ns + LONG_NS <= request->start_ns;
    return request && request->start_ns > *since_ns && request->start_ns <= to_ns && !is_in_step &&
                   !self->gaps->trains
               ? request->start_ns
               : 0;
}

/* Splits a long stretch where the host's marked steps end and begin. */
static void blame_around_steps(gap *self, uint64_t from_ns, uint64_t to_ns)
{
    gprof_step_window *window = self->gaps->steps;
    const gprof_step *last = gprof_step_with_serial(window, self->device->last_step);
    if (window->are_inferred || !last->ended || last == self->step) {
        blame_work(self, from_ns, to_ns, window->are_inferred && self->is_boundary);
        return;
    }
    const uint64_t begin_ns = GPROF_MAX(from_ns, last->end_ns);
    const uint64_t end_ns = self->step->serial ? GPROF_MIN(self->step->start_ns, to_ns) : to_ns;
    if (end_ns < begin_ns + LONG_NS) {
        blame_work(self, from_ns, to_ns, false);
        return;
    }
    blame_work(self, from_ns, begin_ns, false);
    blame_work(self, begin_ns, end_ns, true);
    blame_work(self, end_ns, to_ns, false);
}

/* A stretch of the host's own work, between its submissions and stalls. */
static void blame_host(gap *self, uint64_t from_ns, uint64_t to_ns)
{
    /* While the thread fed other devices it was not late, whatever this one had to do. */
    const uint64_t fed_ns = self->next->thread->last_enqueue_ns;
    if (fed_ns > from_ns && fed_ns <= self->next->enqueue_ns) {
        const verdict why = {GPROF_IDLE_LATE_HOST, NO_HABIT, self->next->path};
        const uint64_t until_ns = GPROF_MIN(fed_ns, to_ns);
        hide(self, blame(self, &why, from_ns, until_ns, false));
        from_ns = until_ns;
    }
    if (to_ns <= from_ns) {
        return;
    }
    if (GPROF_LIKELY(to_ns - from_ns < LONG_NS)) {
        blame_work(self, from_ns, to_ns, false);
        return;
    }
    uint64_t since_ns = 0;
    const uint64_t arrival_ns = arrival_within(self, from_ns, to_ns, &since_ns);
    if (arrival_ns) {
        blame_around_steps(self, from_ns, since_ns);
        blame(self, &(verdict){GPROF_IDLE_NO_REQUEST, gprof_habit_no_request, NULL}, since_ns,
              arrival_ns, true);
        lose_leads(self->device, 0);
        self->credit_ns = 0;
        self->has_synced = true;
        self->sync.habit = NO_HABIT;
        from_ns = arrival_ns;
    }
    blame_around_steps(self, from_ns, to_ns);
}

/* The habit that a wait for this transfer is, and in `*removers` all that would do away with it. */
static gprof_habit_kind habit_of_transfer(const gap *self, const gprof_awaited *transfer,
                                          uint32_t *removers)
{
    const bool is_read = transfer->direction == GPROF_DIRECTION_TO_HOST;
    const bool is_write = transfer->direction == GPROF_DIRECTION_TO_DEVICE &&
                          !(self->next->flags & GPROF_FLAG_OUT_OF_ORDER);
    const gprof_habit_kind habit = is_read && !transfer->is_needed ? gprof_habit_blocking_reads
                                   : is_write                      ? gprof_habit_blocking_writes
                                                                   : NO_HABIT;
    const bool goes_if_gathered =
        transfer->is_gatherable || (transfer->is_small && habit != NO_HABIT);
    *removers = bit_of(habit) | (goes_if_gathered ? BIT(gprof_habit_small_transfers) : 0);
    return transfer->is_gatherable ? gprof_habit_small_transfers : habit;
}

static gprof_habit_kind habit_of_wait(const gap *self, const gprof_interval *wait,
                                      uint32_t *removers)
{
    const gprof_gap_device *device = self->device;
    if (device->has_results) {
        gprof_awaited read = device->last;
        read.is_gatherable &= read.direction == GPROF_DIRECTION_TO_HOST;
        read.direction = GPROF_DIRECTION_TO_HOST;
        read.is_needed = device->has_needed_results;
        return habit_of_transfer(self, &read, removers);
    }
    /* The wait that ends a step is how the host gets a result that lies in shared memory. But a
     * step of one command that gprof inferred is just a launch, with a wait after it. */
    const bool ends_step =
        self->is_boundary && (!self->gaps->steps->are_inferred || device->step_commands > 1);
    const uint64_t queue = self->next->queue->aging.row.key[0];
    const bool keeps_order = !(self->next->flags & GPROF_FLAG_OUT_OF_ORDER) &&
                             device->last_queue == queue &&
                             (wait->stall.queue == 0 || wait->stall.queue == queue);
    if (ends_step || !keeps_order || self->next->direction == GPROF_DIRECTION_TO_HOST) {
        return NO_HABIT;
    }
    if (device->last.direction == GPROF_DIRECTION_TO_DEVICE) {
        return habit_of_transfer(self, &device->last, removers);
    }
    *removers = BIT(gprof_habit_needless_waits);
    return gprof_habit_needless_waits;
}

static bool is_for_another_device(const gap *self, const gprof_interval *stall)
{
    if (stall->stall.cause == GPROF_STALL_TRANSFER) {
        const gprof_gap_device *device = self->next->thread->blocking.device;
        return device && device != self->device;
    }
    if (stall->stall.queue == 0 || stall->stall.queue == self->device->last_queue) {
        return false;
    }
    const gprof_gap_queue *queue = gprof_table_find(&self->gaps->queues, stall->stall.queue, 0, 0);
    return queue && queue->device != self->device;
}

static gprof_idle_cause cause_of(const gap *self, const gprof_interval *stall)
{
    const uint8_t direction = self->next->thread->blocking.direction;
    switch (stall->stall.cause) {
    case GPROF_STALL_BUILD:
        return GPROF_IDLE_BUILD;
    case GPROF_STALL_ALLOCATION:
        return GPROF_IDLE_ALLOCATION;
    case GPROF_STALL_TRANSFER:
        return direction == GPROF_DIRECTION_TO_HOST     ? GPROF_IDLE_BLOCKING_READ
               : direction == GPROF_DIRECTION_TO_DEVICE ? GPROF_IDLE_BLOCKING_WRITE
                                                        : GPROF_IDLE_BLOCKING_COPY;
    default:
        return GPROF_IDLE_WAIT;
    }
}

static void blame_stall(gap *self, const gprof_interval *stall, uint64_t from_ns)
{
    gprof_gap_device *device = self->device;
    verdict why = {cause_of(self, stall), NO_HABIT, stall->path};
    uint32_t removers = 0;
    if (why.cause == GPROF_IDLE_BUILD || why.cause == GPROF_IDLE_ALLOCATION) {
        why.habit = why.cause == GPROF_IDLE_BUILD ? gprof_habit_builds : gprof_habit_allocations;
        removers = BIT(why.habit);
    } else if (!is_for_another_device(self, stall)) {
        why.habit = why.cause == GPROF_IDLE_WAIT
                        ? habit_of_wait(self, stall, &removers)
                        : habit_of_transfer(self, &self->next->thread->blocking, &removers);
        why.habit = device->has_run_kernels ? why.habit : NO_HABIT;
        /* A second wait, with nothing submitted since the first, belongs with that one. */
        if (self->has_synced && why.cause == GPROF_IDLE_WAIT) {
            why.habit = self->sync.habit;
            removers = bit_of(why.habit);
        } else if (why.habit != NO_HABIT && why.habit != gprof_habit_small_transfers) {
            count_habit(self, why.habit, why.path);
        }
        if (stall->end_ns >= device->busy_until_ns) {
            lose_leads(device, removers);
        }
        device->has_results = false;
        self->has_synced = true;
        self->sync = why;
        self->sync_is_small |= (removers & BIT(gprof_habit_small_transfers)) != 0;
    }
    if (from_ns < self->from_ns && stall->end_ns > self->from_ns && self->credit_ns == 0) {
        self->credit = why;
        self->credit_ns = self->from_ns - stall->start_ns;
    }
    spend(self, removers, from_ns, stall->end_ns);

    const uint64_t idle_ns =
        stall->end_ns - GPROF_MIN(GPROF_MAX(from_ns, self->from_ns), stall->end_ns);
    const uint64_t own_ns = GPROF_MIN(GPROF_MIN(stall->stall.own_ns, idle_ns), self->own_ns);
    if (own_ns) {
        blame_gprof(self, stall->end_ns - own_ns, stall->end_ns, own_ns);
    }
    hide(self, blame(self, &why, from_ns, stall->end_ns - own_ns, true));
}

static void blame_until_submitted(gap *self, uint64_t from_ns, uint64_t to_ns)
{
    gprof_interval_ring *stalls = &self->next->thread->stalls;
    const gprof_interval *stall = NULL;
    /* A stall that the next command itself is part of ends after that was submitted. */
    for (uint64_t i = gprof_interval_after(stalls, from_ns);
         (stall = gprof_interval_at(stalls, i)) && stall->end_ns <= to_ns; i++) {
        blame_host(self, from_ns, stall->start_ns);
        blame_stall(self, stall, GPROF_MIN(GPROF_MAX(from_ns, stall->start_ns), stall->end_ns));
        from_ns = GPROF_MAX(from_ns, stall->end_ns);
    }
    blame_host(self, from_ns, to_ns);
}

static void blame_driver(gap *self, uint64_t from_ns)
{
    gprof_gap_device *device = self->device;
    const gprof_gap_command *next = self->next;
    const uint64_t ns = next->start_ns - from_ns;
    verdict why = {next->first_launch ? GPROF_IDLE_FIRST_LAUNCH : GPROF_IDLE_LAUNCH,
                   self->has_synced ? self->sync.habit : self->habit, next->path};
    uint32_t removers = bit_of(self->habit);
    if (ns >= LONG_NS) {
        /* However slow a round trip is, it is the cost of whatever asked for it. */
        const bool is_round_trip = why.habit != NO_HABIT && why.habit != gprof_habit_tiny_kernels;
        why.habit = next->first_launch ? gprof_habit_builds
                    : is_round_trip    ? why.habit
                                       : gprof_habit_late_starts;
        removers |= next->first_launch ? BIT(gprof_habit_builds) : 0;
    } else if (next->enqueue_ns >= self->from_ns) {
        device->latency_ns = device->latency_ns ? (7 * device->latency_ns + ns) / 8 : ns;
    }
    if (why.habit == gprof_habit_builds || why.habit == gprof_habit_late_starts) {
        count_habit(self, why.habit, why.path);
    }
    const uint64_t idle_ns = blame(self, &why, from_ns, next->start_ns, true);
    /* A command that had long been queued would have started no sooner for an earlier host. */
    const uint64_t queued_ns = self->from_ns - GPROF_MIN(next->enqueue_ns, self->from_ns);
    if (queued_ns <= 2 * device->latency_ns) {
        get_ahead(device, removers, idle_ns);
        hide(self, idle_ns);
        return;
    }
    for (uint32_t left = removers; left; left &= left - 1) {
        gprof_figure_add(&device->account->habits[__builtin_ctz(left)].gain_ns, self->standing,
                         idle_ns);
    }
}

static bool touches_a_break(const gprof_gaps *gaps, uint64_t from_ns, uint64_t to_ns)
{
    /* A search for the first break that ends after `from_ns`, among those remembered. */
    const uint64_t oldest = gaps->break_count - GPROF_MIN(gaps->break_count, GPROF_BREAK_MEMORY);
    uint64_t low = oldest;
    for (uint64_t high = gaps->break_count; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (gaps->breaks[middle % GPROF_BREAK_MEMORY].end_ns > from_ns) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return (low == oldest && oldest > 0) ||
           (low < gaps->break_count && gaps->breaks[low % GPROF_BREAK_MEMORY].start_ns < to_ns);
}

static void take_gap(gap *self)
{
    gprof_gap_device *device = self->device;
    const gprof_gap_command *next = self->next;
    const uint64_t from_ns = self->from_ns;
    const bool is_idle = next->start_ns > from_ns;
    if (from_ns == 0 || (is_idle && touches_a_break(self->gaps, from_ns, next->start_ns))) {
        lose_leads(device, 0);
        return;
    }
    const uint64_t submitted_ns = GPROF_MIN(next->enqueue_ns, next->start_ns);
    if (is_idle && (device->unsure_queues ||
                    (submitted_ns > from_ns && from_ns < next->thread->stalls.forgotten_ns))) {
        const uint64_t early_ns = early_part(self, from_ns, next->start_ns);
        device->account->unknown_ns.apart += early_ns;
        gprof_figure_add(&device->account->unknown_ns, self->standing,
                         next->start_ns - from_ns - early_ns);
        lose_leads(device, 0);
        return;
    }
    self->own_ns = is_idle ? GPROF_MIN(next->own_idle_ns, next->start_ns - from_ns) : 0;
    blame_until_submitted(self, GPROF_MIN(device->last_enqueue_ns, from_ns), submitted_ns);
    if (is_idle) {
        device->last_gap_end_ns = next->start_ns;
        blame_driver(self, GPROF_MAX(submitted_ns, from_ns));
    }
}

/* Fills and copies within the device are launched, fused and replayed as kernels are. */
static bool is_launch(const gprof_gap_command *command)
{
    return command->direction != GPROF_DIRECTION_TO_DEVICE &&
           command->direction != GPROF_DIRECTION_TO_HOST;
}

/* Small transfers in a row could be one. So could a step's small uploads, or be arguments. */
static bool is_gatherable(const gprof_gap_device *device, const gprof_gap_command *command)
{
    const bool is_next_in_row = device->last.is_small &&
                                device->last.direction == command->direction &&
                                device->last_serial == command->step;
    const bool is_further_upload = command->direction == GPROF_DIRECTION_TO_DEVICE &&
                                   !(command->flags & GPROF_FLAG_BLOCKING) &&
                                   device->upload_turn == command->turn;
    return command->is_small && device->has_run_kernels && (is_next_in_row || is_further_upload);
}

/* The device's time in a command that is part of a habit. */
static void take_work(const gap *self, uint64_t ns)
{
    gprof_device_account *account = self->device->account;
    const gprof_gap_command *command = self->next;
    const bool is_tiny = is_launch(command) && ns < TINY_KERNEL_NS;
    if (is_tiny || command->is_small) {
        const gprof_habit_kind habit =
            is_tiny ? gprof_habit_tiny_kernels : gprof_habit_small_transfers;
        gprof_figure_add(&account->habits[habit].removed_ns, self->standing, ns);
    }
    const bool was_late = !self->has_synced && command->start_ns > self->from_ns;
    if (self->habit == NO_HABIT || (self->habit == gprof_habit_tiny_kernels && !was_late)) {
        return;
    }
    count_habit(self, self->habit, command->path);
    gprof_figure_add(&account->habits[self->habit].work_ns, self->standing, ns);
    if (self->habit == gprof_habit_small_transfers) {
        gprof_idle_place *place = gprof_idle_place_of(self->gaps->account, account,
                                                      GPROF_IDLE_COUNT, self->habit, command->path);
        gprof_figure_add(&place->ns, self->standing, ns);
        gprof_step_habit(self->step, self->habit, gprof_op_at(command->path), 0, ns);
    }
}

/* Under an overhead budget, a step that is timed whole shows its gaps up to the next step's first
 * command. So a gap has the weight of the command before it. */
static uint32_t weight_of(const gprof_gaps *gaps, uint64_t serial)
{
    const gprof_step *step = gprof_step_with_serial(gaps->steps, serial);
    const __auto_type draw = &gaps->draws[serial % GPROF_STEP_WINDOW];
    return !step->serial || step->sums.sampled_out ? 0 : draw->serial == serial ? draw->weight : 1;
}

/* After steps that were not chosen, the device's time counts from where this step's period begins,
 * so that the host's work before its first command is not lost. */
static void resume_after_left_out(const gprof_gaps *gaps, const gprof_gap_command *command)
{
    gprof_gap_device *device = command->queue->device;
    const gprof_step *step = gprof_step_with_serial(gaps->steps, command->step);
    if (step->held_until_ns && step->ended && command->step != device->last_serial) {
        const uint64_t from_ns = GPROF_MIN(
            GPROF_MAX(step->held_until_ns, step->start_ns - step->sums.gap_ns), command->start_ns);
        device->busy_until_ns = GPROF_MAX(device->busy_until_ns, from_ns);
        device->last_enqueue_ns =
            GPROF_MAX(device->last_enqueue_ns, GPROF_MIN(from_ns, command->enqueue_ns));
        lose_leads(device, 0);
    }
}

static void take_timed(gprof_gaps *gaps, const gprof_gap_command *command, bool can_be_gathered)
{
    gprof_gap_device *device = command->queue->device;
    const bool follows_launch = device->last_was_launch && is_launch(command);
    /* With no steps, start-up is whatever leads up to a kernel's first launch. */
    const bool is_starting =
        gaps->steps->steady_from_ns == 0 && (command->first_launch || !device->has_run_kernels);
    gap self = {
        .gaps = gaps,
        .device = device,
        .next = command,
        .step = gprof_step_with_serial(gaps->steps, command->step),
        .standing = {command->is_steady && !is_starting, weight_of(gaps, device->last_serial)},
        .from_ns = device->busy_until_ns,
        .is_boundary = command->step != device->last_serial,
        .habit = can_be_gathered  ? gprof_habit_small_transfers
                 : follows_launch ? gprof_habit_tiny_kernels
                                  : NO_HABIT,
    };
    take_gap(&self);
    self.standing.weight = self.is_boundary ? weight_of(gaps, command->step) : self.standing.weight;
    if (command->end_ns > device->busy_until_ns) {
        const uint64_t ns = command->end_ns - GPROF_MAX(command->start_ns, device->busy_until_ns);
        take_work(&self, ns);
        gprof_figure_add(&device->account->busy_ns, self.standing, ns);
        device->busy_until_ns = command->end_ns;
        device->last_queue = command->queue->aging.row.key[0];
    }
}

static void remember(gprof_gap_device *device, const gprof_gap_command *command,
                     bool can_be_gathered)
{
    device->last = (gprof_awaited){device, command->direction, command->is_small, can_be_gathered,
                                   command->is_last_read};
    if (command->flags & GPROF_FLAG_BLOCKING) {
        command->thread->blocking = device->last;
    }
    if (command->direction == GPROF_DIRECTION_TO_HOST) {
        device->has_results = true;
        device->has_needed_results = command->is_last_read;
    }
    if (command->direction == GPROF_DIRECTION_TO_DEVICE) {
        device->upload_turn = command->turn;
    }
    device->last_was_launch = is_launch(command);
    device->has_run_kernels |= command->kind != GPROF_RECORD_COPY;
    device->step_commands = command->step == device->last_serial ? device->step_commands + 1 : 1;
    device->last_serial = command->step;
    device->last_step = command->step ? command->step : device->last_step;
    device->last_enqueue_ns = GPROF_MAX(device->last_enqueue_ns, command->enqueue_ns);
    command->thread->last_enqueue_ns =
        GPROF_MAX(command->thread->last_enqueue_ns, command->enqueue_ns);
}

void gprof_gaps_take(gprof_gaps *gaps, const gprof_gap_command *command)
{
    gprof_gap_queue *queue = command->queue;
    gprof_gap_device *device = queue->device;
    const bool can_be_gathered = is_gatherable(device, command);
    gaps->late += command->start_ns < device->last_gap_end_ns;
    if (command->flags & GPROF_FLAG_TIMED) {
        resume_after_left_out(gaps, command);
        take_timed(gaps, command, can_be_gathered);
        /* On a queue that keeps its order, what was submitted earlier has now run. */
        if (queue->unsure_from_ns && command->enqueue_ns >= queue->unsure_from_ns &&
            !(command->flags & GPROF_FLAG_OUT_OF_ORDER)) {
            queue->unsure_from_ns = 0;
            device->unsure_queues--;
        }
    } else {
        device->unsure_queues += queue->unsure_from_ns == 0;
        queue->unsure_from_ns = GPROF_MAX(queue->unsure_from_ns, command->enqueue_ns + 1);
        device->account->is_sampled |= (command->flags & GPROF_FLAG_SAMPLED_OUT) != 0;
    }
    remember(device, command, can_be_gathered);
}
