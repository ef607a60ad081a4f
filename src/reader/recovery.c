#include "reader/recovery.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first layout has a larger header, then room for the whole registry, then the pages. */
#define FIRST_HEADER_BYTES (64 * GPROF_KIB)

#define LEASE_PATIENCE_NS (5 * GPROF_SECOND)
#define LEASE_RETRY_US 5000

#define PAGE_HEAD offsetof(gprof_page, bytes)

/* The rings are copied, not mapped: their writer may be alive, and the file may be cut short. */
static bool read_at(int fd, void *to, size_t size, uint64_t offset)
{
    return pread(fd, to, size, (off_t)offset) == (ssize_t)size;
}

typedef struct layout {
    gprof_rings_header header;
    size_t head_offset; /* of the registry's copy */
    size_t pages_offset;
} layout;

static bool read_layout(int fd, layout *found)
{
    gprof_rings_header *header = &found->header;
    if (!read_at(fd, header, sizeof *header, 0) ||
        memcmp(header->magic, GPROF_RINGS_MAGIC, sizeof header->magic) != 0) {
        return false;
    }
    found->head_offset = GPROF_RINGS_HEADER_BYTES;
    found->pages_offset = GPROF_RINGS_PAGES_OFFSET;
    if (header->first_page_count != GPROF_RINGS_SECOND_LAYOUT) {
        header->page_count = header->first_page_count;
        header->registry_from = 0;
        found->head_offset = FIRST_HEADER_BYTES;
        found->pages_offset = FIRST_HEADER_BYTES + GPROF_REGISTRY_BYTES;
    }
    header->registry_size = GPROF_MIN(header->registry_size, GPROF_REGISTRY_BYTES);
    return header->page_count <= GPROF_PAGE_LIMIT;
}

/* A live writer answers by moving to a new file under the same name, so the retries must go to the
 * old one, which it leaves as a snapshot. */
static int open_leased(const char *path)
{
    const int handle = open(path, O_PATH | O_CLOEXEC);
    if (handle < 0) {
        return -1;
    }
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", handle);
    const uint64_t deadline = gprof_now_ns() + LEASE_PATIENCE_NS;
    int fd = -1;
    while ((fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0 && errno == EWOULDBLOCK &&
           gprof_now_ns() < deadline) {
        usleep(LEASE_RETRY_US);
    }
    close(handle);
    return fd;
}

typedef struct search {
    uint64_t trace_id;
    bool is_live;
    gprof_own_file *rings;
} search;

static bool try_file(const search *wanted, const char *folder, const char *name, const char *suffix)
{
    gprof_own_file *rings = wanted->rings;
    if (snprintf(rings->path, sizeof rings->path, "%s/%s%s", folder, name, suffix) >= PATH_MAX) {
        return false;
    }
    rings->fd = wanted->is_live ? open_leased(rings->path)
                                : open(rings->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    layout found;
    rings->is_open = rings->fd >= 0 && read_layout(rings->fd, &found) &&
                     found.header.trace_id == wanted->trace_id &&
                     fstat(rings->fd, &rings->identity) == 0;
    if (!rings->is_open && rings->fd >= 0) {
        close(rings->fd);
    }
    return rings->is_open;
}

static bool try_all_in(const search *wanted, const char *path)
{
    DIR *folder = opendir(path);
    bool found = false;
    for (const struct dirent *entry; folder && !found && (entry = readdir(folder));) {
        found = fnmatch("*" GPROF_RINGS_SUFFIX, entry->d_name, 0) == 0 &&
                try_file(wanted, path, entry->d_name, "");
    }
    if (folder) {
        closedir(folder);
    }
    return found;
}

/* The ring file is sought by its name first, which opens no other recording's file. If the pair was
 * renamed, it is then sought by its id. */
bool gprof_rings_find(const char *trace_path, const gprof_trace_origin *origin, bool is_live,
                      gprof_own_file *rings)
{
    char beside[PATH_MAX];
    if (!realpath(trace_path, beside)) {
        return false;
    }
    char *name = strrchr(beside, '/');
    *name++ = '\0';
    const search wanted = {origin->start.trace_id, is_live, rings};
    const char *away = origin->rings_folder;
    return (*away && try_file(&wanted, away, name, GPROF_RINGS_SUFFIX)) ||
           try_file(&wanted, beside, name, GPROF_RINGS_SUFFIX) ||
           try_all_in(&wanted, *beside ? beside : "/") || (*away && try_all_in(&wanted, away)) ||
           (*origin->earlier_rings_folder && try_all_in(&wanted, origin->earlier_rings_folder));
}

typedef struct reading {
    int fd;
    layout layout;
    gprof_block_taker *take;
    void *user;
    struct {
        uint64_t place; /* an offset in the registry, or a page's index */
        gprof_page page;
    } block;
    gprof_page_view views[GPROF_PAGE_LIMIT];
} reading;

static bool give_registry(reading *self)
{
    const gprof_rings_header *header = &self->layout.header;
    const size_t head = self->layout.pages_offset - self->layout.head_offset;
    size_t size = 0;
    for (size_t done = 0; header->registry_from + done < header->registry_size; done += size) {
        self->block.place = header->registry_from + done;
        size = GPROF_MIN(header->registry_size - self->block.place, sizeof self->block.page);
        size = done < head ? GPROF_MIN(size, head - done) : size;
        const uint64_t offset =
            done < head ? self->layout.head_offset + done : header->tail_offset + (done - head);
        if (!read_at(self->fd, &self->block.page, size, offset) ||
            !self->take(self->user, GPROF_BLOCK_RING_REGISTRY, &self->block,
                        sizeof self->block.place + size)) {
            return false;
        }
    }
    return self->take(self->user, GPROF_BLOCK_RING_HEADER, header, sizeof *header);
}

static bool read_page(reading *self, uint32_t index, size_t size)
{
    return read_at(self->fd, &self->block.page, size,
                   self->layout.pages_offset + index * GPROF_PAGE_BYTES);
}

static uint64_t newest_serial(reading *self)
{
    uint64_t newest = 0;
    for (uint32_t index = 0;
         index < self->layout.header.page_count && read_page(self, index, PAGE_HEAD); index++) {
        if (self->block.page.generation == self->layout.header.generation) {
            newest = GPROF_MAX(newest, self->block.page.serial);
        }
    }
    return newest;
}

/* A live writer may go on meanwhile. Only pages that it had taken before the look at them began are
 * given, so each is either whole or the last of its thread. */
static bool give_pages(reading *self)
{
    const uint64_t newest = newest_serial(self);
    const gprof_rings_header *header = &self->layout.header;
    gprof_page *page = &self->block.page;
    size_t count = 0;
    uint32_t index = 0;
    for (; index < header->page_count && read_page(self, index, PAGE_HEAD); index++) {
        if (page->serial != 0 && page->serial <= newest && page->generation == header->generation) {
            self->views[count].index = index;
            gprof_page_look(page, &self->views[count++]);
        }
    }
    const bool is_first = header->first_page_count != GPROF_RINGS_SECOND_LAYOUT;
    bool whole = index >= (is_first ? header->page_count : header->pages_in_file);

    gprof_page_views_sort(self->views, count);
    for (const gprof_page_view *view = self->views; view < self->views + count; view++) {
        const size_t size = PAGE_HEAD + GPROF_MIN(view->committed, GPROF_PAGE_ROOM);
        if (!read_page(self, view->index, size)) {
            whole = false;
        } else if (page->serial == view->serial) {
            page->end = page->begin + view->committed; /* a live writer may have gone on */
            self->block.place = view->index;
            whole &= self->take(self->user, GPROF_BLOCK_RING_PAGE, &self->block,
                                sizeof self->block.place + size);
        }
    }
    return whole;
}

bool gprof_rings_read(const gprof_own_file *rings, gprof_block_taker *take, void *user)
{
    reading *self = calloc(1, sizeof *self);
    if (!self) {
        return false;
    }
    self->fd = rings->fd;
    self->take = take;
    self->user = user;
    const bool whole =
        read_layout(self->fd, &self->layout) && give_registry(self) && give_pages(self);
    free(self);
    return whole;
}

static bool take_header(gprof_recovery *recovery, const void *bytes, size_t size)
{
    gprof_rings_header header;
    if (size < sizeof header) {
        return false;
    }
    memcpy(&header, bytes, sizeof header);
    gprof_decoder_recover_tables(recovery->decoder, &header, recovery->registry,
                                 GPROF_MIN(header.registry_size, GPROF_REGISTRY_BYTES));
    return true;
}

static bool take_page(gprof_recovery *recovery, uint64_t index, const uint8_t *bytes, size_t size)
{
    gprof_page *page = calloc(1, sizeof *page);
    const bool fits = page && index < GPROF_PAGE_LIMIT && size >= PAGE_HEAD && size <= sizeof *page;
    if (fits) {
        gprof_page_view view = {.index = (uint32_t)index};
        gprof_page_look(memcpy(page, bytes, size), &view);
        gprof_decoder_recover_page(recovery->decoder, &view);
    }
    free(page);
    return fits;
}

bool gprof_recovery_take(void *user, uint32_t type, const void *bytes, size_t size)
{
    gprof_recovery *recovery = user;
    if (!recovery->registry && !(recovery->registry = calloc(1, GPROF_REGISTRY_BYTES))) {
        return false;
    }
    if (type == GPROF_BLOCK_RING_HEADER) {
        return take_header(recovery, bytes, size);
    }
    uint64_t place = 0;
    if (size < sizeof place) {
        return false;
    }
    memcpy(&place, bytes, sizeof place);
    const uint8_t *rest = (const uint8_t *)bytes + sizeof place;
    size -= sizeof place;
    if (type == GPROF_BLOCK_RING_PAGE) {
        return take_page(recovery, place, rest, size);
    }
    if (place > GPROF_REGISTRY_BYTES || size > GPROF_REGISTRY_BYTES - place) {
        return false;
    }
    memcpy(recovery->registry + place, rest, size);
    return true;
}
