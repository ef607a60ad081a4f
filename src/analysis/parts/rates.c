#include "analysis/parts/rates.h"

#include "analysis/parts/paths.h"
#include "core/record/thread.h"

#include <libiberty/libiberty.h>

/* Range ids rise, so a ring holds the recent ones. One that is still open when its place is needed
 * moves to a table. */
#define RING_SIZE 65536
#define LASTING_LIMIT 16384

/* As many as a backend lets await their kernels' times. */
#define REPLAY_LIMIT 65536

typedef struct inside {
    gprof_spent time;
    gprof_work *kernel;
    bool is_mixed;   /* several kernels, so the amounts are no one kernel's */
    bool is_untimed; /* part of the time is neither known nor estimated */
    bool has_command;
} inside;

typedef struct range {
    uint64_t id;
    uint64_t parent;
    uint64_t flops;
    uint64_t bytes;
    uint64_t host_ns;
    uint64_t end_ns;
    gprof_op *op; /* NULL until the range has come */
    bool is_steady;
    inside inside;
} range;

typedef struct lasting {
    gprof_row row;
    range range;
    const gprof_node *node; /* of a command that came for it, or NULL */
} lasting;

/* A kernel that is heard of only after its graph has run has no range, and counts in the one that
 * the graph was replayed in. Its record may come before the replay's, or after. */
typedef struct replay {
    gprof_row row;
    uint64_t range; /* 0 until the replay's record has come */
    const gprof_node *node;
    inside early; /* the kernels that came before it */
} replay;

struct gprof_rater {
    range ring[RING_SIZE];
    uint64_t highest;
    gprof_table lasting;
    gprof_table replays; /* by correlation */
};

gprof_rater *gprof_rater_create(void)
{
    gprof_rater *self = xcalloc(1, sizeof *self);
    self->lasting = GPROF_TABLE(lasting, LASTING_LIMIT);
    self->replays = GPROF_TABLE(replay, REPLAY_LIMIT);
    return self;
}

void gprof_rater_free(gprof_rater *self)
{
    gprof_table_clear(&self->lasting);
    gprof_table_clear(&self->replays);
    free(self);
}

static void credit(gprof_rates *rates, const range *from, const gprof_spent *time)
{
    if (from->flops) {
        rates->flops.amount += (double)from->flops;
        gprof_spent_add(&rates->flops.time, time);
    }
    if (from->bytes) {
        rates->bytes.amount += (double)from->bytes;
        gprof_spent_add(&rates->bytes.time, time);
    }
}

static void settle(const range *ended)
{
    const inside *sum = &ended->inside;
    if (!ended->flops && !ended->bytes) {
        return;
    }
    if (!sum->has_command) {
        credit(&ended->op->sums[ended->is_steady].host_rates, ended,
               &(gprof_spent){.measured_ns = ended->host_ns, .timed = 1});
    } else if (sum->kernel && !sum->is_untimed) {
        credit(&ended->op->work.rates[ended->is_steady], ended, &sum->time);
        if (!sum->is_mixed) {
            credit(&sum->kernel->rates[ended->is_steady], ended, &sum->time);
        }
    }
}

/* If a range's record never follows its commands here, it had been settled before they came. The
 * rates of the ops around it then lack some time, and would be too high. */
static void retire(gprof_rater *self, lasting *old)
{
    if (old->range.op) {
        settle(&old->range);
    } else {
        for (const gprof_path *at = (const gprof_path *)old->node; at; at = at->parent) {
            ((const gprof_node *)at)->op->work.has_doubtful_rates = true;
        }
    }
    gprof_table_remove(&self->lasting, old);
}

static lasting *lasting_of(gprof_rater *self, uint64_t id)
{
    lasting *found = gprof_table_find(&self->lasting, id, 0, 0);
    if (!found && gprof_table_count(&self->lasting) == LASTING_LIMIT) {
        retire(self, gprof_map_oldest(&self->lasting.rows));
    }
    return found ? found : gprof_table_by_key(&self->lasting, id, 0, 0);
}

/* `node` is that of the command which is looking for it, or NULL. */
static range *range_of(gprof_rater *self, uint64_t id, const gprof_node *node)
{
    range *place = &self->ring[id % RING_SIZE];
    if (GPROF_UNLIKELY(place->id > id)) {
        lasting *old = lasting_of(self, id);
        old->node = node ? node : old->node;
        return &old->range;
    }
    if (place->id < id) {
        if (place->op) {
            settle(place);
        } else if (place->id != 0) {
            lasting_of(self, place->id)->range = *place;
        }
        *place = (range){.id = id};
        self->highest = GPROF_MAX(self->highest, id);
    }
    return place;
}

static void add(inside *sum, const inside *more)
{
    sum->has_command = true;
    if (more->kernel) {
        gprof_spent_add(&sum->time, &more->time);
        sum->is_mixed |= more->is_mixed || (sum->kernel && sum->kernel != more->kernel);
        sum->is_untimed |= more->is_untimed;
        sum->kernel = more->kernel;
    }
}

/* Adds the time to a range and its ancestors, up to the first whose record has not come yet. That
 * one passes its sum on when its record comes. */
static void add_upwards(gprof_rater *self, uint64_t id, inside more, const gprof_node *node)
{
    for (int depth = 0; id != 0 && depth < GPROF_RANGE_DEPTH; depth++) {
        range *outer = range_of(self, id, node);
        add(&outer->inside, &more);
        id = outer->parent;
        node = node ? (const gprof_node *)node->path.parent : NULL;
    }
}

static replay *replay_of(gprof_rater *self, uint64_t correlation)
{
    if (gprof_table_count(&self->replays) == REPLAY_LIMIT &&
        !gprof_table_find(&self->replays, correlation, 0, 0)) {
        gprof_table_remove(&self->replays, gprof_map_oldest(&self->replays.rows));
    }
    return gprof_table_by_key(&self->replays, correlation, 0, 0);
}

void gprof_rater_take_command(gprof_rater *self, const gprof_analysis *analysis,
                              const gprof_item *item)
{
    const gprof_record *record = item->record;
    inside more = {
        .time = gprof_spent_of(record, item->ns),
        .kernel = record->kind == GPROF_RECORD_KERNEL ? item->kernel : NULL,
        .is_untimed = !(record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_SAMPLED_OUT)),
    };
    if (record->command.range == 0) {
        replay *its = replay_of(self, record->command.parent);
        add(&its->early, &more);
        add_upwards(self, its->range, more, its->node);
        return;
    }
    const gprof_node *node = gprof_node_of(analysis, record);
    if (record->kind == GPROF_RECORD_COMMAND) {
        replay *its = replay_of(self, record->correlation);
        its->range = record->command.range;
        its->node = node;
        more = its->early;
    }
    add_upwards(self, record->command.range, more, node);
}

void gprof_rater_take_range(gprof_rater *self, const gprof_item *item, bool is_counted)
{
    const gprof_record *record = item->record;
    if (record->range.id == 0) {
        return;
    }
    range *ended = range_of(self, record->range.id, NULL);
    const bool is_whole = is_counted && !(record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED));
    ended->parent = record->range.origin ? record->range.origin : record->range.parent;
    ended->flops = is_whole ? record->range.flops : 0;
    ended->bytes = is_whole ? record->bytes : 0;
    ended->host_ns = item->ns;
    ended->end_ns = record->end_ns;
    ended->op = item->range;
    ended->is_steady = item->is_steady;
    if (ended->inside.has_command) {
        add_upwards(self, ended->parent, ended->inside, NULL);
    }
}

uint64_t *gprof_rater_end_of(gprof_rater *self, uint64_t id)
{
    range *place = &self->ring[id % RING_SIZE];
    return place->id == id && place->op ? &place->end_ns : NULL;
}

void gprof_rater_end_trace(gprof_rater *self)
{
    for (size_t i = 0; i < RING_SIZE && i <= self->highest; i++) {
        settle(&self->ring[i]);
        self->ring[i] = (range){0};
    }
    GPROF_TABLE_EACH (lasting, old, &self->lasting) {
        retire(self, old);
    }
    gprof_table_clear(&self->replays);
    self->highest = 0;
}
