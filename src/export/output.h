/* Where an export goes. An export that cannot be written is of no use, so any failure here ends
 * the program, with one line on stderr and status 1. */
#ifndef GPROF_EXPORT_OUTPUT_H
#define GPROF_EXPORT_OUTPUT_H

#include "core/common.h"

#include <stdio.h>

typedef struct gprof_output {
    FILE *file;
    char *path;
} gprof_output;

/* Makes or replaces a file, and the folders above it, for the owner alone. It refuses to replace a
 * trace, and to follow a link to a file. A NULL path is stdout. */
gprof_output gprof_output_open(const char *path);

/* Likewise makes a file that is written through gzip, and that must not exist yet. */
gprof_output gprof_output_open_gzip(const char *path);

/* Ends the program if a write has failed. */
void gprof_output_check(const gprof_output *output);

/* Checks and closes it, and zeroes the struct. Ignores a zeroed one. */
void gprof_output_close(gprof_output *output);

/* Formats a path, which the caller frees. */
char *gprof_output_path(const char *format, ...) GPROF_PRINTF(1, 2);

/* Returns what an allocator gave, unless that is NULL. */
void *gprof_output_need(void *memory) __attribute__((returns_nonnull));

_Noreturn void gprof_output_fail(const char *path, const char *reason);

#endif
