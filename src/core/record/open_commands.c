#include "core/record/open_commands.h"

/* Commands of one queue that ended out of turn. */
typedef struct gprof_overtakers {
    uint64_t queue;
    uint64_t first;
    uint64_t last;
} overtakers;

static void take_retire(gprof_open_commands *open, const gprof_wire_record *record, uint32_t tid)
{
    const gprof_wire_retire *wire = (const void *)record->words;
    const gprof_book_key queue = {{wire->queue}};
    gprof_book_entry *known = gprof_book_find(&open->queues, queue);
    open->has_retired = true;
    if (known) {
        gprof_wire_retire *latest = (void *)known->words;
        latest->sequence = GPROF_MAX(latest->sequence, wire->sequence);
    } else {
        gprof_book_open(&open->queues, queue, record, tid);
    }
}

static void take_ended(gprof_open_commands *open, const gprof_wire_ended *wire)
{
    if (open->ended_count == open->ended_capacity) {
        const size_t capacity = 2 * open->ended_capacity + 64;
        overtakers *ended = reallocarray(open->ended, capacity, sizeof *ended);
        if (!ended) {
            return;
        }
        open->ended = ended;
        open->ended_capacity = capacity;
    }
    open->ended[open->ended_count++] =
        (overtakers){wire->queue, wire->first, wire->first + wire->more};
}

bool gprof_open_commands_take(gprof_open_commands *open, const gprof_wire_record *record,
                              uint32_t tid)
{
    const gprof_book_key correlation = {{record->words[0]}};
    switch (record->kind) {
    case gprof_kind_submit:
        gprof_book_open(&open->commands, correlation, record, tid);
        return true;
    case gprof_kind_shape:
    case gprof_kind_command_name:
    case gprof_kind_registers:
    case gprof_kind_origin:
        return gprof_book_add_to(&open->commands, correlation, record);
    case gprof_kind_complete:
    case gprof_kind_refused:
        return gprof_book_close(&open->commands, correlation);
    case gprof_kind_retire:
        take_retire(open, record, tid);
        return true;
    case gprof_kind_ended:
        take_ended(open, (const void *)record->words);
        return true;
    default:
        return true;
    }
}

/* Ranges that overlap are equal, so that one command finds the range that it lies in. */
static int compare_overtakers(const void *left, const void *right)
{
    const overtakers *one = left;
    const overtakers *other = right;
    return one->queue != other->queue ? (one->queue > other->queue) - (one->queue < other->queue)
                                      : (one->first > other->last) - (one->last < other->first);
}

static bool has_ended(const gprof_open_commands *open, const gprof_wire_submit *submit)
{
    const gprof_book_entry *queue =
        gprof_book_find(&open->queues, (gprof_book_key){{submit->queue}});
    const overtakers alone = {submit->queue, submit->sequence, submit->sequence};
    return (queue && ((const gprof_wire_retire *)queue->words)->sequence >= submit->sequence) ||
           (open->ended_count != 0 &&
            bsearch(&alone, open->ended, open->ended_count, sizeof alone, compare_overtakers));
}

/* A command that is to be timed stays until its `complete`. */
void gprof_open_commands_settle(gprof_open_commands *open, bool anyway)
{
    if (open->ended_count != 0) {
        qsort(open->ended, open->ended_count, sizeof *open->ended, compare_overtakers);
    } else if (!open->has_retired && !anyway) {
        return;
    }
    GPROF_MAP_EACH (gprof_book_entry, command, &open->commands.entries) {
        const gprof_wire_submit *submit = (const void *)command->words;
        if (submit->weight == 0 && has_ended(open, submit)) {
            gprof_book_strike(&open->commands, command);
        }
    }
    open->ended_count = 0;
    open->has_retired = false;
}

void gprof_open_commands_clear(gprof_open_commands *open)
{
    gprof_book_clear(&open->commands);
    gprof_book_clear(&open->queues);
    free(open->ended);
    open->ended = NULL;
    open->ended_count = 0;
    open->ended_capacity = 0;
}
