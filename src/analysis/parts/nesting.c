#include "analysis/parts/nesting.h"

/* More ranges than this are never open at once, so the oldest has lost its record. */
#define MOVED_LIMIT 262144

typedef struct gprof_nesting_slot slot;

typedef struct moved {
    gprof_row row;
    gprof_split children;
} moved;

static void add(gprof_split *sum, gprof_split more)
{
    sum->ns[false] += more.ns[false];
    sum->ns[true] += more.ns[true];
}

void gprof_nesting_begin(gprof_nesting *self)
{
    self->moved = GPROF_TABLE(moved, MOVED_LIMIT);
}

static void forget(gprof_nesting *self, moved *row)
{
    self->slots[row->row.key[0] % GPROF_NESTING_SLOTS].moved--;
    gprof_table_remove(&self->moved, row);
}

static GPROF_COLD void move_out(gprof_nesting *self, slot *place)
{
    if (gprof_table_count(&self->moved) == MOVED_LIMIT) {
        forget(self, gprof_map_oldest(&self->moved.rows));
    }
    place->moved += !gprof_table_find(&self->moved, place->id, 0, 0);
    add(&((moved *)gprof_table_by_key(&self->moved, place->id, 0, 0))->children, place->children);
}

GPROF_INLINE void give(gprof_nesting *self, uint64_t parent, gprof_split time)
{
    slot *place = &self->slots[parent % GPROF_NESTING_SLOTS];
    if (place->id != parent) {
        if (place->id != 0) {
            move_out(self, place);
        }
        place->id = parent;
        place->children = (gprof_split){0};
    }
    add(&place->children, time);
}

GPROF_INLINE gprof_split collect(gprof_nesting *self, uint64_t id)
{
    slot *place = &self->slots[id % GPROF_NESTING_SLOTS];
    gprof_split sum = {0};
    if (id != 0 && place->id == id) {
        sum = place->children;
        place->id = 0;
    }
    moved *row = GPROF_UNLIKELY(place->moved) ? gprof_table_find(&self->moved, id, 0, 0) : NULL;
    if (row) {
        add(&sum, row->children);
        forget(self, row);
    }
    return sum;
}

/* A range that began while all was off has no id until it ends, so its children know it only by
 * its place in their thread. */
static uint64_t unknown_id(uint32_t tid, uint32_t depth)
{
    return UINT64_C(1) << 63 | (uint64_t)depth << 32 | tid;
}

static gprof_split split(const gprof_op_message *message, uint64_t from_ns)
{
    const uint64_t ns = gprof_range_ns(message);
    uint64_t steady_ns = message->is_steady ? ns : 0;
    if (message->range.start_ns < from_ns && from_ns < message->range.end_ns &&
        !message->step->serial) {
        steady_ns = message->range.end_ns - from_ns;
    }
    return (gprof_split){{ns - steady_ns, steady_ns}};
}

/* Takes from each period its part, and what one cannot give from the other. */
GPROF_INLINE gprof_split less(gprof_split time, gprof_split part)
{
    const uint64_t whole_ns = time.ns[false] + time.ns[true];
    const uint64_t left_ns = whole_ns - GPROF_MIN(part.ns[false] + part.ns[true], whole_ns);
    const uint64_t steady_ns =
        GPROF_MIN(time.ns[true] - GPROF_MIN(part.ns[true], time.ns[true]), left_ns);
    return (gprof_split){{left_ns - steady_ns, steady_ns}};
}

void gprof_nesting_take(gprof_nesting *self, const gprof_op_message *message,
                        uint64_t steady_from_ns, gprof_split *whole, gprof_split *own)
{
    const __auto_type range = &message->range;
    gprof_split running = *whole = split(message, steady_from_ns);
    if (GPROF_UNLIKELY(range->suspended_ns)) {
        running = less(running, (gprof_split){{0, range->suspended_ns}});
    }
    gprof_split children = collect(self, range->id);
    if (GPROF_UNLIKELY(range->flags & GPROF_FLAG_CUT)) {
        add(&children, collect(self, unknown_id(range->tid, range->depth)));
    }
    *own = children.ns[false] | children.ns[true] ? less(running, children) : running;
    if (range->parent != 0) {
        give(self, range->parent, running);
    } else if (range->depth > 0 && range->origin == 0) {
        give(self, unknown_id(range->tid, range->depth - 1), running);
    }
}

void gprof_nesting_clear(gprof_nesting *self)
{
    gprof_table_clear(&self->moved);
}
