/* Makes the trace's path ready before the program starts. */
#include "cli/run/run.h"

#include "core/error.h"
#include "core/file.h"

#include <glob.h>
#include <gprof/trace.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RINGS ".rings"

gprof_status gprof_run_check_output(const char *pattern)
{
    char path[PATH_MAX];
    const gprof_status status = gprof_path_expand(pattern, path);
    if (status != GPROF_OK) {
        return status;
    }
    struct stat file;
    if (path[strlen(path) - 1] == '/' || (stat(path, &file) == 0 && !S_ISREG(file.st_mode))) {
        return gprof_fail(GPROF_ERROR_IO,
                          "the trace cannot be '%s', which is not a regular file; for no trace, "
                          "use --set output=null",
                          path);
    }

    /* The library makes missing folders, so try the nearest that exists. */
    char above[PATH_MAX];
    const char *folder = dirname(memcpy(above, path, sizeof above));
    while (stat(folder, &file) != 0 && errno == ENOENT) {
        folder = dirname(above);
    }
    char probe[PATH_MAX + 32];
    snprintf(probe, sizeof probe, "%s/.gprofctl-XXXXXX", folder);
    const int fd = mkstemp(probe);
    if (fd < 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write the trace '%s': %m; choose another with -o",
                          path);
    }
    close(fd);
    unlink(probe);
    return GPROF_OK;
}

/* The pid of the process that wrote a trace; 0 if the file is none. */
static uint32_t writer_of(const char *path)
{
    struct stat file;
    gprof_trace *trace = NULL;
    const gprof_record *const *records = NULL;
    size_t count = 0;
    uint32_t pid = 0;
    if (lstat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        gprof_trace_open(path, &trace) == GPROF_OK &&
        gprof_trace_next(trace, &records, &count) == GPROF_OK && count > 0) {
        pid = records[0]->pid;
    }
    gprof_trace_close(trace);
    return pid;
}

static gprof_status remove_trace(const char *path)
{
    char rings[PATH_MAX + sizeof RINGS];
    snprintf(rings, sizeof rings, "%s" RINGS, path);
    if ((unlink(path) != 0 && errno != ENOENT) || (unlink(rings) != 0 && errno != ENOENT)) {
        return gprof_fail(GPROF_ERROR_IO, "cannot remove the earlier trace '%s': %m", path);
    }
    return GPROF_OK;
}

/* A clash gives NAME-PID-N.EXT. A file that only looks so, such as run-2024-1.gprof, is the user's:
 * the trace's own pid tells them apart. */
static bool is_sibling(const char *path)
{
    char mark[16];
    const uint32_t pid = writer_of(path);
    snprintf(mark, sizeof mark, "-%" PRIu32 "-", pid);
    return pid != 0 && strstr(strrchr(path, '/'), mark);
}

/* Stands for the rank while the rest of a pattern is expanded. */
#define ANY_RANK "\001"

/* Writes a glob for `length` bytes of a path, and returns its end. */
static char *to_glob(char *to, const char *path, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (path[i] == *ANY_RANK) {
            to = stpcpy(to, "[0-9]*");
        } else {
            to = strchr("*?[\\", path[i]) ? stpcpy(to, "\\") : to;
            *to++ = path[i];
        }
    }
    *to = '\0';
    return to;
}

static gprof_status remove_matches(const char *path, const char *infix,
                                   bool (*is_stale)(const char *path))
{
    const char *name = strrchr(path, '/') + 1;
    const char *dot = strrchr(name, '.');
    const char *extension = dot && dot != name ? dot : name + strlen(name);
    char pattern[8 * PATH_MAX];
    char *end = stpcpy(to_glob(pattern, path, (size_t)(extension - path)), infix);
    to_glob(end, extension, strlen(extension));

    glob_t found = {0};
    gprof_status status = GPROF_OK;
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; status == GPROF_OK && i < found.gl_pathc; i++) {
        if (is_stale(found.gl_pathv[i])) {
            status = remove_trace(found.gl_pathv[i]);
        }
    }
    globfree(&found);
    return status;
}

static bool is_trace(const char *path)
{
    return writer_of(path) != 0;
}

gprof_status gprof_output_clear(const char *pattern)
{
    /* Under a launcher, %r is this rank alone. Around one, it is every rank. */
    char ranked[PATH_MAX];
    char *to = ranked;
    for (const char *from = pattern; *from; from++) {
        if (from[0] == '%' && from[1] == 'p') {
            return GPROF_OK; /* each run has names of its own */
        }
        if (from[0] == '%' && from[1] == 'r' && gprof_rank() < 0) {
            *to++ = *ANY_RANK;
            from++;
        } else if (from[0] == '%' && from[1] == '%') {
            to = stpcpy(to, "%%");
            from++;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';

    char path[PATH_MAX];
    gprof_status status = gprof_path_expand(ranked, path);
    if (status == GPROF_OK) {
        status = strstr(path, ANY_RANK) ? remove_matches(path, "", is_trace) : remove_trace(path);
    }
    return status == GPROF_OK ? remove_matches(path, "-[0-9]*-[0-9]*", is_sibling) : status;
}
