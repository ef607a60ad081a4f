/* Device idle time. Commands come as they complete, so they wait here to be put in order of start,
 * beside what each host thread was doing. */
#include "analysis/parts/idle/gaps.h"
#include "analysis/parts/idle/losses.h"
#include "analysis/parts/idle/waiting.h"

#include <stdlib.h>

#define PRESSURE_LIMIT (3 * GPROF_WAITING_LIMIT)
#define ROW_LIMIT 16384 /* of threads, and of queues */
#define SHORTEST_RANGE_NS 10000
#define SMALL_TRANSFER_BYTES (16 * GPROF_KIB)

/* What belongs to the trace being read. */
typedef struct this_trace {
    gprof_interval_budget budget;
    uint64_t arrivals;     /* of threads and queues */
    uint64_t swept;        /* how many had come when old ones last made way */
    uint64_t forgotten_ns; /* the last stall of any thread that made way */
    uint64_t last_step_end_ns;
    bool has_holes; /* whole commands may be missing */
} this_trace;

typedef struct idle {
    this_trace trace;
    gprof_gaps gaps;
    gprof_idle_account account;
    gprof_losses losses;
    gprof_table threads;
    gprof_table devices;

    size_t pressure; /* how much has come since commands were last settled */
    uint64_t settled_step;
    gprof_waiting waiting;
} idle;

static void begin(void *state, gprof_analysis *analysis)
{
    idle *self = state;
    gprof_idle_account_begin(&self->account);
    self->gaps.steps = &analysis->steps;
    self->gaps.account = &self->account;
    self->gaps.queues = GPROF_TABLE(gprof_gap_queue, ROW_LIMIT);
    self->threads = GPROF_TABLE(gprof_host_thread, ROW_LIMIT);
    self->devices = GPROF_TABLE(gprof_gap_device, ROW_LIMIT);
}

/* Takes all but the latest `keep` commands, before which others may yet turn up. */
static void settle(idle *self, size_t keep)
{
    gprof_waiting *waiting = &self->waiting;
    gprof_waiting_order(waiting, &self->devices);
    if (waiting->count) {
        gprof_gaps_take(&self->gaps, waiting->commands, waiting->count - keep);
    }
    gprof_waiting_keep(waiting, keep);
    self->pressure = 0;
    self->settled_step = self->gaps.steps->newest;

    uint64_t needed_ns = UINT64_MAX;
    GPROF_TABLE_EACH (gprof_gap_device, device, &self->devices) {
        needed_ns = GPROF_MIN(needed_ns, GPROF_MIN(device->busy_until_ns, device->last_enqueue_ns));
    }
    self->trace.budget.needed_from_ns = needed_ns;
}

static void drop_thread(idle *self, gprof_host_thread *thread)
{
    const gprof_interval *last = gprof_interval_at(&thread->stalls, thread->stalls.count - 1);
    self->trace.forgotten_ns = GPROF_MAX(self->trace.forgotten_ns, last ? last->end_ns : 0);
    gprof_interval_clear(&thread->stalls, &self->trace.budget);
    gprof_interval_clear(&thread->ranges, &self->trace.budget);
    gprof_table_remove(&self->threads, thread);
}

/* A trace does not say when a thread or a queue ends, so those that have long been silent go. */
static void make_room(idle *self)
{
    this_trace *trace = &self->trace;
    settle(self, self->waiting.count / 4);
    for (size_t i = 0; i < self->waiting.count; i++) {
        self->waiting.commands[i].thread->aging.used = self->waiting.commands[i].queue->aging.used =
            trace->arrivals;
    }
    GPROF_TABLE_EACH (gprof_host_thread, thread, &self->threads) {
        if (thread->aging.used <= trace->swept) {
            drop_thread(self, thread);
        }
    }
    GPROF_TABLE_EACH (gprof_gap_queue, queue, &self->gaps.queues) {
        if (queue->aging.used <= trace->swept) {
            queue->device->unsure_queues -= queue->unsure_from_ns != 0;
            gprof_table_remove(&self->gaps.queues, queue);
        }
    }
    trace->swept = trace->arrivals;
}

static gprof_host_thread *thread_of(idle *self, const gprof_record *record)
{
    gprof_host_thread *thread = gprof_table_by_key(&self->threads, record->tid, 0, 0);
    if (GPROF_UNLIKELY(thread->aging.used == 0)) {
        /* It may be one that made way, or one too many. Gaps from before this are then unknown. */
        thread->stalls.forgotten_ns =
            thread->aging.row.name ? UINT64_MAX : self->trace.forgotten_ns;
        self->trace.arrivals++;
    }
    thread->aging.used = self->trace.arrivals + 1;
    return thread;
}

static gprof_gap_device *device_of(idle *self, uint32_t id)
{
    gprof_gap_device *device = gprof_table_by_key(&self->devices, id, 0, 0);
    if (!device->account) {
        device->account = gprof_table_by_key(&self->account.devices, id, 0, 0);
        device->leads.account = device->account;
        device->shortest_ns = UINT32_MAX;
    }
    return device;
}

static gprof_gap_queue *queue_of(idle *self, const gprof_record_command *command)
{
    /* A queue has one device, but commands that name no queue may be any device's. */
    gprof_gap_queue *queue = gprof_table_by_key(&self->gaps.queues, command->queue,
                                                command->queue ? 0 : command->device, 0);
    if (GPROF_UNLIKELY(!queue->device)) {
        queue->device = device_of(self, command->device);
        self->trace.arrivals++;
    }
    queue->aging.used = self->trace.arrivals + 1;
    return queue;
}

static void take_draw(idle *self, const gprof_item *item)
{
    const uint64_t serial = item->step->serial;
    const __auto_type draw = &self->gaps.draws[serial % GPROF_STEP_WINDOW];
    const uint32_t weight = (uint32_t)GPROF_MIN(item->record->command.weight, UINT32_MAX);
    draw->weight = draw->serial == serial ? GPROF_MAX(draw->weight, weight) : weight;
    draw->serial = serial;
}

static void take_command(idle *self, const gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    const gprof_record_command *command = &record->command;
    /* The command buffer that holds an untimed command covers it. */
    const bool is_covered =
        record->flags & GPROF_FLAG_REPLAYED && !(record->flags & GPROF_FLAG_TIMED);
    if (record->flags & GPROF_FLAG_NO_WORK || is_covered) {
        return;
    }
    if (command->weight > 1) {
        take_draw(self, item);
    }
    self->gaps.trains |=
        record->phase == GPROF_PHASE_BACKWARD || record->phase == GPROF_PHASE_UPDATE;
    const bool crosses_bus = command->direction == GPROF_DIRECTION_TO_DEVICE ||
                             command->direction == GPROF_DIRECTION_TO_HOST;
    *gprof_waiting_add(&self->waiting, record->start_ns) = (gprof_gap_command){
        .start_ns = record->start_ns,
        .end_ns = record->start_ns + item->ns,
        .enqueue_ns = command->enqueue_ns,
        .own_idle_ns = item->own_idle_ns,
        .step = item->step->serial,
        .path = gprof_path_of(analysis, record),
        .queue = queue_of(self, command),
        .thread = thread_of(self, record),
        .flags = record->flags,
        .kind = (uint8_t)record->kind,
        .direction = (uint8_t)command->direction,
        .is_launch = !crosses_bus,
        .first_launch = item->first_launch,
        .is_small = crosses_bus && record->bytes < SMALL_TRANSFER_BYTES,
        .is_steady = item->is_steady,
    };
}

/* A build or an allocation in a steady step, whether or not a device stood idle for it. */
static void take_host_habit(idle *self, const gprof_analysis *analysis, const gprof_item *item,
                            gprof_habit_kind habit)
{
    if (item->is_steady && item->step->serial) {
        const bool is_stall = item->record->kind == GPROF_RECORD_STALL;
        gprof_idle_place *place = gprof_idle_place_of(&self->account, NULL, GPROF_IDLE_COUNT, habit,
                                                      gprof_path_of(analysis, item->record));
        place->count.steady += is_stall;
        place->ns.steady += item->ns;
        self->account.steady_allocations += !is_stall;
    }
}

static void take_interval(idle *self, const gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    gprof_host_thread *thread = thread_of(self, record);
    gprof_interval interval = {.start_ns = record->start_ns,
                               .end_ns = record->start_ns + item->ns,
                               .path = gprof_path_of(analysis, record)};
    if (thread->aging.row.name) {
        return;
    }
    if (record->kind == GPROF_RECORD_STALL) {
        interval.stall.queue = record->stall.queue;
        interval.stall.cause = record->stall.cause;
        interval.stall.own_ns = (uint32_t)GPROF_MIN(record->stall.own_ns, UINT32_MAX);
        *gprof_interval_add(&thread->stalls, &self->trace.budget) = interval;
    } else {
        gprof_interval_add_range(&thread->ranges, &self->trace.budget, interval);
    }
}

static void take_stall(idle *self, const gprof_analysis *analysis, const gprof_item *item)
{
    const uint32_t cause = item->record->stall.cause;
    take_interval(self, analysis, item);
    if (cause == GPROF_STALL_BUILD || cause == GPROF_STALL_ALLOCATION) {
        take_host_habit(self, analysis, item,
                        cause == GPROF_STALL_BUILD ? gprof_habit_builds : gprof_habit_allocations);
    }
}

static void take_break(idle *self, const gprof_record *record)
{
    gprof_gaps *gaps = &self->gaps;
    /* Commands must have their turn while the breaks among them are still remembered. */
    if (gaps->break_count % (GPROF_BREAK_MEMORY / 2) == GPROF_BREAK_MEMORY / 2 - 1) {
        settle(self, self->waiting.count / 4);
    }
    gaps->breaks[gaps->break_count++ % GPROF_BREAK_MEMORY] =
        (gprof_gap_break){record->start_ns, record->end_ns};
    gaps->breaks_end_ns = GPROF_MAX(gaps->breaks_end_ns, record->end_ns);
}

static void end_trace(idle *self, gprof_analysis *analysis, const gprof_record_end *end)
{
    this_trace *trace = &self->trace;
    gprof_gaps *gaps = &self->gaps;
    /* What follows the last step, such as saving the result, is no more steady than start-up is. */
    for (size_t i = 0; i < self->waiting.count && trace->last_step_end_ns; i++) {
        gprof_gap_command *command = &self->waiting.commands[i];
        command->is_steady &= command->step != 0 || command->enqueue_ns < trace->last_step_end_ns;
    }
    settle(self, 0);
    GPROF_TABLE_EACH (gprof_gap_device, device, &self->devices) {
        gprof_leads_lose(&device->leads, 0);
    }
    gprof_idle_account_sum(&self->account);
    const char *why_unknown = trace->has_holes || end->lost > 0 ? "missing records could explain it"
                              : gaps->late ? "some commands came too far out of order to be placed"
                              : gaps->queues.other ? "too many queues were in use at once"
                                                   : NULL;
    const uint64_t from_ns = GPROF_MIN(analysis->steps.steady_from_ns, trace->last_step_end_ns);
    gprof_losses_end_trace(&self->account, analysis, !why_unknown,
                           trace->last_step_end_ns - from_ns);
    gprof_idle_account_end_trace(&self->account, analysis, why_unknown);

    GPROF_TABLE_EACH (gprof_host_thread, thread, &self->threads) {
        drop_thread(self, thread);
    }
    gprof_interval_clear(&gaps->requests, &trace->budget);
    gprof_table_clear(&self->devices);
    gprof_table_clear(&gaps->queues);
    gprof_waiting_clear(&self->waiting);
    gaps->break_count = gaps->breaks_end_ns = 0;
    gaps->late = 0;
    gaps->trains = false;
    *trace = (this_trace){0};
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    idle *self = state;
    this_trace *trace = &self->trace;
    const gprof_record *record = item->record;
    switch (record->kind) {
    case GPROF_RECORD_RANGE:
        if (item->ns < SHORTEST_RANGE_NS) {
            return;
        }
        take_interval(self, analysis, item);
        break;
    case GPROF_RECORD_STALL:
        take_stall(self, analysis, item);
        break;
    case GPROF_RECORD_SPAN:
        gprof_interval_unite(
            &self->gaps.requests, &trace->budget,
            (gprof_interval){.start_ns = record->start_ns, .end_ns = record->start_ns + item->ns});
        break;
    case GPROF_RECORD_ALLOC:
        if (record->memory.pool_id == 0 && !(record->flags & GPROF_FLAG_CUT)) {
            take_host_habit(self, analysis, item, gprof_habit_allocations);
        }
        return;
    case GPROF_RECORD_SWITCH:
        take_break(self, record);
        break;
    case GPROF_RECORD_NOTE:
        if (item->ns != 0) {
            take_break(self, record); /* a note that lasts is a hole */
        }
        trace->has_holes |=
            strcmp(record->name, "damaged") == 0 || strcmp(record->name, "thread_unrecorded") == 0;
        break;
    case GPROF_RECORD_END:
        end_trace(self, analysis, &record->end);
        break;
    case GPROF_RECORD_STEP:
        trace->last_step_end_ns = GPROF_MAX(trace->last_step_end_ns, record->end_ns);
        self->account.steady_steps += item->is_steady;
        break;
    default:
        take_command(self, analysis, item);
        break;
    }
    if (GPROF_UNLIKELY(trace->arrivals - trace->swept >= ROW_LIMIT / 4)) {
        make_room(self);
    }
    /* Commands must have their turn while their steps and their threads' past are still kept. */
    if (self->waiting.count == GPROF_WAITING_LIMIT || ++self->pressure >= PRESSURE_LIMIT ||
        analysis->steps.newest - self->settled_step >= GPROF_STEP_WINDOW / 4) {
        settle(self, self->waiting.count / 4);
    }
}

static void retire(void *state, gprof_analysis *analysis, const gprof_step *step)
{
    gprof_losses_take_step(&((idle *)state)->losses, analysis, step);
}

static void finish(void *state, gprof_analysis *analysis)
{
    idle *self = state;
    gprof_losses_finish(&self->losses, self->account.losses);
    gprof_idle_account_finish(&self->account, analysis);
}

const gprof_part gprof_idle_part = {
    .size = sizeof(idle),
    .kinds = GPROF_COMMAND_KINDS | GPROF_KIND(RANGE) | GPROF_KIND(STALL) | GPROF_KIND(STEP) |
             GPROF_KIND(SPAN) | GPROF_KIND(ALLOC) | GPROF_KIND(SWITCH) | GPROF_KIND(NOTE) |
             GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .retire = retire,
    .finish = finish,
};
