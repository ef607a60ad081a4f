#include "cli/run/stored.h"

#include "core/record/launcher.h"
#include "reader/reader.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

/* Both blocks that can end a trace have a fixed size, and are too small to be compressed. */
static bool read_last_block(int fd, off_t file_size, uint32_t type, void *block, size_t size)
{
    gprof_frame_header header;
    const off_t at = file_size - (off_t)size;
    return pread(fd, &header, sizeof header, at - (off_t)sizeof header) == sizeof header &&
           header.type == type && header.stored_size == size &&
           pread(fd, block, size, at) == (ssize_t)size &&
           gprof_frame_checksum(&header, block) == header.checksum;
}

static void read_ending(int fd, gprof_stored_trace *trace)
{
    const off_t size = trace->file.st_size;
    gprof_round_block round;
    gprof_remark_block remark;
    trace->is_closed = read_last_block(fd, size, GPROF_BLOCK_ROUND, &round, sizeof round) &&
                       round.flags & GPROF_ROUND_LAST;
    if (read_last_block(fd, size, GPROF_BLOCK_REMARK, &remark, sizeof remark) &&
        remark.remark >= GPROF_REMARK_VANISHED && remark.remark <= GPROF_REMARK_SIGNALLED) {
        trace->ending = remark;
    }
}

static bool is_locked_file(const char *path)
{
    struct stat file;
    const int fd =
        lstat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | OPEN_FLAGS) : -1;
    if (fd < 0) {
        return false;
    }
    const bool locked = gprof_file_is_locked(fd);
    close(fd);
    return locked;
}

bool gprof_stored_look(const char *path, gprof_stored_trace *trace)
{
    *trace = (gprof_stored_trace){0};
    if (lstat(path, &trace->file) != 0) {
        return false;
    }
    const int fd = S_ISREG(trace->file.st_mode) ? open(path, O_RDONLY | OPEN_FLAGS) : -1;
    if (fd < 0) {
        return true;
    }
    trace->is_live = gprof_file_is_locked(fd);
    gprof_trace *opened = NULL;
    trace->is_trace = fstat(fd, &trace->file) == 0 && gprof_trace_open(path, &opened) == GPROF_OK;
    if (trace->is_trace) {
        trace->origin = *gprof_trace_origin_of(opened);
        uint64_t stamps[2];
        gprof_stamp_name(path, stamps);
        trace->is_original = stamps[0] == trace->origin.block.stamps[0] ||
                             stamps[1] == trace->origin.block.stamps[1];
        trace->is_awaited = is_locked_file(trace->origin.launcher_list);
        read_ending(fd, trace);
    }
    gprof_trace_close(opened);
    close(fd);
    return true;
}

static bool counts(const gprof_record *record, bool gaps_count)
{
    switch (record->kind) {
    case GPROF_RECORD_PROCESS:
    case GPROF_RECORD_END:
    case GPROF_RECORD_THREAD:
    case GPROF_RECORD_SWITCH:
    case GPROF_RECORD_DEVICE:
        return false;
    case GPROF_RECORD_NOTE:
    case GPROF_RECORD_LOSS:
        return gaps_count && (record->kind == GPROF_RECORD_LOSS || record->flags & GPROF_FLAG_GAP);
    default:
        return true;
    }
}

bool gprof_stored_has_records(const char *path, bool gaps_count)
{
    gprof_trace *trace = NULL;
    gprof_status status = gprof_trace_open(path, &trace);
    const gprof_record *const *records = NULL;
    size_t count = 0;
    bool found = false;
    while (!found && status == GPROF_OK &&
           (status = gprof_trace_next(trace, &records, &count)) == GPROF_OK && count > 0) {
        for (size_t i = 0; !found && i < count; i++) {
            found = counts(records[i], gaps_count);
        }
    }
    gprof_trace_close(trace);
    return found || (gaps_count && status != GPROF_OK);
}

/* A kill can leave half a frame, which would count as damage once another came after it. */
static off_t end_of_whole_frames(int fd, off_t size)
{
    off_t at = sizeof(gprof_trace_header);
    for (gprof_frame_header header; size - at >= (off_t)sizeof header;
         at += (off_t)(sizeof header + header.stored_size)) {
        if (pread(fd, &header, sizeof header, at) != sizeof header ||
            memcmp(header.magic, GPROF_FRAME_MAGIC, sizeof header.magic) != 0 ||
            header.stored_size > GPROF_BLOCK_BYTES_MAX) {
            return size; /* it is damaged, and the reader may still find blocks after that */
        }
        if (header.stored_size > size - at - (off_t)sizeof header) {
            break;
        }
    }
    return at;
}

typedef struct folding {
    gprof_own_file trace;
    uint64_t size;
    ZSTD_CCtx *compressor;
} folding;

static bool append_block(void *user, uint32_t type, const void *bytes, size_t size)
{
    static gprof_block_frame frame;
    folding *fold = user;
    const size_t stored = gprof_frame_fill(&frame, type, bytes, size, fold->compressor);
    const bool fits = gprof_own_file_check_room(&fold->trace, fold->size, stored) == 0;
    fold->size += stored;
    return fits && gprof_write_all(fold->trace.fd, &frame, stored);
}

static bool append_rings(int fd, off_t size, const gprof_own_file *rings, gprof_remark_block ending)
{
    const off_t end = end_of_whole_frames(fd, size);
    if (ftruncate(fd, end) != 0) {
        return false;
    }
    folding fold = {.trace.fd = fd, .size = (uint64_t)end, .compressor = ZSTD_createCCtx()};
    const bool whole = gprof_rings_read(rings, append_block, &fold) &&
                       append_block(&fold, GPROF_BLOCK_REMARK, &ending, sizeof ending);
    ZSTD_freeCCtx(fold.compressor);
    /* Should this fail, the reader drops the records that it then finds twice. */
    if (!whole && ftruncate(fd, end) != 0) {
        return false;
    }
    return whole;
}

/* Opens a trace to change it, unless another process holds it or has changed it since the look. */
static int open_unchanged(const char *path, const gprof_stored_trace *trace, int flags)
{
    const int fd = open(path, O_RDWR | flags | OPEN_FLAGS);
    struct stat now;
    if (fd >= 0 &&
        !(gprof_file_take_lock(fd) && fstat(fd, &now) == 0 &&
          gprof_is_same_file(&now, &trace->file) && now.st_size == trace->file.st_size)) {
        close(fd);
        return -1;
    }
    return fd;
}

bool gprof_stored_fold(const char *path, gprof_remark_block ending)
{
    gprof_stored_trace trace;
    gprof_own_file rings;
    if (!gprof_stored_look(path, &trace) || !trace.is_trace || trace.is_live || trace.is_closed ||
        trace.ending.remark != 0 || !gprof_rings_find(path, &trace.origin, false, &rings)) {
        return false;
    }
    const int fd = open_unchanged(path, &trace, O_APPEND);
    const bool folded = fd >= 0 && append_rings(fd, trace.file.st_size, &rings, ending);
    if (fd >= 0 && close(fd) == 0 && folded) {
        gprof_own_file_remove(&rings);
    }
    gprof_own_file_close(&rings);
    return folded;
}

/* Nothing after the last round is read, so the remark takes that one's place, and the round moves
 * behind it. The room is claimed first, so that a full disk leaves the trace as it was. */
static void insert_failure(int fd, off_t size, uint32_t status)
{
    static gprof_block_frame frame;
    gprof_round_block round;
    gprof_remark_block remark;
    const off_t at = size - (off_t)(sizeof frame.header + sizeof round);
    if (!read_last_block(fd, size, GPROF_BLOCK_ROUND, &round, sizeof round) ||
        round.flags & GPROF_ROUND_CONTINUED ||
        (read_last_block(fd, at, GPROF_BLOCK_REMARK, &remark, sizeof remark) &&
         remark.remark == GPROF_REMARK_FAILED)) {
        return;
    }
    remark = (gprof_remark_block){GPROF_REMARK_FAILED, status};
    char both[2 * sizeof frame.header + sizeof remark + sizeof round];
    const size_t first = gprof_frame_fill(&frame, GPROF_BLOCK_REMARK, &remark, sizeof remark, NULL);
    memcpy(both, &frame, first);
    gprof_frame_fill(&frame, GPROF_BLOCK_ROUND, &round, sizeof round, NULL);
    memcpy(both + first, &frame, sizeof both - first);
    if ((uint64_t)at + sizeof both <= gprof_file_size_limit() &&
        posix_fallocate(fd, at, sizeof both) == 0 && lseek(fd, at, SEEK_SET) == at) {
        gprof_write_all(fd, both, sizeof both);
    }
}

void gprof_stored_mark_failed(const char *path, const gprof_stored_trace *trace, uint32_t status)
{
    const int fd = trace->is_closed ? open_unchanged(path, trace, 0) : -1;
    if (fd >= 0) {
        insert_failure(fd, trace->file.st_size, status);
        close(fd);
    }
}
