#include "core/record/ring_file.h"

#include "core/base/error.h"
#include "core/base/worker.h"

#include <fcntl.h>
#include <unistd.h>

/* Safe on a host's thread. Taking a lease makes the process the one to be signalled, so that is
 * undone at once, and until then the signal is one that is ignored by default. A descriptor has a
 * signal set only while it has a lease. */
static bool take_lease(int fd)
{
    const bool taken = fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_WRLCK) == 0;
    fcntl(fd, taken ? F_SETOWN : F_SETSIG, 0);
    return taken;
}

gprof_status gprof_ring_file_create(gprof_own_file *file, const char *path, size_t size,
                                    size_t full_size)
{
    gprof_status status = gprof_own_file_create(file, path);
    if (status != GPROF_OK) {
        return status;
    }
    fcntl(file->fd, F_SETFL, 0); /* posix_fallocate() may need to write in the middle */
    fchmod(file->fd, S_IRUSR);
    take_lease(file->fd);
    errno = EFBIG;
    if (full_size > gprof_file_size_limit() || !gprof_ring_file_reserve(file, 0, size)) {
        status =
            gprof_fail(GPROF_ERROR_IO, "cannot write %s: %s", file->path, gprof_write_error(errno));
        gprof_own_file_remove(file);
    }
    return status;
}

bool gprof_ring_file_reserve(const gprof_own_file *file, size_t offset, size_t size)
{
    struct stat now;
    if (!gprof_own_file_stat(file, &now)) {
        return false;
    }
    int error = gprof_own_file_check_room(file, offset, size);
    if (error == 0) {
        do {
            error = posix_fallocate(file->fd, (off_t)offset, (off_t)size);
        } while (error == EINTR);
    }
    errno = error;
    return error == 0;
}

gprof_lease gprof_ring_file_lease(const gprof_own_file *file)
{
    struct stat now;
    if (!gprof_own_file_stat(file, &now)) {
        return file->is_open ? GPROF_LEASE_WANTED : GPROF_LEASE_NONE;
    }
    const int signal_number = fcntl(file->fd, F_GETSIG);
    if (signal_number <= 0 && !take_lease(file->fd)) {
        return GPROF_LEASE_NONE;
    }
    const struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = gettid()};
    if (signal_number != GPROF_WORKER_SIGNAL && fcntl(file->fd, F_SETOWN_EX, &owner) == 0) {
        fcntl(file->fd, F_SETSIG, GPROF_WORKER_SIGNAL);
    }
    return fcntl(file->fd, F_GETLEASE) == F_WRLCK ? GPROF_LEASE_HELD : GPROF_LEASE_WANTED;
}

void gprof_ring_file_release(const gprof_own_file *file)
{
    struct stat now;
    if (gprof_own_file_stat(file, &now)) {
        fcntl(file->fd, F_SETLEASE, F_UNLCK);
    }
}
