#include "core/record/launcher.h"

#include "core/base/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool gprof_file_take_lock(int fd)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool gprof_file_is_locked(int fd)
{
    struct flock lock = {.l_type = F_RDLCK};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

const char *gprof_launcher_list(void)
{
    const char *list = gprof_getenv(GPROF_TRACE_LIST);
    return list ? list : "";
}

void gprof_launcher_tell(char kind, const char *path)
{
    const char *list = gprof_launcher_list();
    const int fd = *list ? open(list, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW) : -1;
    if (fd < 0) {
        return;
    }
    /* One write, so that the entries of several processes do not mix. */
    char entry[PATH_MAX + 1];
    const size_t size = (size_t)snprintf(entry, sizeof entry, "%c%s", kind, path) + 1;
    struct stat now;
    if (fstat(fd, &now) == 0 && (uint64_t)now.st_size + size <= gprof_file_size_limit()) {
        gprof_write_all(fd, entry, size);
    }
    close(fd);
}

/* The time tells the trace from a later file that got its inode. */
bool gprof_launcher_name_permit(const char *list, const struct stat *trace, char permit[PATH_MAX])
{
    return snprintf(permit, PATH_MAX, "%s.%ju.%jd.%ld", list, (uintmax_t)trace->st_ino,
                    (intmax_t)trace->st_mtim.tv_sec, trace->st_mtim.tv_nsec) < PATH_MAX;
}

static void move_aside(const char *path)
{
    const char *extension = gprof_path_extension(path);
    char wanted[PATH_MAX];
    gprof_own_file aside;
    if (snprintf(wanted, sizeof wanted, "%.*s-earlier%s", (int)(extension - path), path,
                 extension) >= PATH_MAX ||
        gprof_own_file_create(&aside, wanted) != GPROF_OK) {
        return;
    }
    if (rename(path, aside.path) == 0) {
        gprof_launcher_tell(GPROF_LISTED_ASIDE, aside.path);
    }
    gprof_own_file_remove(&aside); /* the empty file that held the name, if it is still there */
}

void gprof_launcher_make_way(const char *path)
{
    const char *list = gprof_launcher_list();
    struct stat permitted;
    char permit[PATH_MAX];
    if (!*list || lstat(path, &permitted) != 0 ||
        !gprof_launcher_name_permit(list, &permitted, permit) || access(permit, F_OK) != 0) {
        return;
    }
    /* Of several processes that come at once, one gets the lock while the trace has this name. */
    const int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) {
        return;
    }
    struct stat named;
    if (gprof_file_take_lock(fd) && lstat(path, &named) == 0 &&
        gprof_is_same_file(&named, &permitted)) {
        move_aside(path);
    }
    close(fd);
}
