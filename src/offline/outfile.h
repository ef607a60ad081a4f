/* Where an export goes. Any failure here ends the program, as failure.h describes. */
#ifndef GPROF_OFFLINE_OUTFILE_H
#define GPROF_OFFLINE_OUTFILE_H

#include "offline/failure.h"
#include "offline/target.h"

#include <stdio.h>

typedef struct gprof_outfile {
    FILE *file;
    char *path;
    struct gprof_channel *channel;
} gprof_outfile;

/* Begins a file, which appears at gprof_publish_all(); target.h says what it may replace. A NULL
 * path is stdout, and that, a pipe or a device is written to directly. Tables are gzipped. Writing
 * fails rather than use up the disk's reserve. */
gprof_outfile gprof_outfile_open(const char *path, gprof_outfile_format format);

/* Ends the program if a write has failed. */
void gprof_outfile_check(const gprof_outfile *output);

/* Checks and closes it, and zeroes the struct. Ignores a zeroed one. */
void gprof_outfile_close(gprof_outfile *output);

/* A file with no name in TMPDIR, for what does not fit in memory. */
FILE *gprof_temporary_open(void);

/* Call it before such a file grows. It ends the program if that would use up the disk's reserve. */
void gprof_temporary_grow(FILE *file, size_t size);

/* Ends the program, with errno's reason, unless an operation on such a file `worked`. */
void gprof_temporary_check(bool worked);

#endif
