/* An export that cannot be written is of no use, so any failure ends the program, with one line
 * on stderr and status 1. */
#ifndef GPROF_OFFLINE_FAILURE_H
#define GPROF_OFFLINE_FAILURE_H

#include "core/base/common.h"

/* Formats a path, which the caller frees. */
char *gprof_outfile_path(const char *format, ...) GPROF_PRINTF(1, 2);

/* Returns what an allocator gave, unless that is NULL. */
void *gprof_outfile_need(void *memory) __attribute__((returns_nonnull));

_Noreturn void gprof_outfile_fail(const char *path, const char *reason);

#endif
