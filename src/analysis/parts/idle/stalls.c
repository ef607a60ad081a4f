#include "analysis/parts/idle/stalls.h"

/* The habit that a wait for this transfer is, and in `*removers` all that would do away with it. */
static gprof_habit_kind habit_of_transfer(const gprof_gap *self, const gprof_awaited *transfer,
                                          uint32_t *removers)
{
    const bool is_read = transfer->direction == GPROF_DIRECTION_TO_HOST;
    const bool is_write = transfer->direction == GPROF_DIRECTION_TO_DEVICE &&
                          !(self->next->flags & GPROF_FLAG_OUT_OF_ORDER);
    const gprof_habit_kind habit = is_read && !transfer->is_needed ? gprof_habit_blocking_reads
                                   : is_write                      ? gprof_habit_blocking_writes
                                                                   : GPROF_NO_HABIT;
    const bool goes_if_gathered =
        transfer->is_gatherable || (transfer->is_small && habit != GPROF_NO_HABIT);
    *removers = GPROF_HABIT_BIT(habit) |
                (goes_if_gathered ? GPROF_HABIT_BIT(gprof_habit_small_transfers) : 0);
    return transfer->is_gatherable ? gprof_habit_small_transfers : habit;
}

static gprof_habit_kind habit_of_wait(const gprof_gap *self, const gprof_interval *wait,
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
        return GPROF_NO_HABIT;
    }
    if (device->last.direction == GPROF_DIRECTION_TO_DEVICE) {
        return habit_of_transfer(self, &device->last, removers);
    }
    *removers = GPROF_HABIT_BIT(gprof_habit_needless_waits);
    return gprof_habit_needless_waits;
}

static bool is_for_another_device(const gprof_gap *self, const gprof_interval *stall)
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

static gprof_idle_cause cause_of(const gprof_gap *self, const gprof_interval *stall)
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

void gprof_gap_blame_stall(gprof_gap *self, const gprof_interval *stall, uint64_t from_ns)
{
    gprof_gap_device *device = self->device;
    gprof_blame why = {cause_of(self, stall), GPROF_NO_HABIT, stall->path};
    uint32_t removers = 0;
    if (why.cause == GPROF_IDLE_BUILD || why.cause == GPROF_IDLE_ALLOCATION) {
        why.habit = why.cause == GPROF_IDLE_BUILD ? gprof_habit_builds : gprof_habit_allocations;
        removers = GPROF_HABIT_BIT(why.habit);
    } else if (!is_for_another_device(self, stall)) {
        why.habit = why.cause == GPROF_IDLE_WAIT
                        ? habit_of_wait(self, stall, &removers)
                        : habit_of_transfer(self, &self->next->thread->blocking, &removers);
        why.habit = device->has_run_kernels ? why.habit : GPROF_NO_HABIT;
        /* A second wait, with nothing submitted since the first, belongs with that one. */
        if (self->has_synced && why.cause == GPROF_IDLE_WAIT) {
            why.habit = self->blamed;
            removers = GPROF_HABIT_BIT(why.habit);
        } else if (why.habit != GPROF_NO_HABIT && why.habit != gprof_habit_small_transfers) {
            gprof_gap_count_habit(self, why.habit, why.path);
        }
        if (stall->end_ns >= device->busy_until_ns) {
            gprof_leads_lose(&device->leads, removers);
        }
        device->has_results = false;
        self->has_synced = true;
        self->blamed = why.habit;
        self->sync_is_small |= (removers & GPROF_HABIT_BIT(gprof_habit_small_transfers)) != 0;
    }
    if (from_ns < self->from_ns && stall->end_ns > self->from_ns && self->credit_ns == 0) {
        self->credit = why;
        self->credit_ns = self->from_ns - stall->start_ns;
    }
    gprof_gap_spend(self, removers, from_ns, stall->end_ns);

    const uint64_t idle_ns =
        stall->end_ns - GPROF_MIN(GPROF_MAX(from_ns, self->from_ns), stall->end_ns);
    const uint64_t own_ns = GPROF_MIN(GPROF_MIN(stall->stall.own_ns, idle_ns), self->own_ns);
    if (own_ns) {
        gprof_gap_blame_own(self, stall->end_ns - own_ns, stall->end_ns, own_ns);
    }
    gprof_leads_hide(&self->device->leads,
                     gprof_gap_blame(self, &why, from_ns, stall->end_ns - own_ns, true));
}
