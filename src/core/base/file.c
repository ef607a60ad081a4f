#include "core/base/file.h"

#include "core/base/clock.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#define RESERVE_BYTES_MAX (256 * GPROF_MIB)
#define RESERVE_SHARE 8

static _Atomic int64_t configured_rank = -1;

void gprof_set_rank(int64_t rank)
{
    configured_rank = rank;
}

int64_t gprof_rank(void)
{
    static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
                                            "SLURM_PROCID"};
    int64_t rank = configured_rank;
    for (size_t i = 0; rank < 0 && i < GPROF_COUNT(variables); i++) {
        const char *text = gprof_getenv(variables[i]);
        if (text && *text) {
            char *end = NULL;
            const long long number = strtoll(text, &end, 10);
            rank = *end == '\0' && number >= 0 && number <= INT32_MAX ? number : -1;
        }
    }
    return rank;
}

static bool append(char path[PATH_MAX], const char *text)
{
    const size_t length = strlen(path);
    return (size_t)snprintf(path + length, PATH_MAX - length, "%s", text) < PATH_MAX - length;
}

static gprof_status fail_too_long(const char *pattern)
{
    return gprof_fail(GPROF_ERROR_LIMIT, "the path \"%.60s...\" is longer than %d bytes", pattern,
                      PATH_MAX - 1);
}

static unsigned days_in(unsigned year, unsigned month)
{
    static const unsigned days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* gmtime_r() takes a lock of the C library's, which a forked child may find held for ever. */
static void format_time(char *text, size_t capacity)
{
    const uint64_t seconds = gprof_wall_ns() / GPROF_SECOND;
    const unsigned in_day = (unsigned)(seconds % 86400);
    unsigned day = (unsigned)(seconds / 86400);
    unsigned year = 1970;
    unsigned month = 1;
    while (day >= days_in(year, month)) {
        day -= days_in(year, month);
        year += month == 12;
        month = month % 12 + 1;
    }
    snprintf(text, capacity, "%u%02u%02uT%02u%02u%02uZ", year, month, day + 1, in_day / 3600,
             in_day / 60 % 60, in_day % 60);
}

static bool expand_code(char code, char *text, size_t capacity)
{
    switch (code) {
    case 'p':
        snprintf(text, capacity, "%d", (int)getpid());
        return true;
    case 'r':
        snprintf(text, capacity, "%" PRId64, GPROF_MAX(gprof_rank(), 0));
        return true;
    case 't':
        format_time(text, capacity);
        return true;
    case 'h':
        gethostname(text, capacity - 1);
        for (char *slash = text; (slash = strchr(slash, '/'));) {
            *slash = '_';
        }
        return true;
    default:
        return code == '%';
    }
}

gprof_status gprof_path_expand(const char *pattern, char path[PATH_MAX])
{
    const char *at = pattern;
    const char *home = gprof_getenv("HOME");
    bool fits = true;
    path[0] = '\0';
    if (strncmp(at, "~/", 2) == 0 && home) {
        fits = append(path, home);
        at++;
    } else if (*at != '/') {
        if (!getcwd(path, PATH_MAX)) {
            return gprof_fail(GPROF_ERROR_IO, "%s: the working folder is unusable: %m", pattern);
        }
        fits = append(path, "/");
    }
    for (; fits && *at; at++) {
        char piece[HOST_NAME_MAX + 2] = {*at};
        if (*at == '%' && !expand_code(*++at, piece, sizeof piece)) {
            return gprof_fail(
                GPROF_ERROR_CONFIG,
                "in the path \"%s\", %% must begin %%p (pid), %%h (host), %%r (rank), "
                "%%t (time) or %%%%",
                pattern);
        }
        fits = append(path, piece);
    }
    return fits ? GPROF_OK : fail_too_long(pattern);
}

gprof_status gprof_path_anchor(const char *pattern, const char *folder, char anchored[PATH_MAX])
{
    char working[PATH_MAX];
    bool fits = true;
    anchored[0] = '\0';
    if (*pattern != '\0' && *pattern != '/' && strncmp(pattern, "~/", 2) != 0) {
        if (!folder && !(folder = getcwd(working, sizeof working))) {
            return gprof_fail(GPROF_ERROR_IO, "%s: the working folder is unusable: %m", pattern);
        }
        for (; fits && *folder; folder++) {
            fits = append(anchored, *folder == '%' ? "%%" : (char[]){*folder, '\0'});
        }
        fits = fits && append(anchored, "/");
    }
    return fits && append(anchored, pattern) ? GPROF_OK : fail_too_long(pattern);
}

const char *gprof_path_extension(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

gprof_status gprof_make_parents(const char *path)
{
    char folder[PATH_MAX];
    gprof_text_copy(folder, sizeof folder, path);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) {
            return gprof_fail(GPROF_ERROR_IO, "cannot make the folder %s: %m", folder);
        }
        *slash = '/';
    }
    return GPROF_OK;
}

int gprof_fd_keep(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO) {
        return fd;
    }
    const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

int gprof_open_new(const char *path)
{
    return gprof_fd_keep(open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

static gprof_status prepare_place(const char *path)
{
    const gprof_status status = gprof_make_parents(path);
    struct stat existing;
    if (status == GPROF_OK && stat(path, &existing) == 0 && S_ISDIR(existing.st_mode)) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write %s: it is a folder; name a file in it",
                          path);
    }
    return status;
}

/* Going on from the last number keeps a process that makes many traces from trying them all. */
static bool name_sibling(const char *wanted, char path[PATH_MAX])
{
    static _Atomic unsigned clashes;
    const char *extension = gprof_path_extension(wanted);
    if (snprintf(path, PATH_MAX, "%.*s-%d-%u%s", (int)(extension - wanted), wanted, (int)getpid(),
                 ++clashes, extension) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    return true;
}

gprof_status gprof_file_create(char path[PATH_MAX], int *fd)
{
    const gprof_status status = prepare_place(path);
    if (status != GPROF_OK) {
        return status;
    }
    char wanted[PATH_MAX];
    gprof_text_copy(wanted, sizeof wanted, path);
    while ((*fd = gprof_open_new(path)) < 0 && errno == EEXIST && name_sibling(wanted, path)) {
    }
    return *fd >= 0 ? GPROF_OK : gprof_fail(GPROF_ERROR_IO, "cannot write %s: %m", path);
}

gprof_status gprof_path_find_unused(const char *wanted, char path[PATH_MAX])
{
    const gprof_status status = prepare_place(wanted);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_text_copy(path, PATH_MAX, wanted);
    struct stat existing;
    while (lstat(path, &existing) == 0 && name_sibling(wanted, path)) {
    }
    return errno == ENOENT ? GPROF_OK : gprof_fail(GPROF_ERROR_IO, "cannot write %s: %m", path);
}

bool gprof_write_all(int fd, const void *bytes, size_t size)
{
    for (const uint8_t *at = bytes; size > 0;) {
        const ssize_t written = write(fd, at, size);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        if (written > 0) {
            at += written;
            size -= (size_t)written;
        }
    }
    return true;
}

static gprof_status check_text(const char *path, const char *text, size_t size, size_t limit)
{
    if (size > limit) {
        return gprof_fail(GPROF_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path,
                          limit);
    }
    if (memchr(text, '\0', size)) {
        return gprof_fail(GPROF_ERROR_CONFIG,
                          "%s holds zero bytes, as UTF-16 and binary files do: save it as UTF-8",
                          path);
    }
    return GPROF_OK;
}

gprof_status gprof_read_text(const char *path, size_t limit, char **text)
{
    *text = NULL;
    FILE *file = fopen(path, "re");
    if (!file) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    }
    char *bytes = malloc(limit + 2);
    const size_t size = bytes ? fread(bytes, 1, limit + 1, file) : 0;
    if (!bytes || ferror(file)) {
        gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
        fclose(file);
        free(bytes);
        return GPROF_ERROR_IO;
    }
    fclose(file);

    const gprof_status status = check_text(path, bytes, size, limit);
    if (status != GPROF_OK) {
        free(bytes);
        return status;
    }
    bytes[size] = '\0';
    if (strncmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        memmove(bytes, bytes + 3, size - 2);
    }
    *text = bytes;
    return GPROF_OK;
}

uint64_t gprof_file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

bool gprof_disk_has_room(int fd, uint64_t size)
{
    struct stat file;
    struct statfs disk;
    /* A file system that states no size, as ramfs, has no reserve to keep. */
    if (fstat(fd, &file) != 0 || !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)) ||
        fstatfs(fd, &disk) != 0 || disk.f_blocks == 0) {
        return true;
    }
    const uint64_t block = (uint64_t)disk.f_frsize;
    const uint64_t reserve = GPROF_MIN(disk.f_blocks * block / RESERVE_SHARE, RESERVE_BYTES_MAX);
    const uint64_t available = disk.f_bavail * block;
    if (available >= reserve && available - reserve >= size) {
        return true;
    }
    errno = ENOSPC;
    return false;
}

const char *gprof_write_error(int error)
{
    return error == ENOSPC ? "No space left on device, but for the reserve that gprof leaves free"
                           : strerror(error);
}
