/* A gap runs from the end of a device's work to the start of its next command. Until the host
 * submitted that command, the cause is what the submitting thread did; after that, the driver's.
 *
 * A stall that began while the device was still busy kept the host from running ahead by that
 * long. So it also answers for as much of the host's work after it. */
#include "analysis/parts/gaps.h"

#define TINY_KERNEL_NS 25000
#define TINY_RUN 8
#define LAUNCH_COST_LIMIT_NS 100000 /* a longer gap between kernels is not the cost of a launch */
#define LATE_HOST_NS 200000
#define NOTABLE_HOST_NS 20000

typedef struct gap {
    gprof_gaps *gaps;
    const gprof_gap_command *next;
    gprof_step *step;
    gprof_idle_cause credit_cause;
    const gprof_op *credit_op;
    uint64_t credit_ns;
    gprof_habit_kind credit_habit;
    uint64_t plain_ns; /* the part that no stall explains */
} gap;

static uint64_t part_in_step(const gprof_step *step, uint64_t from_ns, uint64_t to_ns)
{
    const uint64_t begin_ns = step->ended ? step->start_ns - step->sums.gap_ns : 0;
    return to_ns - GPROF_MIN(GPROF_MAX(from_ns, begin_ns), to_ns);
}

/* A gap may begin in the step before that of the command which ends it. What lies before both, such
 * as the set-up before the first, is no step's. GPROF_HABIT_COUNT charges plain idle time. */
static void charge(const gap *self, gprof_habit_kind habit, const gprof_op *op, uint64_t from_ns,
                   uint64_t to_ns, bool is_new)
{
    gprof_step_window *window = self->gaps->steps;
    gprof_step *const steps[] = {
        self->step,
        gprof_step_with_serial(window, GPROF_MAX(self->step->serial, 1) - 1),
        &window->outside,
    };
    for (size_t i = 0; i < GPROF_COUNT(steps) && (i == 0 || from_ns < to_ns); i++) {
        const uint64_t ns = part_in_step(steps[i], from_ns, to_ns);
        if (habit == GPROF_HABIT_COUNT) {
            steps[i]->sums.idle_ns += ns;
        } else {
            gprof_step_habit(steps[i], habit, op, is_new && i == 0, ns);
        }
        to_ns -= ns;
    }
}

static void blame(gap *self, gprof_idle_cause cause, const gprof_op *op, uint64_t from_ns,
                  uint64_t to_ns, bool is_new)
{
    gprof_gaps *gaps = self->gaps;
    const uint64_t ns = to_ns - from_ns;
    gprof_idle_place *place = gprof_table_by_key(&gaps->places, cause + 1, (uintptr_t)op, 0);
    place->cause = cause;
    place->op = op;
    place->count += is_new;
    place->ns += ns;
    gaps->causes_ns[cause] += ns;
    charge(self, GPROF_HABIT_COUNT, op, from_ns, to_ns, is_new);
}

static void blame_stall(gap *self, gprof_idle_cause cause, gprof_habit_kind habit,
                        const gprof_op *op, uint64_t from_ns, uint64_t to_ns, bool is_new)
{
    blame(self, cause, op, from_ns, to_ns, is_new);
    if (habit != GPROF_HABIT_COUNT) {
        charge(self, habit, op, from_ns, to_ns, is_new);
    }
}

static void blame_host(gap *self, uint64_t from_ns, uint64_t to_ns)
{
    const uint64_t credit = GPROF_MIN(self->credit_ns, to_ns - from_ns);
    if (credit) {
        blame_stall(self, self->credit_cause, self->credit_habit, self->credit_op, from_ns,
                    from_ns + credit, false);
        self->credit_ns -= credit;
        from_ns += credit;
    }
    const uint64_t ns = to_ns - from_ns;
    self->plain_ns += ns;

    /* The time is split among the thread's ranges only if those are known: short ones are not kept,
     * and none are recorded without the `host` switch. */
    gprof_interval_ring *ranges = &self->next->thread->ranges;
    const bool by_ranges =
        ns >= NOTABLE_HOST_NS && ranges->count && from_ns >= ranges->forgotten_ns;
    for (bool is_first = true; from_ns < to_ns; is_first = false) {
        uint64_t until_ns = to_ns;
        const gprof_op *op = self->next->op;
        if (by_ranges) {
            const gprof_interval *range = gprof_interval_innermost(ranges, from_ns, &until_ns);
            op = range ? range->op : NULL;
            until_ns = GPROF_MIN(until_ns, to_ns);
        }
        blame(self, GPROF_IDLE_LATE_HOST, op, from_ns, until_ns, true);
        /* Time spent waiting for other ranks is caused by the slowest rank, not by this one. */
        if (ns >= LATE_HOST_NS && !(op && op->is_collective)) {
            charge(self, gprof_habit_late_host, op, from_ns, until_ns, is_first);
        }
        from_ns = until_ns;
    }
}

/* The queue would have kept the order anyway, and the host had no results to collect. */
static bool is_needless(const gprof_gap_command *next, const gprof_interval *wait)
{
    const gprof_gap_device *device = next->queue->device;
    return !(next->flags & GPROF_FLAG_OUT_OF_ORDER) && device->last_queue == next->queue &&
           !device->has_results &&
           (wait->stall.queue == 0 || wait->stall.queue == next->queue->row.key[0]);
}

static gprof_idle_cause cause_of(const gprof_gap_command *next, const gprof_interval *stall,
                                 gprof_habit_kind *habit)
{
    const gprof_gap_device *device = next->queue->device;
    const bool counts = device->has_run_kernels;
    *habit = GPROF_HABIT_COUNT;
    if (stall->stall.cause == GPROF_STALL_BUILD) {
        return GPROF_IDLE_BUILD;
    }
    if (stall->stall.cause == GPROF_STALL_ALLOCATION) {
        return GPROF_IDLE_ALLOCATION;
    }
    if (stall->stall.cause != GPROF_STALL_TRANSFER) {
        *habit = counts && is_needless(next, stall) ? gprof_habit_needless_waits : *habit;
        return GPROF_IDLE_WAIT;
    }
    if (device->blocking_direction == GPROF_DIRECTION_TO_HOST) {
        *habit = counts ? gprof_habit_blocking_reads : *habit;
        return GPROF_IDLE_BLOCKING_READ;
    }
    if (device->blocking_direction == GPROF_DIRECTION_TO_DEVICE) {
        const bool in_order = !(next->flags & GPROF_FLAG_OUT_OF_ORDER);
        *habit = counts && in_order ? gprof_habit_blocking_writes : *habit;
        return GPROF_IDLE_BLOCKING_WRITE;
    }
    return GPROF_IDLE_BLOCKING_COPY;
}

static void blame_until_submitted(gap *self, uint64_t from_ns, uint64_t to_ns)
{
    gprof_gap_device *device = self->next->queue->device;
    gprof_interval_ring *stalls = &self->next->thread->stalls;
    const gprof_interval *stall = NULL;
    /* A stall that the next command itself is part of ends after that was submitted. */
    for (uint64_t i = gprof_interval_after(stalls, from_ns);
         (stall = gprof_interval_at(stalls, i)) && stall->end_ns <= to_ns; i++) {
        gprof_habit_kind habit = GPROF_HABIT_COUNT;
        const gprof_idle_cause cause = cause_of(self->next, stall, &habit);
        if (stall->start_ns >= from_ns) {
            blame_host(self, from_ns, stall->start_ns);
            from_ns = stall->start_ns;
        } else if (self->credit_ns == 0) {
            self->credit_ns = from_ns - stall->start_ns;
            self->credit_cause = cause;
            self->credit_habit = habit;
            self->credit_op = stall->op;
        }
        const uint64_t end_ns = GPROF_MAX(stall->end_ns, from_ns);
        blame_stall(self, cause, habit, stall->op, from_ns, end_ns, true);
        from_ns = end_ns;
        device->has_results &= cause == GPROF_IDLE_BUILD || cause == GPROF_IDLE_ALLOCATION;
    }
    blame_host(self, from_ns, to_ns);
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

/* Returns the idle time that no stall explains. */
static uint64_t take_gap(gprof_gaps *gaps, const gprof_gap_command *next, gprof_step *step)
{
    gprof_gap_device *device = next->queue->device;
    const uint64_t from_ns = device->busy_until_ns;
    if (from_ns == 0 || next->start_ns <= from_ns ||
        touches_a_break(gaps, from_ns, next->start_ns)) {
        return 0;
    }
    const uint64_t submitted_ns = GPROF_MIN(GPROF_MAX(next->enqueue_ns, from_ns), next->start_ns);
    if (device->unsure_queues ||
        (submitted_ns > from_ns && from_ns < next->thread->stalls.forgotten_ns)) {
        gaps->unknown_ns += next->start_ns - from_ns;
        return 0;
    }
    gap self = {.gaps = gaps, .next = next, .step = step};
    device->last_gap_end_ns = next->start_ns;
    if (submitted_ns > from_ns) {
        blame_until_submitted(&self, from_ns, submitted_ns);
    }
    if (next->start_ns > submitted_ns) {
        blame(&self, next->first_launch ? GPROF_IDLE_FIRST_LAUNCH : GPROF_IDLE_LAUNCH, next->op,
              submitted_ns, next->start_ns, true);
    }
    return self.plain_ns + next->start_ns - submitted_ns;
}

static void take_habits(const gprof_gap_command *command, gprof_step *step, uint64_t plain_ns)
{
    gprof_gap_device *device = command->queue->device;
    const uint64_t ns = command->end_ns - command->start_ns;
    const uint64_t cost_ns = GPROF_MIN(plain_ns, LAUNCH_COST_LIMIT_NS);
    if (command->is_small && device->has_run_kernels) {
        gprof_step_habit(step, gprof_habit_small_transfers, command->op, 1, ns + cost_ns);
    }
    if (command->kind != GPROF_RECORD_KERNEL || ns >= TINY_KERNEL_NS) {
        device->tiny_count = 0;
        device->tiny_idle_ns = 0;
        return;
    }
    device->tiny_idle_ns += device->tiny_count ? cost_ns : 0;
    if (++device->tiny_count >= TINY_RUN) {
        gprof_step_habit(step, gprof_habit_tiny_kernels, command->op,
                         device->tiny_count == TINY_RUN ? TINY_RUN : 1, device->tiny_idle_ns);
        device->tiny_idle_ns = 0;
    }
}

void gprof_gaps_take(gprof_gaps *gaps, const gprof_gap_command *command)
{
    gprof_gap_queue *queue = command->queue;
    gprof_gap_device *device = queue->device;
    gaps->late += command->start_ns < device->last_gap_end_ns;
    if (!(command->flags & GPROF_FLAG_TIMED)) {
        device->unsure_queues += queue->unsure_from_ns == 0;
        queue->unsure_from_ns = GPROF_MAX(queue->unsure_from_ns, command->enqueue_ns + 1);
        return;
    }

    gprof_step *step = gprof_step_with_serial(gaps->steps, command->step);
    take_habits(command, step, take_gap(gaps, command, step));
    if (command->end_ns > device->busy_until_ns) {
        gaps->busy_ns += command->end_ns - GPROF_MAX(command->start_ns, device->busy_until_ns);
        device->busy_until_ns = command->end_ns;
        device->last_queue = queue;
    }
    device->has_run_kernels |= command->kind == GPROF_RECORD_KERNEL;
    if (command->flags & GPROF_FLAG_BLOCKING) {
        device->blocking_direction = command->direction;
    }
    device->has_results |= command->direction == GPROF_DIRECTION_TO_HOST;

    /* On a queue that keeps its order, what was submitted earlier has now run. */
    if (queue->unsure_from_ns && command->enqueue_ns >= queue->unsure_from_ns &&
        !(command->flags & GPROF_FLAG_OUT_OF_ORDER)) {
        queue->unsure_from_ns = 0;
        device->unsure_queues--;
    }
}
