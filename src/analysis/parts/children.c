#include "analysis/parts/children.h"

#include <libiberty/libiberty.h>

#define THREAD_LIMIT 4096

/* Outermost ranges have no parent to claim them. */
#define UNCLAIMED_LIMIT 65536

typedef struct thread {
    gprof_row row;
    gprof_child *items;
    size_t count;
    size_t capacity;
} thread;

gprof_table gprof_children_table(void)
{
    return GPROF_TABLE(thread, SIZE_MAX);
}

gprof_children gprof_children_claim(gprof_table *threads, const gprof_record *record)
{
    thread *owner = gprof_table_find(threads, record->tid, 0, 0);
    if (!owner) {
        return (gprof_children){0};
    }
    const size_t before = owner->count;
    while (owner->count > 0 && owner->items[owner->count - 1].start_ns >= record->start_ns &&
           owner->items[owner->count - 1].end_ns <= record->end_ns) {
        owner->count--;
    }
    return (gprof_children){owner->items + owner->count, before - owner->count};
}

static void forget(gprof_table *threads, thread *old)
{
    free(old->items);
    gprof_table_remove(threads, old);
}

static uint64_t last_end(const thread *owner)
{
    return owner->count ? owner->items[owner->count - 1].end_ns : 0;
}

/* Those that have been silent for longer than most have probably ended. */
static void make_room(gprof_table *threads)
{
    double mean_ns = 0;
    GPROF_TABLE_EACH (thread, owner, threads) {
        mean_ns += (double)last_end(owner) / THREAD_LIMIT;
    }
    GPROF_TABLE_EACH (thread, owner, threads) {
        if ((double)last_end(owner) <= mean_ns * (1 + 1e-12)) {
            forget(threads, owner);
        }
    }
}

void gprof_children_leave(gprof_table *threads, const gprof_record *record, const void *tag)
{
    if (gprof_table_count(threads) >= THREAD_LIMIT) {
        make_room(threads);
    }
    thread *owner = gprof_table_by_key(threads, record->tid, 0, 0);
    if (owner->count == UNCLAIMED_LIMIT) {
        /* The older half becomes one interval, so that a parent of very many still gets it. */
        const size_t half = UNCLAIMED_LIMIT / 2;
        owner->items[0].end_ns = owner->items[half].end_ns;
        memmove(owner->items + 1, owner->items + half + 1, (half - 1) * sizeof *owner->items);
        owner->count = half;
    }
    if (owner->count == owner->capacity) {
        owner->capacity = GPROF_MAX(2 * owner->capacity, 16);
        owner->items = xrealloc(owner->items, owner->capacity * sizeof *owner->items);
    }
    owner->items[owner->count++] = (gprof_child){record->start_ns, record->end_ns, tag};
}

void gprof_children_clear(gprof_table *threads)
{
    GPROF_TABLE_EACH (thread, owner, threads) {
        forget(threads, owner);
    }
}
