/* A gap runs from the end of a device's work to the start of its next command. Until the host
 * submitted that command, the cause is what the submitting thread did; after that, the driver's. */
#include "analysis/parts/idle/gaps.h"

#include "analysis/parts/idle/host.h"
#include "analysis/parts/idle/stalls.h"

/* Fusing removes the cost of starting a kernel, which is most of one that takes little longer than
 * the device's shortest. A kernel of TINY_KERNEL_NS or more counts as all work. */
#define START_COST_IN_SHORTEST 2
#define TINY_KERNEL_NS 25000

static void blame_until_submitted(gprof_gap *self, uint64_t from_ns, uint64_t to_ns)
{
    gprof_interval_ring *stalls = &self->next->thread->stalls;
    /* A stall that the next command itself is part of ends after that was submitted. */
    for (const gprof_interval *stall = gprof_interval_seek(stalls, from_ns);
         stall && stall->end_ns <= to_ns; stall = gprof_interval_next(stalls)) {
        gprof_gap_blame_host(self, from_ns, stall->start_ns);
        gprof_gap_blame_stall(self, stall,
                              GPROF_MIN(GPROF_MAX(from_ns, stall->start_ns), stall->end_ns));
        from_ns = GPROF_MAX(from_ns, stall->end_ns);
    }
    gprof_gap_blame_host(self, from_ns, to_ns);
}

static void blame_driver(gprof_gap *self, uint64_t from_ns)
{
    gprof_gap_device *device = self->device;
    const gprof_gap_command *next = self->next;
    const uint64_t ns = next->start_ns - from_ns;
    gprof_blame why = {next->first_launch ? GPROF_IDLE_FIRST_LAUNCH : GPROF_IDLE_LAUNCH,
                       self->blamed, next->path};
    uint32_t removers = 0;
    if (ns >= GPROF_LONG_PAUSE_NS) {
        /* However slow a round trip is, it is the cost of whatever asked for it. */
        const bool is_round_trip =
            why.habit != GPROF_NO_HABIT && why.habit != gprof_habit_tiny_kernels;
        why.habit = next->first_launch ? gprof_habit_builds
                    : is_round_trip    ? why.habit
                                       : gprof_habit_late_starts;
        removers |= next->first_launch ? GPROF_HABIT_BIT(gprof_habit_builds) : 0;
    } else if (next->enqueue_ns >= self->from_ns) {
        device->latency_ns = device->latency_ns ? (7 * device->latency_ns + ns) / 8 : ns;
    }
    if (why.habit == gprof_habit_builds || why.habit == gprof_habit_late_starts) {
        gprof_gap_count_habit(self, why.habit, why.path);
    }
    const uint64_t idle_ns = gprof_gap_blame(self, &why, from_ns, next->start_ns, true);
    /* A command that had long been queued would have started no sooner for an earlier host. */
    const uint64_t queued_ns = self->from_ns - GPROF_MIN(next->enqueue_ns, self->from_ns);
    if (queued_ns <= 2 * device->latency_ns) {
        gprof_leads_win(&device->leads, removers, idle_ns);
        gprof_leads_hide_start(&device->leads, self->habit, idle_ns);
        return;
    }
    for (uint32_t left = removers | GPROF_HABIT_BIT(self->habit); left; left &= left - 1) {
        gprof_figure_add(&device->account->habits[__builtin_ctz(left)].gain_ns, self->standing,
                         idle_ns);
    }
}

static bool touches_a_break(const gprof_gaps *gaps, uint64_t from_ns, uint64_t to_ns)
{
    if (GPROF_LIKELY(from_ns >= gaps->breaks_end_ns)) {
        return false;
    }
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

static void take_gap(gprof_gap *self)
{
    gprof_gap_device *device = self->device;
    const gprof_gap_command *next = self->next;
    const uint64_t from_ns = self->from_ns;
    const bool is_idle = next->start_ns > from_ns;
    if (from_ns == 0 || (is_idle && touches_a_break(self->gaps, from_ns, next->start_ns))) {
        gprof_leads_lose(&device->leads, 0);
        return;
    }
    const uint64_t submitted_ns = GPROF_MIN(next->enqueue_ns, next->start_ns);
    if (is_idle && (device->unsure_queues ||
                    (submitted_ns > from_ns && from_ns < next->thread->stalls.forgotten_ns))) {
        const uint64_t early_ns = gprof_gap_early_ns(self, from_ns, next->start_ns);
        device->account->unknown_ns.apart += early_ns;
        gprof_figure_add(&device->account->unknown_ns, self->standing,
                         next->start_ns - from_ns - early_ns);
        gprof_leads_lose(&device->leads, 0);
        return;
    }
    self->own_ns = is_idle ? GPROF_MIN(next->own_idle_ns, next->start_ns - from_ns) : 0;
    blame_until_submitted(self, GPROF_MIN(device->last_enqueue_ns, from_ns), submitted_ns);
    if (is_idle) {
        device->last_gap_end_ns = next->start_ns;
        blame_driver(self, GPROF_MAX(submitted_ns, from_ns));
    }
}

/* Small transfers in a row could be one. So could a step's small uploads, or be arguments. */
static bool is_gatherable(const gprof_gap_device *device, const gprof_gap_command *command)
{
    if (!command->is_small || !device->has_run_kernels) {
        return false;
    }
    const bool is_next_in_row = device->last.is_small &&
                                device->last.direction == command->direction &&
                                device->last_serial == command->step;
    const bool is_further_upload = command->direction == GPROF_DIRECTION_TO_DEVICE &&
                                   !(command->flags & GPROF_FLAG_BLOCKING) &&
                                   device->upload_turn == command->turn;
    return is_next_in_row || is_further_upload;
}

GPROF_INLINE void spare(const gprof_gap *self, gprof_habit_kind habit, uint64_t ns)
{
    gprof_figure_add(&self->device->account->habits[habit].removed_ns, self->standing, ns);
    gprof_leads_spare(&self->device->leads, habit, ns);
}

/* The device's time in a command that is part of a habit. */
static void take_work(const gprof_gap *self, uint64_t ns)
{
    gprof_device_account *account = self->device->account;
    const gprof_gap_command *command = self->next;
    gprof_gap_device *device = self->device;
    if (command->is_launch && ns < TINY_KERNEL_NS) {
        device->shortest_ns = GPROF_MIN(device->shortest_ns, command->end_ns - command->start_ns);
        if (self->habit == gprof_habit_tiny_kernels) {
            spare(self, self->habit, GPROF_MIN(ns, START_COST_IN_SHORTEST * device->shortest_ns));
        }
    } else if (command->is_small) {
        spare(self, gprof_habit_small_transfers, ns);
    }
    const bool was_late = !self->has_synced && command->start_ns > self->from_ns;
    if (self->habit == GPROF_NO_HABIT || (self->habit == gprof_habit_tiny_kernels && !was_late)) {
        return;
    }
    gprof_gap_count_habit(self, self->habit, command->path);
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
    const gprof_outline *step = gprof_outline_of(&gaps->outlines, serial);
    return step->is_sampled ? 0 : step->weight;
}

/* After steps that were not chosen, the device's time counts from where this step's period begins,
 * so that the host's work before its first command is not lost. */
static void resume_after_left_out(const gprof_gap *self)
{
    gprof_gap_device *device = self->device;
    const gprof_gap_command *command = self->next;
    const gprof_outline *step = self->outline;
    if (step->held_until_ns && step->ended) {
        const uint64_t from_ns = GPROF_MIN(
            GPROF_MAX(step->held_until_ns, step->start_ns - step->gap_ns), command->start_ns);
        device->busy_until_ns = GPROF_MAX(device->busy_until_ns, from_ns);
        device->last_enqueue_ns =
            GPROF_MAX(device->last_enqueue_ns, GPROF_MIN(from_ns, command->enqueue_ns));
        gprof_leads_lose(&device->leads, 0);
    }
}

/* `weight` is that of the command's step. */
static void take_timed(gprof_gap *self, uint32_t weight, bool can_be_gathered)
{
    const gprof_gaps *gaps = self->gaps;
    const gprof_gap_command *command = self->next;
    gprof_gap_device *device = self->device;
    /* With no steps, start-up is whatever leads up to a kernel's first launch. */
    const uint64_t steady_from_ns = gaps->steps->steady_from_ns;
    const bool is_steady = command->is_steady &&
                           (steady_from_ns || (!command->first_launch && device->has_run_kernels));
    const gprof_standing own_standing = gprof_standing_of(is_steady, weight);
    self->standing = own_standing;
    self->spent_from_ns = is_steady ? steady_from_ns : UINT64_MAX;
    self->is_boundary = command->step != device->last_serial;
    if (GPROF_UNLIKELY(self->is_boundary)) {
        resume_after_left_out(self);
        self->standing = gprof_standing_of(is_steady, weight_of(gaps, device->last_serial));
    }
    if (GPROF_UNLIKELY(!gprof_standings_match(self->standing, device->leads.standing))) {
        gprof_leads_move(&device->leads, self->standing);
    }
    self->from_ns = device->busy_until_ns;
    self->habit = can_be_gathered                                 ? gprof_habit_small_transfers
                  : device->last_was_launch && command->is_launch ? gprof_habit_tiny_kernels
                                                                  : GPROF_NO_HABIT;
    self->blamed = self->habit;
    self->has_synced = self->sync_is_small = self->has_blamed_gprof = false;
    self->credit_ns = 0;
    take_gap(self);

    self->standing = own_standing;
    if (command->end_ns > device->busy_until_ns) {
        const uint64_t ns = command->end_ns - GPROF_MAX(command->start_ns, device->busy_until_ns);
        take_work(self, ns);
        gprof_figure_add(&device->account->busy_ns, self->standing, ns);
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
    device->last_was_launch = command->is_launch;
    device->has_run_kernels |= command->kind != GPROF_RECORD_COPY;
    if (GPROF_UNLIKELY(command->step != device->last_serial)) {
        device->step_commands = 0;
        device->last_serial = command->step;
        device->last_step = command->step ? command->step : device->last_step;
    }
    device->step_commands++;
    if (command->direction == GPROF_DIRECTION_TO_DEVICE) {
        device->upload_turn = command->turn;
    }
    device->last_enqueue_ns = GPROF_MAX(device->last_enqueue_ns, command->enqueue_ns);
    command->thread->last_enqueue_ns =
        GPROF_MAX(command->thread->last_enqueue_ns, command->enqueue_ns);
}

static void take_command(gprof_gap *self, const gprof_gap_command *command, uint32_t weight)
{
    gprof_gap_queue *queue = command->queue;
    gprof_gap_device *device = queue->device;
    const bool can_be_gathered = is_gatherable(device, command);
    self->gaps->late += command->start_ns < device->last_gap_end_ns;
    if (command->flags & GPROF_FLAG_TIMED) {
        self->device = device;
        self->next = command;
        take_timed(self, weight, can_be_gathered);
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

void gprof_gaps_take(gprof_gaps *gaps, const gprof_gap_command *commands, size_t count)
{
    gprof_gap gap = {.gaps = gaps};
    for (const gprof_gap_command *next = commands, *end = commands + count; next < end;) {
        const uint64_t serial = next->step;
        const uint32_t weight = weight_of(gaps, serial);
        gap.step = gprof_step_with_serial(gaps->steps, serial);
        gap.outline = gprof_outline_of(&gaps->outlines, serial);
        const uint64_t period_ns = gprof_period_start_ns(&gaps->outlines, serial);
        gap.plain_from_ns = GPROF_MAX(period_ns, gaps->steps->steady_from_ns);
        for (; next < end && next->step == serial; next++) {
            take_command(&gap, next, weight);
        }
    }
}
