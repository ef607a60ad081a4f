/* Device idle time, and gprof's own cost, which is one of its causes. Both are worked out in a
 * lane.
 */
#include "analysis/parts/idle/intake.h"
#include "analysis/parts/idle/losses.h"

#include <gprof/switches.h>
#include <libiberty/libiberty.h>

#define SHORTEST_RANGE_NS 10000
#define SMALL_TRANSFER_BYTES (16 * GPROF_KIB)

/* What the lane works on. It lies apart from the rest, which another thread writes meanwhile. */
typedef struct lane_state {
    gprof_intake *intake; /* until the trace's end */
    gprof_idle_account account;
    gprof_cost cost;
} lane_state;

typedef struct idle {
    gprof_lane lane;
    lane_state *behind;
    uint64_t last_serial; /* of the last command's step */
    uint64_t last_step_end_ns;
    uint64_t steady_steps;
    bool has_holes; /* whole commands may be missing */
    bool has_dumps;
    gprof_losses losses;
} idle;

GPROF_INLINE gprof_idle_message *tell(idle *self, gprof_idle_sort sort, const gprof_item *item)
{
    gprof_idle_message *message = gprof_lane_push(&self->lane, sizeof *message);
    const uint64_t start_ns = item->record->start_ns;
    message->sort = (uint8_t)sort;
    message->start_ns = start_ns;
    message->end_ns = start_ns + item->ns;
    return message;
}

static void tell_of_step(idle *self, const gprof_step *step)
{
    self->last_serial = step->serial;
    if (step->serial) {
        gprof_idle_message *message = gprof_lane_push(&self->lane, sizeof *message);
        message->sort = GPROF_MESSAGE_STEP_GOES_ON;
        message->step = step->serial;
        message->start_ns = step->start_ns;
        message->held_until_ns = step->held_until_ns;
    }
}

static void take_command(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    idle *self = state;
    if (GPROF_UNLIKELY(item->step->serial != self->last_serial)) {
        tell_of_step(self, item->step);
    }
    gprof_idle_message *message = tell(self, GPROF_MESSAGE_COMMAND, item);
    const gprof_record *record = item->record;
    const gprof_record_command *command = &record->command;
    message->step = self->last_serial;
    message->path = item->path;
    message->tid = record->tid;
    message->flags = record->flags;
    message->kind = (uint8_t)record->kind;
    message->is_steady = item->is_steady;
    message->first_launch = item->first_launch;
    message->direction = (uint8_t)command->direction;
    message->has_few_bytes = record->bytes < SMALL_TRANSFER_BYTES;
    message->trains = record->phase == GPROF_PHASE_BACKWARD || record->phase == GPROF_PHASE_UPDATE;
    message->command.enqueue_ns = command->enqueue_ns;
    message->command.queued_ns = command->queued_ns;
    message->command.queue = command->queue;
    message->command.host_cost_ns = command->host_cost_ns;
    message->command.device_cost_ns = command->device_cost_ns;
    message->command.device = command->device;
    message->command.weight = (uint32_t)GPROF_MIN(command->weight, UINT32_MAX);
}

static void take_range(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    if (item->ns >= SHORTEST_RANGE_NS) {
        gprof_idle_message *message = tell(state, GPROF_MESSAGE_RANGE, item);
        message->path = item->path;
        message->tid = item->record->tid;
    }
}

static void take_stall(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    gprof_idle_message *message = tell(state, GPROF_MESSAGE_STALL, item);
    const gprof_record *record = item->record;
    message->step = item->step->serial;
    message->path = item->path;
    message->tid = record->tid;
    message->is_steady = item->is_steady;
    message->stall.queue = record->stall.queue;
    message->stall.own_ns = record->stall.own_ns;
    message->stall.cause = record->stall.cause;
}

static void take_allocation(void *state, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    if (record->memory.pool_id == 0 && item->is_steady && item->step->serial) {
        const gprof_path *path = gprof_path_of(analysis, record);
        tell(state, GPROF_MESSAGE_ALLOCATION, item)->path = path;
    }
}

static void take_step(idle *self, const gprof_item *item)
{
    self->last_step_end_ns = GPROF_MAX(self->last_step_end_ns, item->record->end_ns);
    self->steady_steps += item->is_steady;
    if (item->step->serial) {
        gprof_idle_message *message = tell(self, GPROF_MESSAGE_STEP_ENDS, item);
        message->step = item->step->serial;
        message->gap_ns = item->record->range.gap_ns;
    }
}

static void take_note(idle *self, const gprof_item *item)
{
    if (item->ns != 0) {
        tell(self, GPROF_MESSAGE_BREAK, item); /* a note that lasts is a hole */
    }
    const char *code = item->record->name;
    self->has_holes |= strcmp(code, "damaged") == 0 || strcmp(code, "thread_unrecorded") == 0;
    self->last_serial = UINT64_MAX; /* after work that is left out, the next step has news */
}

static void end_trace(idle *self, gprof_analysis *analysis, const gprof_record_end *end)
{
    lane_state *behind = self->behind;
    gprof_cost_end_trace(&behind->cost, analysis);
    const char *why_unknown = gprof_intake_end(behind->intake, self->last_step_end_ns);
    gprof_intake_free(behind->intake);
    behind->intake = NULL;
    if (self->has_holes || end->lost > 0) {
        why_unknown = "missing records could explain it";
    }
    const uint64_t from_ns = GPROF_MIN(analysis->steps.steady_from_ns, self->last_step_end_ns);
    behind->account.steady_steps = self->steady_steps;
    gprof_losses_end_trace(&behind->account, analysis, !why_unknown,
                           self->last_step_end_ns - from_ns);
    gprof_idle_account_end_trace(&behind->account, analysis, why_unknown);
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    idle *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_STEP) {
        take_step(self, item);
    } else if (record->kind == GPROF_RECORD_SPAN) {
        tell(self, GPROF_MESSAGE_SPAN, item);
    } else if (record->kind == GPROF_RECORD_SWITCH) {
        self->has_dumps |= (record->switches.dump & GPROF_WAITING_DUMPS) != 0;
        tell(self, GPROF_MESSAGE_BREAK, item);
    } else if (record->kind == GPROF_RECORD_NOTE) {
        take_note(self, item);
    } else {
        end_trace(self, analysis, &record->end);
    }
}

static void handle(void *state, const void *messages, size_t count)
{
    if (count) {
        gprof_intake_handle(((lane_state *)state)->intake, messages, count);
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    idle *self = state;
    lane_state *behind = self->behind = XCNEW(lane_state);
    gprof_idle_account_begin(&behind->account);
    behind->intake = gprof_intake_create(&analysis->steps, &behind->account, &behind->cost);
    gprof_lane_open(&analysis->lanes, &self->lane, sizeof(gprof_idle_message), handle, behind);
    gprof_listen(analysis, self, GPROF_COMMAND_KINDS, take_command);
    gprof_listen(analysis, self, GPROF_KIND(RANGE), take_range);
    gprof_listen(analysis, self, GPROF_KIND(STALL), take_stall);
    gprof_listen(analysis, self, GPROF_KIND(ALLOC), take_allocation);
}

static void retire(void *state, gprof_analysis *analysis, const gprof_step *step)
{
    gprof_losses_take_step(&((idle *)state)->losses, analysis, step);
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)analysis;
    (void)from;
    idle *self = state;
    idle *later = later_state;
    self->has_dumps |= later->has_dumps;
    gprof_cost_merge(&self->behind->cost, &later->behind->cost);
    gprof_idle_account_merge(&self->behind->account, &later->behind->account);
    gprof_losses_merge(&self->losses, &later->losses);
}

static void finish(void *state, gprof_analysis *analysis)
{
    idle *self = state;
    gprof_cost_write(&self->behind->cost, self->has_dumps, analysis->document);
    gprof_losses_finish(&self->losses, self->behind->account.losses);
    gprof_idle_account_finish(&self->behind->account, analysis);
}

static void clear(void *state)
{
    lane_state *behind = ((idle *)state)->behind;
    gprof_intake_free(behind->intake);
    gprof_unprofiled_free(behind->cost.run);
    gprof_idle_account_clear(&behind->account);
    free(behind);
}

const gprof_part gprof_idle_part = {
    .size = sizeof(idle),
    .kinds = GPROF_KIND(STEP) | GPROF_KIND(SPAN) | GPROF_KIND(SWITCH) | GPROF_KIND(NOTE) |
             GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .retire = retire,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
