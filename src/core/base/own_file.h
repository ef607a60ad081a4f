/* A file that gprof made and holds open. The host may close the descriptor and get its number
 * again, and anyone may put another file under the name, so each use first checks whose it is. */
#ifndef GPROF_CORE_BASE_OWN_FILE_H
#define GPROF_CORE_BASE_OWN_FILE_H

#include "core/base/file.h"

#include <sys/stat.h>

typedef struct gprof_own_file {
    bool is_open;
    int fd;
    struct stat identity;
    char path[PATH_MAX];
} gprof_own_file;

bool gprof_is_same_file(const struct stat *one, const struct stat *other);

/* Makes it as gprof_file_create() does, so `file->path` may differ from `path`. Writes go to its
 * end, so that they leave no hole after somebody has truncated it. Errors: IO. */
gprof_status gprof_own_file_create(gprof_own_file *file, const char *path);

/* False, with errno set, unless the descriptor is still this file's. Async-signal-safe. */
bool gprof_own_file_stat(const gprof_own_file *file, struct stat *now);

/* The same, but opens the file again if the host has closed its descriptor. */
bool gprof_own_file_regain(gprof_own_file *file, struct stat *now);

/* 0 if `size` bytes at `offset` respect the file size limit and the disk's reserve, else an errno.
 * Async-signal-safe. */
int gprof_own_file_check_room(const gprof_own_file *file, uint64_t offset, uint64_t size);

/* Whether the path still names this file. */
bool gprof_own_file_has_its_name(const gprof_own_file *file);

/* Never replaces a file. Returns false with errno set. */
bool gprof_own_file_rename(gprof_own_file *file, const char *path);

/* Both do nothing to a file that is not open. Removing closes it too. */
void gprof_own_file_close(gprof_own_file *file);
void gprof_own_file_remove(gprof_own_file *file);

#endif
