#include "analysis/parts/idle/intake.h"

#include "analysis/parts/idle/gaps.h"
#include "analysis/parts/idle/waiting.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

/* Commands must have their turn while their steps and their threads' past are still kept. So they
 * wait for no more than so many messages, or steps. */
#define PATIENCE (3 * GPROF_WAITING_LIMIT)
#define STEPS_OF_WAITING (GPROF_STEP_WINDOW / 4)

#define ROW_LIMIT 16384 /* of threads, and of queues */

struct gprof_intake {
    gprof_cost *cost;
    gprof_waiting waiting;
    size_t patience; /* what is left of it */
    uint64_t settled_step;
    gprof_host_thread *thread; /* these two were looked up last; or NULL */
    gprof_gap_queue *queue;
    gprof_interval_budget budget;
    uint64_t arrivals;     /* of threads and queues */
    uint64_t swept;        /* how many had come when old ones last made way */
    uint64_t forgotten_ns; /* the last stall of any thread that made way */
    gprof_gaps gaps;
    gprof_table threads;
    gprof_table devices;
};

gprof_intake *gprof_intake_create(gprof_step_window *window, gprof_idle_account *account,
                                  gprof_cost *cost)
{
    gprof_intake *self = XCNEW(gprof_intake);
    self->cost = cost;
    self->patience = PATIENCE;
    self->gaps.steps = self->gaps.outlines.window = window;
    self->gaps.account = account;
    self->gaps.queues = GPROF_TABLE(gprof_gap_queue, ROW_LIMIT);
    self->threads = GPROF_TABLE(gprof_host_thread, ROW_LIMIT);
    self->devices = GPROF_TABLE(gprof_gap_device, ROW_LIMIT);
    return self;
}

/* Takes all but the latest `keep` commands, before which others may yet turn up. */
static void settle(gprof_intake *self, size_t keep)
{
    gprof_waiting *waiting = &self->waiting;
    gprof_waiting_order(waiting, &self->devices);
    if (waiting->count) {
        gprof_gaps_take(&self->gaps, waiting->commands, waiting->count - keep);
    }
    gprof_waiting_keep(waiting, keep);
    self->patience = PATIENCE;
    self->settled_step = self->gaps.outlines.newest;

    uint64_t needed_ns = UINT64_MAX;
    GPROF_TABLE_EACH (gprof_gap_device, device, &self->devices) {
        needed_ns = GPROF_MIN(needed_ns, GPROF_MIN(device->busy_until_ns, device->last_enqueue_ns));
    }
    self->budget.needed_from_ns = needed_ns;
}

static void drop_thread(gprof_intake *self, gprof_host_thread *thread)
{
    const gprof_interval *last = gprof_interval_at(&thread->stalls, thread->stalls.count - 1);
    self->forgotten_ns = GPROF_MAX(self->forgotten_ns, last ? last->end_ns : 0);
    gprof_interval_clear(&thread->stalls, &self->budget);
    gprof_interval_clear(&thread->ranges, &self->budget);
    gprof_table_remove(&self->threads, thread);
}

/* A trace does not say when a thread or a queue ends, so those that have long been silent go. */
static void make_room(gprof_intake *self)
{
    settle(self, self->waiting.count / 4);
    for (size_t i = 0; i < self->waiting.count; i++) {
        const gprof_gap_command *command = &self->waiting.commands[i];
        command->thread->aging.used = command->queue->aging.used = self->arrivals;
    }
    GPROF_TABLE_EACH (gprof_host_thread, thread, &self->threads) {
        if (thread->aging.used <= self->swept) {
            drop_thread(self, thread);
        }
    }
    GPROF_TABLE_EACH (gprof_gap_queue, queue, &self->gaps.queues) {
        if (queue->aging.used <= self->swept) {
            queue->device->unsure_queues -= queue->unsure_from_ns != 0;
            gprof_table_remove(&self->gaps.queues, queue);
        }
    }
    self->swept = self->arrivals;
    self->thread = NULL;
    self->queue = NULL;
}

static gprof_host_thread *look_up_thread(gprof_intake *self, uint32_t tid)
{
    gprof_host_thread *thread = gprof_table_by_key(&self->threads, tid, 0, 0);
    if (GPROF_UNLIKELY(thread->aging.used == 0)) {
        /* It may be one that made way, or one too many. Gaps from before this are then unknown. */
        thread->stalls.forgotten_ns = thread->aging.row.name ? UINT64_MAX : self->forgotten_ns;
        self->arrivals++;
    }
    thread->aging.used = self->arrivals + 1;
    return self->thread = thread;
}

GPROF_INLINE gprof_host_thread *thread_of(gprof_intake *self, uint32_t tid)
{
    gprof_host_thread *last = self->thread;
    return GPROF_LIKELY(last && last->aging.row.key[0] == tid) ? last : look_up_thread(self, tid);
}

static gprof_gap_device *device_of(gprof_intake *self, uint32_t id)
{
    gprof_gap_device *device = gprof_table_by_key(&self->devices, id, 0, 0);
    if (!device->account) {
        device->account = gprof_table_by_key(&self->gaps.account->devices, id, 0, 0);
        device->account->first_slot = id * GPROF_SLOTS_OF_A_DEVICE;
        device->leads.account = device->account;
        device->shortest_ns = UINT32_MAX;
    }
    return device;
}

static gprof_gap_queue *look_up_queue(gprof_intake *self, uint64_t id, uint32_t device)
{
    /* A queue has one device, but commands that name no queue may be any device's. */
    gprof_gap_queue *queue = gprof_table_by_key(&self->gaps.queues, id, id ? 0 : device, 0);
    if (GPROF_UNLIKELY(!queue->device)) {
        queue->device = device_of(self, device);
        self->arrivals++;
    }
    queue->aging.used = self->arrivals + 1;
    self->queue = id ? queue : NULL;
    return queue;
}

GPROF_INLINE gprof_gap_queue *queue_of(gprof_intake *self, uint64_t id, uint32_t device)
{
    gprof_gap_queue *last = self->queue;
    return GPROF_LIKELY(last && last->aging.row.key[0] == id) ? last
                                                              : look_up_queue(self, id, device);
}

/* Takes what a command says of the overhead budget's draws. Returns false if it is no work of its
 * own: the command buffer that holds an untimed command covers it. */
static bool take_odd_command(gprof_intake *self, const gprof_idle_message *message)
{
    const uint32_t flags = message->flags;
    const bool is_work = !(flags & GPROF_FLAG_NO_WORK) &&
                         (flags & GPROF_FLAG_TIMED || !(flags & GPROF_FLAG_REPLAYED));
    if (message->step) {
        gprof_outline *step = gprof_outline_add(&self->gaps.outlines, message->step);
        step->is_sampled |= flags & GPROF_FLAG_SAMPLED_OUT && message->kind != GPROF_RECORD_COMMAND;
        step->weight = is_work ? GPROF_MAX(step->weight, message->command.weight) : step->weight;
    }
    return is_work;
}

GPROF_INLINE void take_command(gprof_intake *self, const gprof_idle_message *message)
{
    const uint32_t flags = message->flags;
    const uint64_t own_idle_ns =
        flags & GPROF_FLAG_TIMED ? gprof_cost_take_command(self->cost, self->gaps.steps, message)
                                 : 0;
    const bool is_plain = (flags & (GPROF_FLAG_TIMED | GPROF_FLAG_NO_WORK)) == GPROF_FLAG_TIMED &&
                          message->command.weight <= 1;
    if (GPROF_UNLIKELY(!is_plain) && !take_odd_command(self, message)) {
        return;
    }
    self->gaps.trains |= message->trains;
    gprof_gap_queue *queue = queue_of(self, message->command.queue, message->command.device);
    gprof_host_thread *thread = thread_of(self, message->tid);
    const bool crosses_bus = message->direction == GPROF_DIRECTION_TO_DEVICE ||
                             message->direction == GPROF_DIRECTION_TO_HOST;
    gprof_gap_command *command = gprof_waiting_add(&self->waiting, message->start_ns);
    command->start_ns = message->start_ns;
    command->end_ns = message->end_ns;
    command->step = message->step;
    command->path = message->path;
    command->enqueue_ns = message->command.enqueue_ns;
    command->own_idle_ns = own_idle_ns;
    command->queue = queue;
    command->thread = thread;
    command->flags = flags;
    command->kind = message->kind;
    command->direction = message->direction;
    command->first_launch = message->first_launch;
    command->is_steady = message->is_steady;
    command->is_launch = !crosses_bus;
    command->is_small = crosses_bus && message->has_few_bytes;
    command->is_last_read = false;
    if (GPROF_UNLIKELY(self->waiting.count == GPROF_WAITING_LIMIT)) {
        self->patience = 1;
    }
}

/* A build or an allocation in a steady step, whether or not a device stood idle for it. */
static gprof_idle_place *host_place(gprof_intake *self, const gprof_idle_message *message,
                                    gprof_habit_kind habit)
{
    gprof_idle_place *place =
        gprof_idle_place_search(self->gaps.account, NULL, GPROF_IDLE_COUNT, habit, message->path);
    place->ns.steady += message->end_ns - message->start_ns;
    return place;
}

GPROF_INLINE void take_stall(gprof_intake *self, const gprof_idle_message *message)
{
    const uint32_t cause = message->stall.cause;
    gprof_cost_take_stall(self->cost, message);
    gprof_host_thread *thread = thread_of(self, message->tid);
    if (!thread->aging.row.name) {
        *gprof_interval_add(&thread->stalls, &self->budget) = (gprof_interval){
            .start_ns = message->start_ns,
            .end_ns = message->end_ns,
            .path = message->path,
            .stall = {message->stall.queue, cause,
                      (uint32_t)GPROF_MIN(message->stall.own_ns, UINT32_MAX)},
        };
    }
    if ((cause == GPROF_STALL_BUILD || cause == GPROF_STALL_ALLOCATION) && message->is_steady &&
        message->step) {
        const bool is_build = cause == GPROF_STALL_BUILD;
        host_place(self, message, is_build ? gprof_habit_builds : gprof_habit_allocations)
            ->count.steady++;
    }
}

static void take_range(gprof_intake *self, const gprof_idle_message *message)
{
    gprof_host_thread *thread = thread_of(self, message->tid);
    if (!thread->aging.row.name) {
        gprof_interval_add_range(&thread->ranges, &self->budget, message->start_ns, message->end_ns,
                                 message->path);
    }
}

static void take_break(gprof_intake *self, const gprof_idle_message *message)
{
    gprof_gaps *gaps = &self->gaps;
    /* Commands must have their turn while the breaks among them are still remembered. */
    if (gaps->break_count % (GPROF_BREAK_MEMORY / 2) == GPROF_BREAK_MEMORY / 2 - 1) {
        settle(self, self->waiting.count / 4);
    }
    gaps->breaks[gaps->break_count++ % GPROF_BREAK_MEMORY] =
        (gprof_gap_break){message->start_ns, message->end_ns};
    gaps->breaks_end_ns = GPROF_MAX(gaps->breaks_end_ns, message->end_ns);
}

static void take_step(gprof_intake *self, const gprof_idle_message *message)
{
    gprof_outline *step = gprof_outline_add(&self->gaps.outlines, message->step);
    if (message->sort == GPROF_MESSAGE_STEP_GOES_ON) {
        step->start_ns = message->start_ns;
        step->held_until_ns = message->held_until_ns;
    } else if (!step->ended) {
        step->ended = true;
        step->start_ns = message->start_ns;
        step->end_ns = message->end_ns;
        step->gap_ns = GPROF_MIN(message->gap_ns, message->start_ns);
    }
    if (self->gaps.outlines.newest - self->settled_step >= STEPS_OF_WAITING) {
        settle(self, self->waiting.count / 4);
    }
}

GPROF_INLINE void take(gprof_intake *self, const gprof_idle_message *message)
{
    if (message->sort == GPROF_MESSAGE_COMMAND) {
        take_command(self, message);
    } else if (message->sort == GPROF_MESSAGE_STALL) {
        take_stall(self, message);
    } else if (message->sort == GPROF_MESSAGE_RANGE) {
        take_range(self, message);
    } else if (message->sort == GPROF_MESSAGE_ALLOCATION) {
        host_place(self, message, gprof_habit_allocations);
        self->gaps.account->steady_allocations++;
    } else if (message->sort == GPROF_MESSAGE_SPAN) {
        gprof_interval_unite(
            &self->gaps.requests, &self->budget,
            (gprof_interval){.start_ns = message->start_ns, .end_ns = message->end_ns});
    } else if (message->sort == GPROF_MESSAGE_BREAK) {
        take_break(self, message);
    } else {
        take_step(self, message);
    }
}

void gprof_intake_handle(void *intake, const void *messages, size_t count)
{
    gprof_intake *self = intake;
    const gprof_idle_message *message = messages;
    for (const gprof_idle_message *end = message + count; message < end; message++) {
        take(self, message);
        if (GPROF_UNLIKELY(self->arrivals - self->swept >= ROW_LIMIT / 4)) {
            make_room(self);
        }
        if (GPROF_UNLIKELY(--self->patience == 0)) {
            settle(self, self->waiting.count / 4);
        }
    }
}

const char *gprof_intake_end(gprof_intake *intake, uint64_t last_step_end_ns)
{
    /* What follows the last step, such as saving the result, is no more steady than start-up is. */
    for (size_t i = 0; i < intake->waiting.count && last_step_end_ns; i++) {
        gprof_gap_command *command = &intake->waiting.commands[i];
        if (command->step == 0 && command->enqueue_ns >= last_step_end_ns) {
            command->is_steady = false;
        }
    }
    settle(intake, 0);
    GPROF_TABLE_EACH (gprof_gap_device, device, &intake->devices) {
        gprof_leads_lose(&device->leads, 0);
    }
    gprof_idle_account_sum(intake->gaps.account);
    return intake->gaps.late           ? "some commands came too far out of order to be placed"
           : intake->gaps.queues.other ? "too many queues were in use at once"
                                       : NULL;
}

void gprof_intake_free(gprof_intake *intake)
{
    if (!intake) {
        return;
    }
    GPROF_TABLE_EACH (gprof_host_thread, thread, &intake->threads) {
        drop_thread(intake, thread);
    }
    gprof_interval_clear(&intake->gaps.requests, &intake->budget);
    gprof_table_clear(&intake->devices);
    gprof_table_clear(&intake->gaps.queues);
    gprof_waiting_clear(&intake->waiting);
    free(intake->gaps.outlines.ring);
    free(intake);
}
