#include "subscribers/metrics/textfile.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define FIRST_LINE "# Written by gprof, which replaces this file.\n"
#define NAME_LIMIT 10000

/* The collector runs as a user of its own. */
#define FILE_MODE (S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH)
#define FOLDER_MODE (FILE_MODE | S_IXUSR | S_IXGRP | S_IXOTH)

/* The numbered file of a process that has ended is left for so long, to be scraped. */
#define REST_SECONDS 300

static gprof_status make_folders(const char *path)
{
    char folder[PATH_MAX];
    gprof_text_copy(folder, sizeof folder, path);
    char *first_new = folder;
    for (bool exists = true; exists && (first_new = strchr(first_new + 1, '/'));) {
        *first_new = '\0';
        exists = access(folder, F_OK) == 0;
        *first_new = '/';
    }
    const gprof_status status = gprof_make_parents(path);
    for (char *slash = first_new; status == GPROF_OK && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        chmod(folder, FOLDER_MODE);
        *slash = '/';
    }
    return status;
}

/* Whether the file is empty, or gprof wrote it. */
static bool is_replaceable(int fd)
{
    char start[sizeof FIRST_LINE] = "";
    return pread(fd, start, sizeof start - 1, 0) == 0 || strcmp(start, FIRST_LINE) == 0;
}

/* Opens and locks the file if it is replaceable and no longer in use. Else it gives -1. */
static int take_over(const char *path, const struct stat *named, time_t rest_seconds)
{
    if (!S_ISREG(named->st_mode) || (rest_seconds && time(NULL) - named->st_mtime < rest_seconds)) {
        return -1;
    }
    const int fd = gprof_fd_keep(open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (fd < 0) {
        return -1;
    }
    struct stat opened;
    struct stat now;
    if (!is_replaceable(fd)) {
        gprof_log(GPROF_LOG_WARNING, "%s is not gprof's, so the metrics go beside it", path);
    } else if (flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &opened) == 0 &&
               lstat(path, &now) == 0 && gprof_is_same_file(&opened, &now)) {
        return fd;
    }
    close(fd);
    return -1;
}

/* Writes `file->next`, under a name that a collector passes over. */
static gprof_status write_next(gprof_textfile *file, const char *path,
                               void (*fill)(FILE *out, const char *stem))
{
    char name[PATH_MAX];
    const char *base = strrchr(path, '/') + 1;
    snprintf(name, sizeof name, "%.*s", (int)(gprof_path_extension(path) - base), base);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool is_whole = out != NULL;
    if (out) {
        fputs(FIRST_LINE, out);
        fill(out, name);
        is_whole = !ferror(out);
        is_whole = fclose(out) == 0 && is_whole && text;
    }
    gprof_status status = GPROF_OK;
    if (!is_whole) {
        status = gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for %s", path);
    } else if (snprintf(name, sizeof name, "%s.tmp", path) >= PATH_MAX) {
        status = gprof_fail(GPROF_ERROR_LIMIT, "the path \"%.60s...\" is too long", path);
    } else if ((status = gprof_own_file_create(&file->next, name)) == GPROF_OK) {
        const int fd = file->next.fd;
        errno = size > gprof_file_size_limit() ? EFBIG : 0;
        if (errno != 0 || !gprof_write_all(fd, text, size) || fchmod(fd, FILE_MODE) != 0 ||
            flock(fd, LOCK_EX | LOCK_NB) != 0) {
            status = gprof_fail(GPROF_ERROR_IO, "cannot write %s: %m", path);
        }
    }
    free(text);
    return status;
}

/* Sets `*is_taken` if the name was to be new, and another process was quicker. */
static gprof_status publish(gprof_textfile *file, const char *path, bool is_new, bool *is_taken,
                            void (*fill)(FILE *out, const char *stem))
{
    gprof_status status = write_next(file, path, fill);
    if (status == GPROF_OK &&
        (is_new ? link(file->next.path, path) : rename(file->next.path, path)) != 0) {
        *is_taken = errno == EEXIST;
        status = gprof_fail(GPROF_ERROR_IO, "cannot write %s: %m", path);
    }
    if (status != GPROF_OK) {
        gprof_own_file_remove(&file->next);
        return status;
    }
    if (is_new) {
        unlink(file->next.path);
    }
    gprof_text_copy(file->next.path, PATH_MAX, path);
    gprof_own_file_close(&file->current);
    file->current = file->next;
    file->next.is_open = false;
    return GPROF_OK;
}

static gprof_status claim_name(gprof_textfile *file, void (*fill)(FILE *out, const char *stem))
{
    const char *extension = gprof_path_extension(file->wanted);
    const int stem = (int)(extension - file->wanted);
    char path[PATH_MAX];
    gprof_text_copy(path, sizeof path, file->wanted);
    for (int number = 1; number <= NAME_LIMIT; number++) {
        if (number > 1 && snprintf(path, sizeof path, "%.*s-%d%s", stem, file->wanted, number,
                                   extension) >= PATH_MAX) {
            break;
        }
        struct stat named;
        const bool is_new = lstat(path, &named) != 0;
        const int held = is_new ? -1 : take_over(path, &named, number > 1 ? REST_SECONDS : 0);
        bool is_taken = !is_new && held < 0;
        const gprof_status status =
            is_taken ? GPROF_OK : publish(file, path, is_new, &is_taken, fill);
        if (held >= 0) {
            close(held);
        }
        if (!is_taken) {
            return status;
        }
    }
    return gprof_fail(GPROF_ERROR_LIMIT, "there is no free name beside %s", file->wanted);
}

gprof_status gprof_textfile_replace(gprof_textfile *file, void (*fill)(FILE *out, const char *stem))
{
    struct stat now;
    if (gprof_own_file_has_its_name(&file->current) && gprof_own_file_stat(&file->current, &now) &&
        is_replaceable(file->current.fd)) {
        bool is_taken = false;
        return publish(file, file->current.path, false, &is_taken, fill);
    }
    /* Somebody has removed or changed the file, or closed its descriptor. */
    gprof_own_file_close(&file->current);
    const gprof_status status = make_folders(file->wanted);
    return status == GPROF_OK ? claim_name(file, fill) : status;
}

void gprof_textfile_release(gprof_textfile *file)
{
    gprof_own_file_close(&file->current);
    gprof_own_file_close(&file->next);
}
