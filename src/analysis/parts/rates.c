/* Sets the FLOPs and bytes that a range declares against the device time of the kernels inside
 * it, however deep. A range usually ends before its kernels do, but either may come first. */
#include "analysis/parts.h"

/* Range ids rise, so a ring holds the recent ones. One that outlasts it gets no rate. */
#define RING_SIZE 65536
#define DEPTH_LIMIT 128

typedef struct inside {
    uint64_t ns;
    gprof_work *kernel;
    bool mixed;   /* several kernels, so the amounts are no one kernel's */
    bool untimed; /* part of the time is not known */
} inside;

typedef struct node {
    uint64_t id;
    uint64_t parent;
    uint64_t flops;
    uint64_t bytes;
    gprof_op *op; /* NULL until the range has come */
    inside inside;
} node;

typedef struct rates {
    node ring[RING_SIZE];
    uint64_t highest;
} rates;

static void credit(gprof_work *work, const node *range)
{
    work->flops += (double)range->flops;
    work->flops_ns += range->flops ? (double)range->inside.ns : 0;
    work->bytes += (double)range->bytes;
    work->bytes_ns += range->bytes ? (double)range->inside.ns : 0;
}

static void settle(node *range)
{
    if ((range->flops || range->bytes) && range->inside.ns && !range->inside.untimed) {
        credit(&range->op->work, range);
        if (!range->inside.mixed) {
            credit(range->inside.kernel, range);
        }
    }
    *range = (node){0};
}

/* NULL for no range, and for one that a later range has pushed out. */
static node *node_of(rates *self, uint64_t id)
{
    node *range = &self->ring[id % RING_SIZE];
    if (id == 0 || range->id > id) {
        return NULL;
    }
    if (range->id < id) {
        settle(range);
        range->id = id;
        self->highest = GPROF_MAX(self->highest, id);
    }
    return range;
}

/* Adds the time to a range and its ancestors, up to the first whose record has not come yet. That
 * one passes its sum on when its record comes. */
static void add_upwards(rates *self, uint64_t id, inside more)
{
    node *range = NULL;
    for (int depth = 0; depth < DEPTH_LIMIT && (range = node_of(self, id)); depth++) {
        inside *sum = &range->inside;
        sum->ns += more.ns;
        sum->mixed |= more.mixed || (sum->kernel && sum->kernel != more.kernel);
        sum->untimed |= more.untimed;
        sum->kernel = more.kernel;
        id = range->parent;
    }
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    rates *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_KERNEL) {
        const bool untimed = !(record->flags & GPROF_FLAG_TIMED);
        add_upwards(self, record->command.range,
                    (inside){.ns = item->ns, .kernel = item->kernel, .untimed = untimed});
    } else if (record->kind == GPROF_RECORD_RANGE) {
        node *range = node_of(self, record->range.id);
        if (!range) {
            return;
        }
        const bool is_whole = !(record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED));
        range->parent = record->range.origin ? record->range.origin : record->range.parent;
        range->flops = is_whole ? record->range.flops : 0;
        range->bytes = is_whole ? record->bytes : 0;
        range->op = item->range;
        if (range->inside.kernel) {
            add_upwards(self, range->parent, range->inside);
        }
    } else {
        for (size_t i = 0; i < RING_SIZE && i <= self->highest; i++) {
            settle(&self->ring[i]);
        }
        self->highest = 0;
    }
}

const gprof_part gprof_rates_part = {
    .size = sizeof(rates),
    .kinds = GPROF_KIND(KERNEL) | GPROF_KIND(RANGE) | GPROF_KIND(END),
    .take = take,
};
