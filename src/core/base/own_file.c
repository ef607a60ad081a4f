#include "core/base/own_file.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool gprof_is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

gprof_status gprof_own_file_create(gprof_own_file *file, const char *path)
{
    gprof_text_copy(file->path, sizeof file->path, path);
    gprof_status status = gprof_file_create(file->path, &file->fd);
    if (status == GPROF_OK &&
        (fstat(file->fd, &file->identity) != 0 || fcntl(file->fd, F_SETFL, O_APPEND) != 0)) {
        status = gprof_fail(GPROF_ERROR_IO, "cannot write %s: %m", file->path);
        unlink(file->path);
        close(file->fd);
    }
    file->is_open = status == GPROF_OK;
    return status;
}

bool gprof_own_file_stat(const gprof_own_file *file, struct stat *now)
{
    if (file->is_open && fstat(file->fd, now) == 0 && gprof_is_same_file(now, &file->identity)) {
        return true;
    }
    errno = EBADF;
    return false;
}

bool gprof_own_file_regain(gprof_own_file *file, struct stat *now)
{
    if (gprof_own_file_stat(file, now)) {
        return true;
    }
    if (!gprof_own_file_has_its_name(file)) {
        errno = EBADF;
        return false;
    }
    const int fd = gprof_fd_keep(open(file->path, O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW));
    if (fd < 0) {
        return false;
    }
    file->fd = fd;
    if (!gprof_own_file_stat(file, now)) {
        close(fd);
        errno = EBADF;
        return false;
    }
    return true;
}

int gprof_own_file_check_room(const gprof_own_file *file, uint64_t offset, uint64_t size)
{
    if (offset + size > gprof_file_size_limit()) {
        return EFBIG;
    }
    return gprof_disk_has_room(file->fd, size) ? 0 : ENOSPC;
}

bool gprof_own_file_has_its_name(const gprof_own_file *file)
{
    struct stat named;
    return file->is_open && lstat(file->path, &named) == 0 &&
           gprof_is_same_file(&named, &file->identity);
}

bool gprof_own_file_rename(gprof_own_file *file, const char *path)
{
    if (renameat2(AT_FDCWD, file->path, AT_FDCWD, path, RENAME_NOREPLACE) != 0) {
        /* Network file systems refuse the flag. */
        if (errno != EINVAL || link(file->path, path) != 0) {
            return false;
        }
        unlink(file->path);
    }
    gprof_text_copy(file->path, sizeof file->path, path);
    return true;
}

void gprof_own_file_close(gprof_own_file *file)
{
    struct stat now;
    if (gprof_own_file_stat(file, &now)) {
        close(file->fd);
    }
    file->is_open = false;
}

void gprof_own_file_remove(gprof_own_file *file)
{
    if (gprof_own_file_has_its_name(file)) {
        unlink(file->path);
    }
    gprof_own_file_close(file);
}
