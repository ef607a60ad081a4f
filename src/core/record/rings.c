#include "core/record/rings.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/ring_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* These come with the file, so that a disk that fills later leaves enough to go on with. */
#define FIRST_PAGES 4

#define CHANGE_PATIENCE_NS GPROF_SECOND

static struct {
    uint8_t *base;
    uint32_t capacity;
    gprof_own_file file;
    size_t tail_reserved; /* under the registry's lock */

    _Atomic uint32_t changes; /* odd while the file is being changed for another */
    _Atomic uint32_t growers; /* writers that are using its descriptor */
    _Atomic bool backed[GPROF_PAGE_LIMIT];
} rings;

static size_t page_offset(uint32_t index)
{
    return GPROF_RINGS_PAGES_OFFSET + index * GPROF_PAGE_BYTES;
}

static size_t mapping_size(uint32_t capacity)
{
    return page_offset(capacity) + GPROF_REGISTRY_BYTES;
}

static void (*_Atomic interrupt_writers)(void);

void gprof_rings_on_interrupt(void (*interrupt)(void))
{
    interrupt_writers = interrupt;
}

void gprof_rings_interrupt_writers(void)
{
    if (interrupt_writers) {
        interrupt_writers();
    }
}

gprof_rings_header *gprof_pages_header(void)
{
    return (gprof_rings_header *)rings.base;
}

gprof_page *gprof_rings_page(uint32_t index)
{
    return (gprof_page *)(rings.base + page_offset(index));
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

static bool map_file(int fd)
{
    const size_t size = mapping_size(rings.capacity);
    if (mmap(rings.base, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
        MAP_FAILED) {
        return false;
    }
    /* Read-ahead would bring the whole file into the host's resident set. */
    madvise(rings.base, size, MADV_RANDOM);
    return true;
}

gprof_status gprof_rings_create(gprof_own_file *file, const char *path, uint32_t page_count)
{
    return gprof_ring_file_create(file, path, page_offset(FIRST_PAGES), page_offset(page_count));
}

gprof_status gprof_rings_name(const char *trace, const char *folder, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s%s" GPROF_RINGS_SUFFIX, folder,
                 *folder ? strrchr(trace, '/') : trace) >= PATH_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the path \"%.60s...\" is too long", path);
    }
    return GPROF_OK;
}

const char *gprof_rings_path(void)
{
    return rings.file.is_open ? rings.file.path : "";
}

uint32_t gprof_rings_allocate(uint32_t page_count)
{
    void *base = rings.base ? MAP_FAILED : map_memory(NULL, mapping_size(page_count));
    if (base != MAP_FAILED) {
        rings.base = base;
        rings.capacity = page_count;
    }
    return rings.capacity;
}

bool gprof_rings_are_changing(void)
{
    return rings.changes & 1;
}

void gprof_rings_await_change(void)
{
    const uint32_t seen = rings.changes;
    const uint64_t deadline = seen & 1 ? gprof_now_ns() + CHANGE_PATIENCE_NS : 0;
    while (deadline != 0 && rings.changes == seen && gprof_await(&rings.changes, seen, deadline)) {
    }
}

static void begin_change(void)
{
    rings.changes++;
    gprof_rings_interrupt_writers();
    gprof_registry_mirror(NULL);
    const uint64_t deadline = gprof_now_ns() + CHANGE_PATIENCE_NS;
    while (rings.growers != 0 && gprof_now_ns() < deadline) {
        usleep(100);
    }
}

/* Near the disk's reserve the trace needs the room more, so the rings leave it as much as they
 * take.
 */
static bool grow_file(uint32_t index)
{
    return gprof_disk_has_room(rings.file.fd, page_offset(index)) &&
           gprof_ring_file_reserve(&rings.file, page_offset(index), GPROF_PAGE_BYTES);
}

bool gprof_rings_back_page(uint32_t index, bool may_wait)
{
    if (may_wait && !rings.backed[index]) {
        gprof_rings_await_change();
    }
    if (rings.backed[index]) {
        return true;
    }
    rings.growers++;
    const bool backed = !gprof_rings_are_changing() && (!rings.file.is_open || grow_file(index));
    if (backed) {
        _Atomic uint32_t *in_file = &gprof_pages_header()->pages_in_file;
        for (uint32_t known = *in_file;
             known <= index && !atomic_compare_exchange_weak(in_file, &known, index + 1);) {
        }
        rings.backed[index] = true;
    }
    rings.growers--;
    return backed;
}

static bool reserve_tail(size_t size)
{
    for (; rings.tail_reserved < size; rings.tail_reserved += GPROF_PAGE_BYTES) {
        const size_t offset = page_offset(rings.capacity) + rings.tail_reserved;
        if (!gprof_ring_file_reserve(&rings.file, offset, GPROF_PAGE_BYTES)) {
            return false;
        }
    }
    return true;
}

/* What finds no room on the disk is copied with a later entry. */
static void copy_registry(uint32_t end)
{
    GPROF_KEEP_ERRNO;
    gprof_rings_header *header = gprof_pages_header();
    const uint8_t *from = gprof_registry.bytes + header->registry_from;
    const size_t size = end - header->registry_from;
    const size_t head = GPROF_MIN(size, GPROF_RINGS_REGISTRY_HEAD);
    size_t done = header->registry_size - header->registry_from;
    if (!reserve_tail(size - head)) {
        return;
    }
    if (done < head) {
        memcpy(rings.base + GPROF_RINGS_HEADER_BYTES + done, from + done, head - done);
        done = head;
    }
    memcpy(rings.base + header->tail_offset + (done - head), from + done, size - done);
    header->registry_size = end;
}

static void end_change(void)
{
    if (rings.file.is_open) {
        gprof_registry_mirror(copy_registry);
    }
    gprof_signal(&rings.changes);
}

static void warn_of_no_file(void)
{
    gprof_log(GPROF_LOG_WARNING, "the rings have no file, so a kill would lose the last records");
}

void gprof_rings_open(gprof_own_file *file, const gprof_rings_header *header,
                      bool (*is_held)(uint32_t index))
{
    begin_change();
    rings.file = *file;
    rings.tail_reserved = 0;
    bool usable = file->is_open;
    for (uint32_t index = 0; index < rings.capacity; index++) {
        /* A writer that claims the page after this store waits for the change to end. */
        rings.backed[index] = index < FIRST_PAGES;
        if (usable && index >= FIRST_PAGES && is_held(index)) {
            usable = gprof_ring_file_reserve(file, page_offset(index), GPROF_PAGE_BYTES);
            rings.backed[index] = usable;
        }
    }
    if (file->is_open && !(usable && map_file(file->fd))) {
        map_memory(rings.base, mapping_size(rings.capacity));
        gprof_own_file_remove(&rings.file);
        warn_of_no_file();
    }
    file->is_open = false;

    /* The trace gets the entries so far as it begins, so the file needs only the later ones. */
    gprof_rings_header *mapped = memcpy(rings.base, header, sizeof *header);
    mapped->first_page_count = GPROF_RINGS_SECOND_LAYOUT;
    mapped->registry_from = gprof_registry.size;
    mapped->registry_size = mapped->registry_from;
    mapped->pages_in_file = FIRST_PAGES;
    mapped->tail_offset = page_offset(rings.capacity);
    end_change();
}

void gprof_rings_close(void)
{
    begin_change();
    map_memory(rings.base, mapping_size(rings.capacity));
    gprof_own_file_remove(&rings.file);
    end_change();
}

void gprof_rings_forked(void)
{
    gprof_registry_mirror(NULL);
    if (rings.base) {
        map_memory(rings.base, mapping_size(rings.capacity));
    }
    gprof_own_file_close(&rings.file);
    rings.growers = 0;
    rings.changes = 0;
}

/* The pages up to the last that has blocks. */
static uint32_t pages_in_file(void)
{
    uint32_t count = rings.capacity;
    while (count > 0 && !rings.backed[count - 1]) {
        count--;
    }
    return count;
}

static void merge_units(uint8_t *now, const uint8_t *copied, const uint8_t *left, size_t size,
                        size_t unit)
{
    for (size_t at = 0; at < size; at += unit) {
        if (memcmp(left + at, copied + at, unit) != 0 && memcmp(now + at, copied + at, unit) == 0) {
            memcpy(now + at, left + at, unit);
        }
    }
}

/* A writer that was in the middle of a record may have stored to the old file after it was copied.
 * Those stores are brought over, except where it has stored again since. */
static void merge_late_stores(const uint8_t *copy, const uint8_t *left, uint32_t page_count)
{
    const size_t head = offsetof(gprof_page, bytes);
    for (uint32_t index = 0; index < page_count; index++) {
        const size_t at = page_offset(index);
        if (memcmp(left + at, copy + at, GPROF_PAGE_BYTES) != 0) {
            merge_units(rings.base + at + head, copy + at + head, left + at + head, GPROF_PAGE_ROOM,
                        1);
            merge_units(rings.base + at, copy + at, left + at, head, sizeof(uint32_t));
        }
    }
}

static bool copy_into(int fd, const uint8_t *copy, size_t size)
{
    return size <= gprof_file_size_limit() && gprof_disk_has_room(fd, size) &&
           gprof_write_all(fd, copy, size) && map_file(fd);
}

/* For a disk with no room for a second ring file. */
static bool copy_into_memory(const uint8_t *copy, size_t size)
{
    const int fd = memfd_create("gprof-rings", MFD_CLOEXEC);
    const size_t full_size = mapping_size(rings.capacity);
    const bool copied = fd >= 0 && full_size <= gprof_file_size_limit() &&
                        ftruncate(fd, (off_t)full_size) == 0 && copy_into(fd, copy, size);
    if (fd >= 0) {
        close(fd);
    }
    return copied;
}

/* Moves the rings into `next`, or else into memory, which leaves `next` closed. */
static bool move_into(gprof_own_file *next)
{
    const uint32_t page_count = pages_in_file();
    const size_t size = page_offset(page_count);
    uint8_t *copy = malloc(size);
    uint8_t *old = mremap(rings.base, 0, size, MREMAP_MAYMOVE); /* a second view of the old file */
    bool moved = copy && old != MAP_FAILED;
    if (moved) {
        /* The registry's copy is made anew, which gives its tail blocks in the new file. */
        gprof_rings_header *header = memcpy(copy, old, size);
        header->registry_size = header->registry_from;
    }
    if (!moved || !next->is_open || !copy_into(next->fd, copy, size)) {
        gprof_own_file_remove(next);
        moved = moved && copy_into_memory(copy, size);
    }
    if (moved) {
        merge_late_stores(copy, old, page_count);
    }
    if (old != MAP_FAILED) {
        munmap(old, size);
    }
    free(copy);
    return moved;
}

/* Whoever waits gets the old file, to read as a snapshot or to truncate. The name goes on, unless
 * another `path` is given. */
static void move_out(const char *path)
{
    static gprof_own_file old;
    static gprof_own_file next;
    old = rings.file;
    if (gprof_rings_create(&next, path ? path : old.path, FIRST_PAGES) != GPROF_OK && path) {
        return;
    }

    begin_change();
    const bool moved = move_into(&next);
    if (moved) {
        rings.file = next;
        rings.tail_reserved = 0;
    }
    end_change();

    if (!path && next.is_open && gprof_own_file_has_its_name(&old) &&
        rename(next.path, old.path) == 0) {
        memcpy(rings.file.path, old.path, sizeof old.path);
    }
    gprof_ring_file_release(&old);
    if (moved) {
        gprof_own_file_remove(&old);
    }
    if (moved && !next.is_open) {
        warn_of_no_file();
    }
}

void gprof_rings_move(const char *path)
{
    static char unused[PATH_MAX];
    if (!gprof_own_file_has_its_name(&rings.file) || strcmp(path, rings.file.path) == 0 ||
        gprof_path_find_unused(path, unused) != GPROF_OK) {
        return;
    }
    if (!gprof_own_file_rename(&rings.file, unused) && errno == EXDEV) {
        move_out(unused);
    }
}

bool gprof_rings_guard(void)
{
    gprof_lease lease = gprof_ring_file_lease(&rings.file);
    if (lease == GPROF_LEASE_WANTED) {
        move_out(NULL);
        lease = gprof_ring_file_lease(&rings.file);
    }
    return lease != GPROF_LEASE_NONE;
}
