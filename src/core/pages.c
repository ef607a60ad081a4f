#include "core/pages.h"

#include "core/error.h"
#include "core/file.h"
#include "core/thread.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

_Static_assert(sizeof(gprof_page) == GPROF_PAGE_BYTES, "the ring file's layout is fixed");

/* A page in use has the state generation << 1 | sealed. It stays its writer's across recordings,
 * since the writer may be paused anywhere, until the writer hands it over. */
#define SEALED 1u

static struct {
    uint8_t *base;
    uint32_t capacity;
    _Atomic uint32_t count;
    _Atomic uint32_t generation;
    _Atomic uint32_t sealed;
    _Atomic uint64_t next_serial;
    _Atomic uint64_t used[GPROF_PAGE_LIMIT / 64];
    _Atomic uint32_t states[GPROF_PAGE_LIMIT];
} pool;

static size_t mapping_size(uint32_t page_count)
{
    return GPROF_RINGS_PAGES_OFFSET + page_count * GPROF_PAGE_BYTES;
}

static gprof_page *page_at(uint32_t index)
{
    return (gprof_page *)(pool.base + GPROF_RINGS_PAGES_OFFSET) + index;
}

static void *map_memory(void *address, size_t size)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    void *mapped = mmap(address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapped != MAP_FAILED) {
        madvise(mapped, size, MADV_NOHUGEPAGE);
    }
    return mapped;
}

/* With its blocks allocated, a store to the mapping cannot raise SIGBUS when the disk fills. */
static gprof_status map_file(int fd, size_t size)
{
    errno = size > gprof_file_size_limit() ? EFBIG : posix_fallocate(fd, 0, (off_t)size);
    if (errno != 0 || mmap(pool.base, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
                           0) == MAP_FAILED) {
        return gprof_fail(GPROF_ERROR_IO, "cannot set aside %zu MiB for its rings: %m",
                          size / GPROF_MIB);
    }
    /* Read-ahead would bring the whole file into the host's resident set. */
    madvise(pool.base, size, MADV_RANDOM);
    return GPROF_OK;
}

static void free_leftovers(void)
{
    for (uint32_t index = 0; index < pool.capacity; index++) {
        if (pool.states[index] & SEALED) {
            gprof_page_free(index);
        }
    }
}

gprof_status gprof_pages_open(int fd, uint32_t page_count, uint64_t trace_id)
{
    if (!pool.base) {
        void *base = map_memory(NULL, mapping_size(page_count));
        if (base == MAP_FAILED) {
            return gprof_fail(GPROF_ERROR_LIMIT, "no memory for the rings: %m");
        }
        pool.base = base;
        pool.capacity = page_count;
    }
    page_count = GPROF_MIN(page_count, pool.capacity);
    free_leftovers();
    if (fd >= 0 && map_file(fd, mapping_size(page_count)) != GPROF_OK) {
        map_memory(pool.base, mapping_size(pool.capacity));
        return GPROF_ERROR_IO;
    }

    gprof_rings_header *header = gprof_pages_header();
    memcpy(header->magic, GPROF_RINGS_MAGIC, sizeof header->magic);
    header->trace_id = trace_id;
    header->page_count = page_count;
    header->generation = pool.generation + 1;
    if (fd >= 0) {
        gprof_registry_mirror(pool.base + GPROF_RINGS_HEADER_BYTES, &header->registry_size);
    }
    pool.count = page_count;
    return GPROF_OK;
}

void gprof_pages_start(void)
{
    pool.generation++;
}

void gprof_pages_stop(void)
{
    pool.generation += pool.generation & 1;
    gprof_threads_interrupt();
}

void gprof_pages_close(void)
{
    gprof_registry_mirror(NULL, NULL);
    if (pool.base) {
        map_memory(pool.base, mapping_size(pool.capacity));
    }
}

void gprof_pages_forked(void)
{
    gprof_pages_stop();
    gprof_pages_close();
    for (uint32_t index = 0; index < pool.capacity; index++) {
        pool.states[index] = 0;
        pool.used[index / 64] = 0;
    }
    pool.sealed = 0;
}

uint32_t gprof_pages_generation(void)
{
    return pool.generation;
}

gprof_rings_header *gprof_pages_header(void)
{
    return (gprof_rings_header *)pool.base;
}

uint32_t gprof_pages_count(void)
{
    return GPROF_LOAD(pool.count);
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

gprof_page *gprof_page_take(uint32_t generation, uint32_t stream, uint32_t number, uint32_t tid,
                            bool is_urgent)
{
    uint32_t index = 0;
    if (!claim(gprof_pages_count() - !is_urgent, &index)) {
        return NULL;
    }
    gprof_page *page = page_at(index);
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
    pool.sealed++;
    atomic_store_explicit(&pool.states[page - page_at(0)], generation << 1 | SEALED,
                          memory_order_release);
}

void gprof_page_free(uint32_t index)
{
    page_at(index)->serial = 0;
    pool.states[index] = 0;
    pool.sealed--;
    pool.used[index / 64] &= ~(UINT64_C(1) << index % 64);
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
            gprof_page_look(page_at(index), &views[count]);
            count += views[count].serial <= newest;
        } else if (state & SEALED) {
            gprof_page_free(index);
        }
    }
    gprof_page_views_sort(views, count);
    return count;
}
