/* Files, made as a guest in another's process should make them. */
#ifndef GPROF_CORE_BASE_FILE_H
#define GPROF_CORE_BASE_FILE_H

#include "core/base/common.h"

#include <gprof/base.h>
#include <limits.h>

/* The process's rank: the config's, else a launcher's, else -1. */
int64_t gprof_rank(void);
void gprof_set_rank(int64_t rank);

/* Expands %p, %h, %r, %t, %% and a leading ~/, and makes the path absolute, so that a later chdir()
 * does not move it. Errors: CONFIG (another % code), LIMIT. */
gprof_status gprof_path_expand(const char *pattern, char path[PATH_MAX]);

/* Ties a relative pattern to `folder`, or to the working folder if that is NULL, and leaves its own
 * % codes for later. Errors: IO, LIMIT. */
gprof_status gprof_path_anchor(const char *pattern, const char *folder, char anchored[PATH_MAX]);

/* Where the last part of a path has its extension, or its end. */
const char *gprof_path_extension(const char *path);

/* Makes the folders above `path`, for the owner alone. Errors: IO. */
gprof_status gprof_make_parents(const char *path);

/* Makes a new file for the owner alone, and its folders. It never overwrites or follows a link:
 * on a clash, `path` gains the pid and a number before its extension. Errors: IO. */
gprof_status gprof_file_create(char path[PATH_MAX], int *fd);

/* Makes the folders, and gives the name that gprof_file_create() would take now. Errors: IO. */
gprof_status gprof_path_find_unused(const char *wanted, char path[PATH_MAX]);

/* Makes exactly this file, likewise, or returns -1 with errno set. Async-signal-safe. */
int gprof_open_new(const char *path);

/* A write past this size would raise SIGXFSZ, which kills the host. */
uint64_t gprof_file_size_limit(void);

/* Whether `size` more bytes in this file leave its disk's reserve free: an eighth of the disk, and
 * at most 256 MiB. If not, errno is ENOSPC. A pipe or a device always has room. `fd` may also be a
 * folder's. Async-signal-safe. */
bool gprof_disk_has_room(int fd, uint64_t size);

/* strerror(), but for ENOSPC it names the reserve, since `df` still shows free space then. */
const char *gprof_write_error(int error);

/* Moves a descriptor off 0, 1 and 2, where a host that closed those would write into it. Passes
 * -1 through. Async-signal-safe. */
int gprof_fd_keep(int fd);

/* Writes all of it, or returns false with errno set. Async-signal-safe. */
bool gprof_write_all(int fd, const void *bytes, size_t size);

/* Reads a text file of at most `limit` bytes, less its UTF-8 byte order mark. The caller frees
 * `*text`. Errors: IO, LIMIT, CONFIG (UTF-16, or binary). */
gprof_status gprof_read_text(const char *path, size_t limit, char **text);

#endif
