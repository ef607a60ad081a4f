/* A phase has the time that the step's own thread spent in it. While that thread waited for the
 * device, the time is that of the phase whose commands were running. Another thread's phase counts
 * only where the step's thread may have been waiting for it. */
#include "analysis/parts/phases.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#define THREAD_LIMIT 4096
#define NESTED_LIMIT 16
#define WAIT_MEMORY 1024
#define COMMAND_MEMORY 32768

/* Commands come nearly in the order of their ends, so a search goes on past a few earlier ones. */
#define DISORDER 8

typedef struct thread {
    gprof_row row;
    bool runs_free; /* its phases pay no heed to where steps begin and end */
    uint64_t serial;
    uint64_t ns[GPROF_PHASE_COUNT];         /* in that step, so far */
    uint64_t lent[GPROF_PHASE_COUNT];       /* of that, what the step has been told of */
    uint64_t outside_ns[GPROF_PHASE_COUNT]; /* in no step, since its own last one */
    size_t ended_count;
    struct {
        uint64_t start_ns;
        uint64_t ns;
    } ended[NESTED_LIMIT]; /* phases that one which is still open may turn out to hold */
} thread;

typedef struct stretch {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t queue;
    uint32_t phase;
    union {
        uint64_t enqueue_ns; /* of a command */
        uint64_t left_ns;    /* of a wait: what no command has answered for */
    };
    union {
        uint64_t serial;    /* of a wait's step */
        uint64_t latest_ns; /* the last end of a command and of all that came before it */
    };
} stretch;

struct gprof_phases {
    gprof_table threads;
    bool has_phases;
    uint32_t step_tid; /* of the latest step */
    uint64_t wait_count;
    uint64_t command_count;
    uint64_t commands_end_ns; /* the latest */
    stretch waits[WAIT_MEMORY];
    stretch commands[COMMAND_MEMORY];
};

gprof_phases *gprof_phases_create(void)
{
    gprof_phases *self = XNEW(gprof_phases);
    memset(self, 0, offsetof(gprof_phases, waits));
    self->threads = GPROF_TABLE(thread, SIZE_MAX);
    return self;
}

void gprof_phases_free(gprof_phases *self)
{
    gprof_table_clear(&self->threads);
    free(self);
}

/* Until a record has a phase, there is nothing to divide. */
static bool uses_phases(gprof_phases *self, const gprof_record *record)
{
    return self->has_phases || (self->has_phases = record->phase != GPROF_PHASE_NONE);
}

static uint32_t phase_of(const gprof_record *record)
{
    return record->phase < GPROF_PHASE_COUNT ? record->phase : GPROF_PHASE_NONE;
}

/* A range's time without that of the phases inside it. */
static uint64_t own_time(thread *owner, const gprof_item *item)
{
    const uint64_t start_ns = item->record->start_ns;
    const uint64_t ns = item->ns - GPROF_MIN(item->record->range.suspended_ns, item->ns);
    uint64_t inside = 0;
    while (owner->ended_count && owner->ended[owner->ended_count - 1].start_ns >= start_ns) {
        inside += owner->ended[--owner->ended_count].ns;
    }
    if (owner->ended_count == NESTED_LIMIT) {
        owner->ended[NESTED_LIMIT - 1].ns += ns;
    } else if (item->record->range.depth > 0) {
        owner->ended[owner->ended_count].start_ns = start_ns;
        owner->ended[owner->ended_count++].ns = ns;
    }
    return ns - GPROF_MIN(inside, ns);
}

static void take_phase(gprof_phases *self, const gprof_item *item)
{
    const gprof_record *record = item->record;
    gprof_step *step = item->step;
    if (gprof_table_count(&self->threads) == THREAD_LIMIT) {
        gprof_table_remove(&self->threads, gprof_map_oldest(&self->threads.rows));
    }
    thread *owner = gprof_table_by_key(&self->threads, record->tid, 0, 0);
    if (owner->serial != step->serial) {
        owner->serial = step->serial;
        owner->ended_count = 0;
        memset(owner->ns, 0, sizeof owner->ns);
        memset(owner->lent, 0, sizeof owner->lent);
    }
    const uint32_t phase = phase_of(record);
    const uint64_t ns = own_time(owner, item);
    if (step->ended && step->tid == record->tid) {
        step->phases.own_ns[phase] += ns;
        return;
    }
    owner->runs_free |= step->serial == 0 || step->ended;
    owner->ns[phase] += ns;
    owner->outside_ns[phase] += step->serial == 0 ? ns : 0;
    owner->lent[phase] += owner->runs_free ? 0 : ns;
    step->phases.lent_ns[phase] += owner->runs_free ? 0 : ns;
}

/* Only now is it known which thread the step is of. */
static void take_step(gprof_phases *self, const gprof_item *item)
{
    gprof_step *step = item->step;
    thread *owner = gprof_table_find(&self->threads, item->record->tid, 0, 0);
    if (!owner || step->ended) {
        return;
    }
    memcpy(step->sums.before_ns, owner->outside_ns, sizeof owner->outside_ns);
    memset(owner->outside_ns, 0, sizeof owner->outside_ns);
    if (owner->serial != step->serial) {
        return;
    }
    for (size_t phase = 0; phase < GPROF_PHASE_COUNT; phase++) {
        step->phases.own_ns[phase] += owner->ns[phase];
        step->phases.lent_ns[phase] -= GPROF_MIN(owner->lent[phase], step->phases.lent_ns[phase]);
    }
    gprof_table_remove(&self->threads, owner);
}

GPROF_INLINE void join(gprof_step_window *window, stretch *wait, const stretch *command)
{
    const uint64_t from_ns = GPROF_MAX(wait->start_ns, command->start_ns);
    const uint64_t to_ns = GPROF_MIN(wait->end_ns, command->end_ns);
    if (wait->phase != command->phase && from_ns < to_ns && command->enqueue_ns <= wait->start_ns &&
        (wait->queue == 0 || wait->queue == command->queue)) {
        const uint64_t ns = GPROF_MIN(to_ns - from_ns, wait->left_ns);
        gprof_step *step = gprof_step_with_serial(window, wait->serial);
        step->phases.waited_ns[wait->phase] += ns;
        step->phases.awaited_ns[command->phase] += ns;
        wait->left_ns -= ns;
    }
}

static bool is_of_a_free_thread(gprof_phases *self, const gprof_record *record)
{
    if (record->phase == GPROF_PHASE_NONE || record->tid == self->step_tid) {
        return false;
    }
    const thread *owner = gprof_table_find(&self->threads, record->tid, 0, 0);
    return owner && owner->runs_free;
}

void gprof_phases_take_stall(gprof_phases *self, gprof_step_window *window, const gprof_item *item)
{
    const gprof_record *record = item->record;
    if (!uses_phases(self, record) || !item->step->serial || is_of_a_free_thread(self, record)) {
        return;
    }
    item->step->phases.stalled_ns += record->phase == GPROF_PHASE_NONE ? item->ns : 0;
    if (record->stall.cause != GPROF_STALL_WAIT && record->stall.cause != GPROF_STALL_TRANSFER) {
        return;
    }
    stretch *wait = &self->waits[self->wait_count++ % WAIT_MEMORY];
    *wait = (stretch){record->start_ns, record->end_ns, record->stall.queue,
                      phase_of(record), {item->ns},     {item->step->serial}};
    const uint64_t oldest = self->command_count - GPROF_MIN(self->command_count, COMMAND_MEMORY);
    size_t earlier = 0;
    for (uint64_t i = self->command_count; i > oldest && earlier < DISORDER; i--) {
        const stretch *command = &self->commands[(i - 1) % COMMAND_MEMORY];
        if (command->latest_ns <= wait->start_ns) {
            break;
        }
        if (command->end_ns <= wait->start_ns) {
            earlier++;
        } else {
            earlier = 0;
            join(window, wait, command);
        }
    }
}

void gprof_phases_take_command(gprof_phases *self, gprof_step_window *window,
                               const gprof_record *record)
{
    if (!uses_phases(self, record) ||
        (record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_NO_WORK)) != GPROF_FLAG_TIMED) {
        return;
    }
    self->commands_end_ns = GPROF_MAX(self->commands_end_ns, record->end_ns);
    stretch *command = &self->commands[self->command_count++ % COMMAND_MEMORY];
    *command = (stretch){record->start_ns,
                         record->end_ns,
                         record->command.queue,
                         phase_of(record),
                         {record->command.enqueue_ns},
                         {self->commands_end_ns}};
    const uint64_t oldest = self->wait_count - GPROF_MIN(self->wait_count, WAIT_MEMORY);
    for (uint64_t i = self->wait_count; i > oldest; i--) {
        stretch *wait = &self->waits[(i - 1) % WAIT_MEMORY];
        if (wait->end_ns <= command->start_ns) {
            break;
        }
        join(window, wait, command);
    }
}

void gprof_phases_take_range(gprof_phases *self, const gprof_item *item)
{
    if (!uses_phases(self, item->record)) {
        return;
    }
    if (item->record->kind == GPROF_RECORD_STEP) {
        self->step_tid = item->record->tid;
        take_step(self, item);
    } else {
        take_phase(self, item);
    }
}

static uint64_t sum_of(const uint64_t ns[GPROF_PHASE_COUNT])
{
    uint64_t sum = 0;
    for (size_t phase = 0; phase < GPROF_PHASE_COUNT; phase++) {
        sum += ns[phase];
    }
    return sum;
}

/* Adds the parts, made smaller if together they exceed the room. Returns how much it added. */
static uint64_t share_out(uint64_t *to, const uint64_t parts[GPROF_PHASE_COUNT], uint64_t room_ns)
{
    const uint64_t sum = sum_of(parts);
    uint64_t added = 0;
    for (size_t phase = 0; sum && phase < GPROF_PHASE_COUNT; phase++) {
        const uint64_t ns = sum <= room_ns
                                ? parts[phase]
                                : (uint64_t)((double)parts[phase] / (double)sum * (double)room_ns);
        to[phase] += GPROF_MIN(ns, room_ns - added);
        added += GPROF_MIN(ns, room_ns - added);
    }
    return added;
}

void gprof_phases_settle(gprof_step *step)
{
    uint64_t *host_ns = memset(step->sums.host_ns, 0, sizeof step->sums.host_ns);
    uint64_t left_ns = step->sums.duration_ns;
    left_ns -= share_out(host_ns, step->phases.own_ns, left_ns);
    left_ns -= share_out(host_ns, step->phases.lent_ns,
                         left_ns - GPROF_MIN(step->phases.stalled_ns, left_ns));
    host_ns[GPROF_PHASE_NONE] += left_ns;

    uint64_t moved_ns = 0;
    for (size_t phase = 0; phase < GPROF_PHASE_COUNT; phase++) {
        const uint64_t ns = GPROF_MIN(step->phases.waited_ns[phase], host_ns[phase]);
        host_ns[phase] -= ns;
        moved_ns += ns;
    }
    const uint64_t added_ns = share_out(host_ns, step->phases.awaited_ns, moved_ns);
    host_ns[GPROF_PHASE_NONE] += moved_ns - added_ns;

    uint64_t before_ns[GPROF_PHASE_COUNT] = {0};
    const uint64_t in_phases_ns = share_out(before_ns, step->sums.before_ns, step->sums.gap_ns);
    before_ns[GPROF_PHASE_NONE] += step->sums.gap_ns - in_phases_ns;
    memcpy(step->sums.before_ns, before_ns, sizeof before_ns);
}
