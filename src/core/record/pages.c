#include "core/record/pages.h"

#include "core/base/error.h"

#include <linux/membarrier.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(sizeof(gprof_page) == GPROF_PAGE_BYTES, "the ring file's layout is fixed");

/* A page in use has the state generation << 1 | sealed. It stays its writer's across recordings,
 * since the writer may be paused anywhere, until the writer hands it over or the drain takes it. */
#define SEALED 1u

/* A hold's state is its page's index << HOLD_BITS | one of these. */
#define HOLD_BITS 2
enum {
    HOLD_NONE, /* the writer has no page, or is in its slow path */
    HOLD_OPEN,
    HOLD_ASKED,
    HOLD_TAKEN
};

static struct {
    uint32_t capacity;
    _Atomic uint32_t most;
    _Atomic uint32_t count;
    _Atomic uint32_t usable;
    _Atomic uint32_t generation;
    _Atomic uint32_t held; /* by writers */
    _Atomic uint32_t sealed;
    _Atomic bool cannot_fence;
    _Atomic uint64_t next_serial;
    _Atomic uint64_t used[GPROF_PAGE_LIMIT / 64];
    _Atomic uint32_t states[GPROF_PAGE_LIMIT];
    gprof_page_hold *_Atomic holds[GPROF_PAGE_LIMIT];
} pool;

static gprof_call_runs call_runs[GPROF_PAGE_LIMIT];

/* The drain's own: how each held page was when it last looked. */
static struct {
    uint64_t serial;
    uint64_t since_ticks;
    const uint8_t *cursor;
} seen[GPROF_PAGE_LIMIT];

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

uint32_t gprof_pages_held(void)
{
    return GPROF_LOAD(pool.held);
}

bool gprof_pages_grow(void)
{
    uint32_t count = pool.count;
    const uint32_t doubled = GPROF_MIN(2 * count, pool.most);
    if (doubled <= count) {
        return false;
    }
    atomic_compare_exchange_strong(&pool.count, &count, doubled);
    gprof_pages_allow_growth();
    return true;
}

gprof_page *gprof_page_take(uint32_t generation, uint32_t stream, uint32_t number, uint32_t tid,
                            bool is_urgent)
{
    uint32_t index = 0;
    if (!claim(gprof_pages_usable() - !is_urgent, &index)) {
        return NULL;
    }
    /* Pages that writers hold are no buffer, until the drain has taken them back. */
    if (++pool.held > pool.count / 2) {
        gprof_pages_grow();
    }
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
    GPROF_STORE(call_runs[index].closed, 0);
    GPROF_STORE(call_runs[index].runs[0].begin, page->begin);
    GPROF_STORE(call_runs[index].runs[0].end, page->begin);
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

gprof_call_runs *gprof_page_call_runs(const gprof_page *page)
{
    return &call_runs[page - gprof_rings_page(0)];
}

bool gprof_page_enter(gprof_page_hold *hold)
{
    return atomic_exchange(&hold->state, HOLD_NONE) % (1u << HOLD_BITS) != HOLD_TAKEN;
}

void gprof_page_leave(gprof_page_hold *hold, const gprof_page *page)
{
    if (page) {
        const uint32_t index = (uint32_t)(page - gprof_rings_page(0));
        atomic_store_explicit(&pool.holds[index], hold, memory_order_release);
        atomic_store_explicit(&hold->state, index << HOLD_BITS | HOLD_OPEN, memory_order_release);
    }
}

static bool change_hold(gprof_page_hold *hold, uint32_t index, uint32_t from, uint32_t to)
{
    uint32_t expected = index << HOLD_BITS | from;
    return atomic_compare_exchange_strong(&hold->state, &expected, index << HOLD_BITS | to);
}

/* The hold on a page that a writer has, else NULL. It may be an earlier writer's, which its state
 * then shows. */
static gprof_page_hold *hold_on(uint32_t index)
{
    const uint32_t state = pool.states[index];
    return state != 0 && !(state & SEALED) ? pool.holds[index] : NULL;
}

/* Whether the writer has added nothing to the page since the last look. */
static bool is_idle(uint32_t index, const gprof_page_hold *hold)
{
    const uint64_t serial = gprof_rings_page(index)->serial;
    const uint8_t *cursor = __atomic_load_n(&hold->cursor, __ATOMIC_ACQUIRE);
    if (seen[index].serial == serial && seen[index].cursor == cursor) {
        return true;
    }
    seen[index].serial = serial;
    seen[index].cursor = cursor;
    seen[index].since_ticks = gprof_ticks_in_order();
    return false;
}

/* Has every thread of the process pass a memory barrier, which spares the hot path its own. */
static bool fence_all_threads(void)
{
    GPROF_KEEP_ERRNO;
    pool.cannot_fence =
        syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0;
    return !pool.cannot_fence;
}

bool gprof_pages_can_take_back(void)
{
    return !pool.cannot_fence;
}

static void take_if_between_records(uint32_t index, gprof_page_hold *hold)
{
    const uintptr_t cursor = (uintptr_t)__atomic_load_n(&hold->cursor, __ATOMIC_ACQUIRE);
    if (cursor == hold->writing || !change_hold(hold, index, HOLD_ASKED, HOLD_TAKEN)) {
        return;
    }
    gprof_page *page = gprof_rings_page(index);
    const bool is_as_seen = (uintptr_t)seen[index].cursor == cursor;
    page->last_ticks = is_as_seen ? seen[index].since_ticks : gprof_ticks_in_order();
    gprof_page_hand_over(page, pool.states[index] >> 1);
}

void gprof_pages_take_back(void)
{
    const uint32_t held = pool.held;
    if (held <= gprof_pages_usable() / 4) {
        return;
    }
    /* When the pool is about to run out, there is no time to find out who is idle. */
    const bool takes_all = held > gprof_pages_usable() / 2;
    bool has_asked = false;
    for (uint32_t index = 0; index < pool.capacity; index++) {
        gprof_page_hold *hold = hold_on(index);
        if (hold && (is_idle(index, hold) || takes_all)) {
            change_hold(hold, index, HOLD_OPEN, HOLD_ASKED);
            hold->limit = 0;
            has_asked = true;
        }
    }
    if (!has_asked || !fence_all_threads()) {
        return;
    }
    for (uint32_t index = 0; index < pool.capacity; index++) {
        gprof_page_hold *hold = hold_on(index);
        if (hold) {
            take_if_between_records(index, hold);
        }
    }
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
