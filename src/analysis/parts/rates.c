#include "analysis/parts/rates.h"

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

/* Most ranges declare nothing. One of those needs an account only while commands come for it before
 * its own record does. */
typedef struct account {
    inside inside;
    uint64_t flops;
    uint64_t bytes;
    uint64_t host_ns;
    gprof_op *op;
    bool is_steady;
    struct account *next_spare;
} account;

typedef struct range {
    uint64_t id;
    uint64_t parent;
    uint64_t end_ns;
    account *account; /* or NULL */
    bool has_come;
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
    uint64_t silent; /* a range that has come, as have all around it, and none declared anything */
    account *spares;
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
    for (account *spare = self->spares, *next = NULL; spare; spare = next) {
        next = spare->next_spare;
        free(spare);
    }
    free(self);
}

static account *account_of(gprof_rater *self, range *owner)
{
    if (!owner->account) {
        owner->account = self->spares ? self->spares : XCNEW(account);
        self->spares = owner->account->next_spare;
        owner->account->inside = (inside){0};
    }
    return owner->account;
}

static void drop_account(gprof_rater *self, range *owner)
{
    if (owner->account) {
        owner->account->next_spare = self->spares;
        self->spares = owner->account;
        owner->account = NULL;
    }
}

static void credit(gprof_rates *rates, const account *from, const gprof_spent *time)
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

static void settle(gprof_rater *self, range *owner)
{
    const account *ended = owner->account;
    drop_account(self, owner);
    if (!ended || !owner->has_come) {
        return;
    }
    const inside *sum = &ended->inside;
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
    settle(self, &old->range);
    if (!old->range.has_come) {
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

static GPROF_COLD range *overtaken(gprof_rater *self, uint64_t id, const gprof_node *node)
{
    lasting *old = lasting_of(self, id);
    old->node = node ? node : old->node;
    return &old->range;
}

static __attribute__((noinline)) void make_way(gprof_rater *self, range *place)
{
    if (place->has_come) {
        settle(self, place);
    } else {
        lasting_of(self, place->id)->range = *place;
    }
}

/* `node` is that of the command which is looking for it, or NULL. */
GPROF_INLINE range *range_of(gprof_rater *self, uint64_t id, const gprof_node *node)
{
    range *place = &self->ring[id % RING_SIZE];
    if (place->id == id) {
        return place;
    }
    if (GPROF_UNLIKELY(place->id > id)) {
        return overtaken(self, id, node);
    }
    if (GPROF_UNLIKELY(place->account)) {
        make_way(self, place);
    }
    *place = (range){.id = id};
    self->highest = GPROF_MAX(self->highest, id);
    return place;
}

GPROF_INLINE void add(inside *sum, const inside *more)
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
GPROF_INLINE void add_upwards(gprof_rater *self, uint64_t id, const inside *more,
                              const gprof_node *node)
{
    uint64_t silent = 0;
    for (int depth = 0; id != 0 && id != self->silent && depth < GPROF_RANGE_DEPTH; depth++) {
        range *outer = range_of(self, id, node);
        if (outer->account || !outer->has_come) {
            add(&account_of(self, outer)->inside, more);
            silent = 0;
        } else if (depth > 0 && silent == 0) {
            silent = id; /* the next command is likely to lie in it too */
        }
        id = outer->parent;
        node = node ? (const gprof_node *)node->path.parent : NULL;
    }
    self->silent = silent ? silent : self->silent;
}

static replay *replay_of(gprof_rater *self, uint64_t correlation)
{
    if (gprof_table_count(&self->replays) == REPLAY_LIMIT &&
        !gprof_table_find(&self->replays, correlation, 0, 0)) {
        gprof_table_remove(&self->replays, gprof_map_oldest(&self->replays.rows));
    }
    return gprof_table_by_key(&self->replays, correlation, 0, 0);
}

void gprof_rater_take_command(gprof_rater *self, const gprof_op_message *message)
{
    const __auto_type command = &message->command;
    inside more = {
        .kernel = message->kind == GPROF_RECORD_KERNEL ? command->work : NULL,
        .is_untimed = !(command->timing.flags & (GPROF_FLAG_TIMED | GPROF_FLAG_SAMPLED_OUT)),
    };
    gprof_spent_count(&more.time, &command->timing);
    uint64_t id = command->range;
    const gprof_node *node = message->node;
    if (GPROF_UNLIKELY(id == 0)) {
        replay *its = replay_of(self, command->parent);
        add(&its->early, &more);
        id = its->range;
        node = its->node;
    } else if (GPROF_UNLIKELY(message->kind == GPROF_RECORD_COMMAND)) {
        replay *its = replay_of(self, command->correlation);
        its->range = id;
        its->node = node;
        more = its->early;
    }
    add_upwards(self, id, &more, node);
}

void gprof_rater_take_range(gprof_rater *self, const gprof_op_message *message, bool is_counted)
{
    const __auto_type given = &message->range;
    if (given->id == 0) {
        return;
    }
    range *ended = range_of(self, given->id, NULL);
    ended->parent = given->origin ? given->origin : given->parent;
    ended->end_ns = given->end_ns;
    ended->has_come = true;
    const bool declares = (given->flops || given->bytes) && is_counted &&
                          !(given->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED));
    if (!declares && !ended->account) {
        return;
    }
    account *own = account_of(self, ended);
    const inside so_far = own->inside;
    if (declares) {
        *own = (account){so_far,      given->flops,       given->bytes, gprof_range_ns(message),
                         message->op, message->is_steady, NULL};
    } else {
        drop_account(self, ended);
    }
    if (so_far.has_command) {
        add_upwards(self, ended->parent, &so_far, NULL);
    }
}

uint64_t *gprof_rater_end_of(gprof_rater *self, uint64_t id)
{
    range *place = &self->ring[id % RING_SIZE];
    return place->id == id && place->has_come ? &place->end_ns : NULL;
}

void gprof_rater_end_trace(gprof_rater *self)
{
    for (size_t i = 0; i < RING_SIZE && i <= self->highest; i++) {
        settle(self, &self->ring[i]);
    }
    GPROF_TABLE_EACH (lasting, old, &self->lasting) {
        retire(self, old);
    }
}
