#include "core/record/frame.h"

#include "core/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

uint64_t gprof_frame_checksum(const gprof_frame_header *header, const void *stored)
{
    const uint64_t seed = gprof_hash(header, offsetof(gprof_frame_header, checksum), 0);
    return gprof_hash(stored, header->stored_size, seed);
}

size_t gprof_frame_fill(gprof_block_frame *frame, uint32_t type, const void *bytes, size_t size,
                        ZSTD_CCtx *compressor)
{
    const bool tries = compressor && size >= GPROF_COMPRESS_FROM;
    const size_t packed =
        tries ? ZSTD_compressCCtx(compressor, frame->bytes, size, bytes, size, 1) : 0;
    const bool compressed = tries && !ZSTD_isError(packed);
    if (!compressed) {
        memcpy(frame->bytes, bytes, size);
    }
    frame->header = (gprof_frame_header){
        .magic = GPROF_FRAME_MAGIC,
        .type = (uint16_t)type,
        .compressed = compressed,
        .stored_size = (uint32_t)(compressed ? packed : size),
        .size = (uint32_t)size,
    };
    frame->header.checksum = gprof_frame_checksum(&frame->header, frame->bytes);
    return sizeof frame->header + frame->header.stored_size;
}

/* A segment is stamped before it has its name, when only its folder can be resolved. */
static void find_future_path(const char *path, char real[PATH_MAX])
{
    char folder[PATH_MAX];
    gprof_text_copy(folder, sizeof folder, path);
    char *slash = strrchr(folder, '/');
    if (slash) {
        *slash = '\0';
    }
    if (slash && realpath(folder, real)) {
        const size_t length = strlen(real);
        gprof_text_copy(real + length, PATH_MAX - length, strrchr(path, '/'));
    } else {
        gprof_text_copy(real, PATH_MAX, path);
    }
}

void gprof_stamp_name(const char *path, uint64_t stamps[2])
{
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        find_future_path(path, real);
    }
    stamps[0] = gprof_hash(real, strlen(real), 0);
    stamps[1] = stamps[0];

    char *slash = strrchr(real, '/');
    struct stat folder;
    if (slash) {
        *slash = '\0';
    }
    if (slash && stat(real, &folder) == 0) {
        stamps[1] = gprof_hash(slash + 1, strlen(slash + 1), folder.st_ino);
    }
}
