#include "sinks/trace_file.h"

#include "core/drain.h"
#include "core/error.h"
#include "core/file.h"
#include "core/lock.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/* Smaller blocks gain too little to be worth the compressor's memory. */
#define COMPRESS_FROM 2048

/* Kept free below a file size limit, for the block that says what was lost. */
#define LAST_BLOCK_ROOM (sizeof(gprof_frame_header) + sizeof(gprof_round_block))

typedef struct trace_file {
    gprof_output output;
    int fd;
    int error; /* of the first write that failed */
    bool ended;
    struct stat identity;
    uint64_t size;
    ZSTD_CCtx *compressor;
    char path[PATH_MAX];
    struct {
        gprof_frame_header header;
        uint8_t bytes[GPROF_BLOCK_BYTES_MAX];
    } frame;
} trace_file;

uint64_t gprof_frame_checksum(const gprof_frame_header *header, const void *stored)
{
    const uint64_t seed = gprof_hash(header, offsetof(gprof_frame_header, checksum), 0);
    return gprof_hash(stored, header->stored_size, seed);
}

/* A host that closes every descriptor may since have opened a file of its own under our number. */
static bool is_still_ours(const trace_file *file, struct stat *now)
{
    return fstat(file->fd, now) == 0 && now->st_dev == file->identity.st_dev &&
           now->st_ino == file->identity.st_ino;
}

static int try_append(trace_file *file, const void *bytes, size_t size, size_t spare)
{
    struct stat now;
    if (!is_still_ours(file, &now)) {
        return EBADF;
    }
    if (now.st_nlink == 0) {
        return ENOENT;
    }
    if (file->size + size + spare > gprof_file_size_limit()) {
        return EFBIG;
    }
    if (gprof_write_all(file->fd, bytes, size)) {
        file->size += size;
        return 0;
    }
    /* Should these fail too, the reader skips the part that was written. */
    const int error = errno;
    if (ftruncate(file->fd, (off_t)file->size) == 0) {
        lseek(file->fd, (off_t)file->size, SEEK_SET);
    }
    return error;
}

static bool append(trace_file *file, const void *bytes, size_t size, size_t spare)
{
    const int error = try_append(file, bytes, size, spare);
    if (error != 0 && file->error == 0) {
        file->error = error;
        errno = error;
        gprof_log(GPROF_LOG_ERROR, "cannot write %s, so records are lost: %m", file->path);
    }
    return error == 0;
}

/* The stored size if compressing paid, else 0. */
static size_t compress(trace_file *file, const void *bytes, size_t size)
{
    if (size < COMPRESS_FROM || gprof_drain_is_behind()) {
        return 0;
    }
    if (!file->compressor) {
        file->compressor = ZSTD_createCCtx();
    }
    if (!file->compressor) {
        return 0;
    }
    const size_t stored =
        ZSTD_compressCCtx(file->compressor, file->frame.bytes, size, bytes, size, 1);
    return ZSTD_isError(stored) ? 0 : stored;
}

static bool write_block(gprof_output *output, gprof_block_type type, const void *bytes, size_t size)
{
    trace_file *file = (trace_file *)output;
    if (file->ended) {
        return true; /* a file holds one recording */
    }
    file->ended =
        type == GPROF_BLOCK_ROUND && (((const gprof_round_block *)bytes)->flags & GPROF_ROUND_LAST);

    const size_t compressed = compress(file, bytes, size);
    if (compressed == 0) {
        memcpy(file->frame.bytes, bytes, size);
    }
    gprof_frame_header *header = &file->frame.header;
    *header = (gprof_frame_header){
        .magic = GPROF_FRAME_MAGIC,
        .type = (uint16_t)type,
        .compressed = compressed != 0,
        .stored_size = (uint32_t)(compressed != 0 ? compressed : size),
        .size = (uint32_t)size,
    };
    header->checksum = gprof_frame_checksum(header, file->frame.bytes);
    return append(file, &file->frame, sizeof *header + header->stored_size,
                  file->ended ? 0 : LAST_BLOCK_ROOM);
}

static gprof_status check_file(gprof_output *output)
{
    const trace_file *file = (const trace_file *)output;
    if (file->error == 0) {
        return GPROF_OK;
    }
    errno = file->error;
    return gprof_fail(GPROF_ERROR_IO, "cannot write %s: %m", file->path);
}

static void close_descriptor(const trace_file *file)
{
    struct stat now;
    if (is_still_ours(file, &now)) {
        close(file->fd);
    }
}

static void abandon_file(gprof_output *output)
{
    close_descriptor((trace_file *)output);
    gprof_leave_inherited(output);
}

static void close_file(gprof_output *output)
{
    trace_file *file = (trace_file *)output;
    close_descriptor(file);
    ZSTD_freeCCtx(file->compressor);
    free(file);
}

static gprof_status open_file(const char *pattern, gprof_output **output, char path[PATH_MAX])
{
    trace_file *file = calloc(1, sizeof *file);
    if (!file) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for writing a trace");
    }
    gprof_status status = gprof_path_expand(pattern, path);
    if (status == GPROF_OK) {
        status = gprof_file_create(path, &file->fd);
    }
    if (status != GPROF_OK) {
        free(file);
        return status;
    }

    const gprof_trace_header header = {.magic = GPROF_TRACE_MAGIC, .version = GPROF_TRACE_VERSION};
    file->output.write = write_block;
    gprof_text_copy(file->path, sizeof file->path, path);
    fstat(file->fd, &file->identity);
    file->error = try_append(file, &header, sizeof header, LAST_BLOCK_ROOM);
    status = check_file(&file->output);
    if (status != GPROF_OK) {
        close(file->fd);
        unlink(path);
        free(file);
        return status;
    }
    *output = &file->output;
    return GPROF_OK;
}

const gprof_trace_writer gprof_trace_file = {
    .open = open_file,
    .check = check_file,
    .close = close_file,
    .abandon = abandon_file,
};
