#include "reader/frames.h"

#include "core/base/error.h"
#include "core/record/rings.h"

#include <gprof/gprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A decoder takes all the blocks of a round at once, and a busy program's round is megabytes. */
#define AHEAD_BYTES (16 * GPROF_MIB)

struct gprof_frames {
    gprof_ahead ahead;
    FILE *file;
    ZSTD_DCtx *decompressor;
    bool out_of_memory;
    bool copies; /* a block must outlast the window */
    uint64_t bytes_read;
    size_t at; /* the unread part of `window` */
    size_t end;
    uint8_t window[2 * sizeof(gprof_block_frame)];
};

/* False if the file ends before so many bytes. */
static bool have(gprof_frames *self, size_t size)
{
    if (self->end - self->at < size && !feof(self->file) && !ferror(self->file)) {
        memmove(self->window, self->window + self->at, self->end - self->at);
        self->end -= self->at;
        self->at = 0;
        const size_t got =
            fread(self->window + self->end, 1, sizeof self->window - self->end, self->file);
        self->end += got;
        self->bytes_read += got;
    }
    return self->end - self->at >= size;
}

/* The block at the reading position, or NULL if there is no sound one. */
static gprof_file_frame *take_frame(gprof_frames *self)
{
    gprof_frame_header header;
    memcpy(&header, self->window + self->at, sizeof header);
    if (memcmp(header.magic, GPROF_FRAME_MAGIC, sizeof header.magic) != 0 ||
        header.size > GPROF_BLOCK_BYTES_MAX || header.stored_size > header.size ||
        !have(self, sizeof header + header.stored_size)) {
        return NULL;
    }
    const uint8_t *stored = self->window + self->at + sizeof header;
    if (gprof_frame_checksum(&header, stored) != header.checksum) {
        return NULL;
    }
    const bool takes_room = header.compressed || self->copies;
    gprof_file_frame *frame = malloc(sizeof *frame + (takes_room ? header.size : 0));
    if (!frame) {
        self->out_of_memory = true;
        return NULL;
    }
    size_t size = header.stored_size;
    if (header.compressed) {
        size = ZSTD_decompressDCtx(self->decompressor, frame->room, header.size, stored, size);
    } else if (takes_room) {
        memcpy(frame->room, stored, size);
    }
    if (size != header.size) {
        free(frame);
        return NULL;
    }
    self->at += sizeof header + header.stored_size;
    *frame = (gprof_file_frame){
        .item.bytes = sizeof *frame + size,
        .type = header.type,
        .end = self->bytes_read - (self->end - self->at),
        .size = size,
        .bytes = takes_room ? frame->room : stored,
    };
    return frame;
}

static void *find_frame(void *context)
{
    gprof_frames *self = context;
    for (bool skipped = false; !self->out_of_memory && have(self, sizeof(gprof_frame_header));
         skipped = true) {
        gprof_file_frame *frame = take_frame(self);
        if (frame) {
            frame->follows_damage = skipped;
            return frame;
        }
        const uint8_t *next =
            memchr(self->window + self->at + 1, GPROF_FRAME_MAGIC[0], self->end - self->at - 1);
        self->at = next ? (size_t)(next - self->window) : self->end;
    }
    return NULL;
}

static gprof_status read_header(gprof_frames *self, const char *path)
{
    gprof_trace_header header = {0};
    if (have(self, sizeof header)) {
        memcpy(&header, self->window, sizeof header);
        self->at = sizeof header;
    }
    if (ferror(self->file)) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    }
    if (memcmp(header.magic, GPROF_RINGS_MAGIC, sizeof header.magic) == 0) {
        return gprof_fail(GPROF_ERROR_FORMAT, "%s holds a trace's rings: name the trace beside it",
                          path);
    }
    if (memcmp(header.magic, GPROF_TRACE_MAGIC, sizeof header.magic) != 0 || header.version == 0) {
        return gprof_fail(GPROF_ERROR_FORMAT, "%s is %s", path,
                          self->end == 0 ? "empty" : "not a gprof trace");
    }
    if (header.version > GPROF_TRACE_VERSION) {
        return gprof_fail(
            GPROF_ERROR_UNSUPPORTED,
            "%s has format version %u, and gprof %s reads up to %d: use a later gprof", path,
            header.version, gprof_version(), GPROF_TRACE_VERSION);
    }
    return GPROF_OK;
}

gprof_status gprof_frames_open(const char *path, gprof_frames **frames)
{
    gprof_frames *self = calloc(1, sizeof *self);
    gprof_status status = GPROF_OK;
    if (!self || !(self->decompressor = ZSTD_createDCtx())) {
        status = gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for reading %s", path);
    } else if (!(self->file = fopen(path, "rbe"))) {
        status = gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    } else {
        self->ahead = (gprof_ahead){.make = find_frame, .context = self};
        status = read_header(self, path);
    }
    *frames = status == GPROF_OK ? self : NULL;
    if (status != GPROF_OK) {
        gprof_frames_close(self);
    }
    return status;
}

void gprof_frames_close(gprof_frames *self)
{
    if (!self) {
        return;
    }
    gprof_ahead_stop(&self->ahead, free);
    if (self->file) {
        fclose(self->file);
    }
    ZSTD_freeDCtx(self->decompressor);
    free(self);
}

void gprof_frames_read_ahead(gprof_frames *self)
{
    self->copies = true;
    gprof_ahead_start(&self->ahead, "gprof-read", AHEAD_BYTES);
}

gprof_file_frame *gprof_frames_next(gprof_frames *self)
{
    return gprof_ahead_next(&self->ahead);
}

bool gprof_frames_come_next(gprof_frames *self, uint32_t type)
{
    gprof_frame_header header;
    if (!have(self, sizeof header)) {
        return false;
    }
    memcpy(&header, self->window + self->at, sizeof header);
    return header.type == type;
}

bool gprof_frames_ran_out_of_memory(const gprof_frames *self)
{
    return self->out_of_memory;
}

void gprof_frames_seek(gprof_frames *self, uint64_t offset)
{
    if (fseeko(self->file, (off_t)offset, SEEK_SET) == 0) {
        self->bytes_read = offset;
        self->at = 0;
        self->end = 0;
    }
}

int gprof_frames_descriptor(const gprof_frames *self)
{
    return fileno(self->file);
}
