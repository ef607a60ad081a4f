#include "core/record/segments.h"

#include "core/base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

/* Past this many, the oldest is forgotten, and so stays on the disk for good. */
#define SEGMENT_LIMIT 65536

typedef struct gprof_segment {
    struct gprof_segment *prev;
    struct gprof_segment *next;
    struct stat file;
    char path[];
} gprof_segment;

bool gprof_has_trace_suffix(const char *path)
{
    return strcmp(gprof_path_extension(path), GPROF_TRACE_SUFFIX) == 0;
}

gprof_status gprof_segment_name(const char *first, uint64_t number, char path[PATH_MAX])
{
    const size_t stem =
        strlen(first) - (gprof_has_trace_suffix(first) ? strlen(GPROF_TRACE_SUFFIX) : 0);
    if (snprintf(path, PATH_MAX, "%.*s.%06" PRIu64 GPROF_TRACE_SUFFIX, (int)stem, first, number) >=
        PATH_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the path \"%.60s...\" is too long", first);
    }
    return GPROF_OK;
}

/* The size and time tell a segment from a later file that got its inode. */
static bool is_unchanged(const gprof_segment *segment)
{
    struct stat now;
    return lstat(segment->path, &now) == 0 && gprof_is_same_file(&now, &segment->file) &&
           now.st_size == segment->file.st_size &&
           now.st_mtim.tv_sec == segment->file.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == segment->file.st_mtim.tv_nsec;
}

static void drop_oldest(gprof_segments *segments, bool removes)
{
    gprof_segment *oldest = segments->list;
    if (removes && is_unchanged(oldest)) {
        unlink(oldest->path);
    }
    segments->bytes -= (uint64_t)oldest->file.st_size;
    segments->count--;
    DL_DELETE(segments->list, oldest);
    free(oldest);
}

void gprof_segments_add(gprof_segments *segments, const gprof_own_file *file)
{
    const size_t size = strlen(file->path) + 1;
    gprof_segment *segment = malloc(sizeof *segment + size);
    if (!segment || !gprof_own_file_stat(file, &segment->file)) {
        free(segment);
        return;
    }
    memcpy(segment->path, file->path, size);
    DL_APPEND(segments->list, segment);
    segments->bytes += (uint64_t)segment->file.st_size;
    if (++segments->count > SEGMENT_LIMIT) {
        drop_oldest(segments, false);
    }
}

void gprof_segments_make_room(gprof_segments *segments, uint64_t more_bytes, uint64_t keep_bytes)
{
    while (keep_bytes != 0 && segments->list &&
           (segments->bytes + more_bytes > keep_bytes || segments->count >= SEGMENT_LIMIT)) {
        drop_oldest(segments, true);
    }
}

void gprof_segments_forget(gprof_segments *segments)
{
    while (segments->list) {
        drop_oldest(segments, false);
    }
}
