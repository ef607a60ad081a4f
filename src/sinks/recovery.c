#include "sinks/recovery.h"

#include "core/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The rings are copied, not mapped: their writer may be alive, and the file may be cut short. */
static bool read_at(int fd, void *to, size_t size, size_t offset)
{
    return pread(fd, to, size, (off_t)offset) == (ssize_t)size;
}

/* By id, not by name, so that the pair may have been renamed. */
static int open_rings(const char *trace_path, uint64_t trace_id, gprof_rings_header *header)
{
    char path[PATH_MAX];
    DIR *folder = realpath(trace_path, path) ? opendir(dirname(path)) : NULL;
    if (!folder) {
        return -1;
    }
    int found = -1;
    for (const struct dirent *entry; found < 0 && (entry = readdir(folder));) {
        if (fnmatch("*" GPROF_RINGS_SUFFIX, entry->d_name, 0) != 0) {
            continue;
        }
        const int fd = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0 && read_at(fd, header, sizeof *header, 0) &&
            memcmp(header->magic, GPROF_RINGS_MAGIC, sizeof header->magic) == 0 &&
            header->trace_id == trace_id && header->page_count <= GPROF_PAGE_LIMIT) {
            found = fd;
        } else if (fd >= 0) {
            close(fd);
        }
    }
    closedir(folder);
    return found;
}

static bool recover_tables(gprof_decoder *decoder, int fd, const gprof_rings_header *header)
{
    const size_t size = GPROF_MIN(header->registry_size, GPROF_REGISTRY_BYTES);
    uint8_t *registry = malloc(size + 1);
    const bool whole = registry && read_at(fd, registry, size, GPROF_RINGS_HEADER_BYTES);
    if (whole) {
        gprof_decoder_recover_tables(decoder, header, registry, size);
    }
    free(registry);
    return whole;
}

static bool read_page(int fd, uint32_t index, gprof_page *page, size_t size)
{
    return read_at(fd, page, size, GPROF_RINGS_PAGES_OFFSET + index * GPROF_PAGE_BYTES);
}

static bool recover_pages(gprof_decoder *decoder, int fd, const gprof_rings_header *header)
{
    gprof_page_view *views = calloc(header->page_count + 1, sizeof *views);
    gprof_page *page = calloc(1, sizeof *page);
    bool whole = views && page;
    size_t count = 0;
    for (uint32_t index = 0; whole && index < header->page_count; index++) {
        whole = read_page(fd, index, page, offsetof(gprof_page, bytes));
        if (whole && page->serial != 0 && page->generation == header->generation) {
            views[count].index = index;
            gprof_page_look(page, &views[count++]);
        }
    }
    if (count > 0) {
        gprof_page_views_sort(views, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (read_page(fd, views[i].index, page, sizeof *page) && page->serial == views[i].serial) {
            gprof_decoder_recover_page(decoder, &views[i]);
        }
    }
    free(page);
    free(views);
    return whole;
}

bool gprof_recover_rings(gprof_decoder *decoder, const char *trace_path)
{
    gprof_rings_header header;
    const int fd = open_rings(trace_path, gprof_decoder_start(decoder)->trace_id, &header);
    if (fd < 0) {
        return false;
    }
    if (!recover_tables(decoder, fd, &header) || !recover_pages(decoder, fd, &header)) {
        gprof_decoder_note_gap(decoder, "rings_damaged", "the trace's .rings file is cut short");
    }
    close(fd);
    return true;
}
