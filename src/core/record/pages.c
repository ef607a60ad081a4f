#include "core/record/pages.h"

#include "core/base/error.h"

#include <stdlib.h>

_Static_assert(sizeof(gprof_page) == GPROF_PAGE_BYTES, "the ring file's layout is fixed");

/* A page in use has the state generation << 1 | sealed. It stays its writer's across recordings,
 * since the writer may be paused anywhere, until the writer hands it over. */
#define SEALED 1u

static struct {
    uint32_t capacity;
    _Atomic uint32_t most;
    _Atomic uint32_t count;
    _Atomic uint32_t usable;
    _Atomic uint32_t generation;
    _Atomic uint32_t held; /* by writers */
    _Atomic uint32_t sealed;
    _Atomic uint64_t next_serial;
    _Atomic uint64_t used[GPROF_PAGE_LIMIT / 64];
    _Atomic uint32_t states[GPROF_PAGE_LIMIT];
} pool;

static void free_leftovers(void)
{
    for (uint32_t index = 0; index < pool.capacity; index++) {
        if (pool.states[index] & SEALED) {
            gprof_page_free(index);
        }
    }
}

static bool is_held(uint32_t index)
{
    return pool.used[index / 64] >> index % 64 & 1;
}

gprof_status gprof_pages_open(gprof_own_file *file, uint32_t page_count, uint32_t most_pages,
                              uint64_t trace_id)
{
    pool.capacity = gprof_rings_allocate(most_pages);
    if (pool.capacity == 0) {
        return gprof_fail(GPROF_ERROR_LIMIT, "no memory for the rings: %m");
    }
    free_leftovers();
    const gprof_rings_header header = {
        .magic = GPROF_RINGS_MAGIC,
        .trace_id = trace_id,
        .generation = pool.generation + 1,
        .page_count = GPROF_MIN(most_pages, pool.capacity),
    };
    gprof_rings_open(file, &header, is_held);
    pool.most = header.page_count;
    pool.count = GPROF_MIN(page_count, header.page_count);
    pool.usable = pool.count;
    return GPROF_OK;
}

void gprof_pages_start(void)
{
    pool.generation++;
}

void gprof_pages_stop(void)
{
    pool.generation += pool.generation & 1;
    gprof_rings_interrupt_writers();
}

void gprof_pages_forked(void)
{
    gprof_pages_stop();
    gprof_rings_forked();
    for (uint32_t index = 0; index < pool.capacity; index++) {
        pool.states[index] = 0;
        pool.used[index / 64] = 0;
    }
    pool.held = 0;
    pool.sealed = 0;
}

uint32_t gprof_pages_generation(void)
{
    return pool.generation;
}

uint32_t gprof_pages_count(void)
{
    return GPROF_LOAD(pool.count);
}

uint32_t gprof_pages_most(void)
{
    return GPROF_LOAD(pool.most);
}

uint32_t gprof_pages_usable(void)
{
    return GPROF_LOAD(pool.usable);
}

void gprof_pages_allow_growth(void)
{
    pool.usable = pool.count;
}

static void unclaim(uint32_t index)
{
    pool.used[index / 64] &= ~(UINT64_C(1) << index % 64);
}

uint32_t gprof_pages_sealed(void)
{
    return GPROF_LOAD(pool.sealed);
}

/* The lowest free page, so that a run that the drain keeps up with touches only a few. */
static bool claim(uint32_t count, uint32_t *index)
{
    for (uint32_t word = 0; word * 64 < count; word++) {
        uint64_t used = GPROF_LOAD(pool.used[word]);
        while (used != UINT64_MAX) {
            const unsigned bit = (unsigned)__builtin_ctzll(~used);
            *index = word * 64 + bit;
            if (*index >= count) {
                return false;
            }
            if (atomic_compare_exchange_weak(&pool.used[word], &used, used | UINT64_C(1) << bit)) {
                return true;
            }
        }
    }
    return false;
}

/* Pages that writers hold are no buffer, since the drain cannot free them. */
static void grow_if_crowded(uint32_t held)
{
    uint32_t count = pool.count;
    const uint32_t doubled = GPROF_MIN(2 * count, pool.most);
    if (held > count / 2 && doubled > count &&
        atomic_compare_exchange_strong(&pool.count, &count, doubled)) {
        gprof_pages_allow_growth();
    }
}

gprof_page *gprof_page_take(uint32_t generation, uint32_t stream, uint32_t number, uint32_t tid,
                            bool is_urgent)
{
    uint32_t index = 0;
    if (!claim(gprof_pages_usable() - !is_urgent, &index)) {
        return NULL;
    }
    grow_if_crowded(++pool.held);
    if (!gprof_rings_back_page(index, !is_urgent)) {
        pool.held--;
        pool.usable = index;
        unclaim(index);
        return NULL;
    }
    gprof_page *page = gprof_rings_page(index);
    page->stream = stream;
    page->number = number;
    page->tid = tid;
    page->generation = generation;
    page->begin = (uint32_t)(uintptr_t)page->bytes;
    GPROF_STORE(page->end, page->begin);
    GPROF_STORE(page->repeats, 0);
    atomic_store_explicit(&page->serial, ++pool.next_serial, memory_order_release);
    atomic_store_explicit(&pool.states[index], generation << 1, memory_order_release);
    return page;
}

void gprof_page_hand_over(gprof_page *page, uint32_t generation)
{
    pool.held--;
    pool.sealed++;
    atomic_store_explicit(&pool.states[page - gprof_rings_page(0)], generation << 1 | SEALED,
                          memory_order_release);
}

void gprof_page_free(uint32_t index)
{
    gprof_rings_page(index)->serial = 0;
    pool.states[index] = 0;
    pool.sealed--;
    unclaim(index);
}

void gprof_page_look(const gprof_page *page, gprof_page_view *view)
{
    view->page = page;
    view->serial = page->serial;
    view->committed = page->end - page->begin;
    const uint64_t repeats = page->repeats;
    view->repeats = (repeats & 0xffff) == view->committed ? repeats >> 16 : 0;
    view->repeat_ticks = page->repeat_ticks;
}

static int compare_views(const void *a, const void *b)
{
    const uint64_t first = ((const gprof_page_view *)a)->serial;
    const uint64_t second = ((const gprof_page_view *)b)->serial;
    return (first > second) - (first < second);
}

void gprof_page_views_sort(gprof_page_view *views, size_t count)
{
    qsort(views, count, sizeof *views, compare_views);
}

size_t gprof_pages_snapshot(gprof_page_view *views)
{
    /* A stream that took a page before this moment had sealed its earlier ones by then. */
    const uint64_t newest = pool.next_serial;
    const uint32_t generation = gprof_pages_header()->generation;
    size_t count = 0;
    for (uint32_t index = 0; index < pool.count; index++) {
        const uint32_t state = pool.states[index];
        if (state >> 1 == generation) {
            views[count] = (gprof_page_view){.index = index, .sealed = state & SEALED};
            gprof_page_look(gprof_rings_page(index), &views[count]);
            count += views[count].serial <= newest;
        } else if (state & SEALED) {
            gprof_page_free(index);
        }
    }
    gprof_page_views_sort(views, count);
    return count;
}
