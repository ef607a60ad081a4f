#include "export/output.h"

#include "core/file.h"
#include "sinks/escape.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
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

gprof_output gprof_output_open(const char *path)
{
    if (!path) {
        return adopt(stdout, "the standard output");
    }
    /* If this fails so does the opening, with the same reason. */
    gprof_make_parents(path);
    return adopt(fopen(path, "we"), path);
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
    gprof_make_parents(path);
    gzFile file = gzopen(path, "we3");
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
