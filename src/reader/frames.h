/* One file of a trace, as the series of its sound blocks: checked, and decompressed. */
#ifndef GPROF_READER_FRAMES_H
#define GPROF_READER_FRAMES_H

#include "core/record/frame.h"
#include "reader/ahead.h"

#include <gprof/base.h>

typedef struct gprof_frames gprof_frames;

typedef struct gprof_file_frame {
    gprof_ahead_item item;
    uint32_t type;
    bool follows_damage;
    uint64_t end; /* in the file */
    size_t size;
    const uint8_t *bytes; /* valid until the next call, at least */
    uint8_t room[];
} gprof_file_frame;

/* Opens a file, and checks its header. */
gprof_status gprof_frames_open(const char *path, gprof_frames **frames);
void gprof_frames_close(gprof_frames *self);

/* Has a thread do the work from here to the file's present end. */
void gprof_frames_read_ahead(gprof_frames *self);

/* The next block, to be freed, or NULL at the end. Half a block at the very end is no damage: a
 * kill leaves that. */
gprof_file_frame *gprof_frames_next(gprof_frames *self);

/* These three are not for a time when the thread may be at work. */
bool gprof_frames_come_next(gprof_frames *self, uint32_t type);
bool gprof_frames_ran_out_of_memory(const gprof_frames *self);
void gprof_frames_seek(gprof_frames *self, uint64_t offset);

int gprof_frames_descriptor(const gprof_frames *self);

#endif
