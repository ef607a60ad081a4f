/* Where an export goes. An export that cannot be written is of no use, so any failure here ends
 * the program, with one line on stderr and status 1. */
#ifndef GPROF_EXPORT_OUTPUT_H
#define GPROF_EXPORT_OUTPUT_H

#include "core/common.h"
#include "export/target.h"

#include <stdio.h>

typedef struct gprof_output {
    FILE *file;
    char *path;
    struct gprof_channel *channel;
} gprof_output;

/* Begins a file, which appears at gprof_drafts_publish(); target.h says what it may replace. A NULL
 * path is stdout, and that, a pipe or a device is written to directly. Tables are gzipped. Writing
 * fails rather than use up the disk's reserve. */
gprof_output gprof_output_open(const char *path, gprof_output_format format);

/* Ends the program if a write has failed. */
void gprof_output_check(const gprof_output *output);

/* Checks and closes it, and zeroes the struct. Ignores a zeroed one. */
void gprof_output_close(gprof_output *output);

/* A file with no name in TMPDIR, for what does not fit in memory. */
FILE *gprof_temporary_open(void);

/* Call it before such a file grows. It ends the program if that would use up the disk's reserve. */
void gprof_temporary_grow(FILE *file, size_t size);

/* Ends the program, with errno's reason, unless an operation on such a file `worked`. */
void gprof_temporary_check(bool worked);

/* Formats a path, which the caller frees. */
char *gprof_output_path(const char *format, ...) GPROF_PRINTF(1, 2);

/* Returns what an allocator gave, unless that is NULL. */
void *gprof_output_need(void *memory) __attribute__((returns_nonnull));

_Noreturn void gprof_output_fail(const char *path, const char *reason);

#endif
