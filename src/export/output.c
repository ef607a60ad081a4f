#include "export/output.h"

#include "core/escape.h"
#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gprof/trace.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

void gprof_output_fail(const char *path, const char *reason)
{
    fputs("gprofctl: cannot write ", stderr);
    gprof_put_terminal(stderr, path);
    fputs(": ", stderr);
    gprof_put_terminal(stderr, reason);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *gprof_output_need(void *memory)
{
    if (!memory) {
        gprof_output_fail("the output", strerror(ENOMEM));
    }
    return memory;
}

char *gprof_output_path(const char *format, ...)
{
    char *path = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&path, format, arguments);
    va_end(arguments);
    return gprof_output_need(length < 0 ? NULL : path);
}

static gprof_output adopt(FILE *file, const char *path)
{
    if (!file) {
        gprof_output_fail(path, strerror(errno));
    }
    __fsetlocking(file, FSETLOCKING_BYCALLER);
    return (gprof_output){file, gprof_output_path("%s", path)};
}

static int create(const char *path)
{
    /* If this fails so does the opening, with the same reason. */
    gprof_make_parents(path);
    const int fd = gprof_open_new(path);
    if (fd < 0) {
        gprof_output_fail(path, strerror(errno));
    }
    return fd;
}

static bool is_trace(const char *path)
{
    gprof_trace *trace = NULL;
    const gprof_status status = gprof_trace_open(path, &trace);
    gprof_trace_close(trace);
    return status == GPROF_OK || status == GPROF_ERROR_UNSUPPORTED;
}

/* Pipes and devices, as in /dev/stdout, are often reached through a link, and hold nothing that
 * writing would destroy. */
static int open_stream(const char *path)
{
    const int fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        gprof_output_fail(path, strerror(errno));
    }
    if (!S_ISFIFO(status.st_mode) && !S_ISCHR(status.st_mode)) {
        gprof_output_fail(path, "it is a link, or no ordinary file; name the file itself");
    }
    return fd;
}

gprof_output gprof_output_open(const char *path)
{
    if (!path) {
        return adopt(stdout, "the standard output");
    }
    struct stat status;
    const bool exists = lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        return adopt(fdopen(open_stream(path), "w"), path);
    }
    if (exists && is_trace(path)) {
        gprof_output_fail(path, "it is a trace, which would be lost");
    }
    /* A new file, so that the old one's owner, mode and other names do not carry over. */
    if (exists && unlink(path) != 0) {
        gprof_output_fail(path, strerror(errno));
    }
    return adopt(fdopen(create(path), "w"), path);
}

static ssize_t write_gzip(void *cookie, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, cookie);
}

static int close_gzip(void *cookie)
{
    return gzclose(cookie) == Z_OK ? 0 : EOF;
}

gprof_output gprof_output_open_gzip(const char *path)
{
    gzFile file = gzdopen(create(path), "w3");
    const cookie_io_functions_t functions = {.write = write_gzip, .close = close_gzip};
    return adopt(file ? fopencookie(file, "w", functions) : NULL, path);
}

void gprof_output_check(const gprof_output *output)
{
    if (output->file && ferror(output->file)) {
        gprof_output_fail(output->path, strerror(errno));
    }
}

void gprof_output_close(gprof_output *output)
{
    gprof_output_check(output);
    if (output->file && (output->file == stdout ? fflush(stdout) : fclose(output->file)) != 0) {
        gprof_output_fail(output->path, strerror(errno));
    }
    free(output->path);
    *output = (gprof_output){0};
}
