#include "offline/failure.h"

#include "core/base/escape.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void gprof_outfile_fail(const char *path, const char *reason)
{
    fputs("gprofctl: cannot write ", stderr);
    gprof_put_terminal(stderr, path);
    fputs(": ", stderr);
    gprof_put_terminal(stderr, reason);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *gprof_outfile_need(void *memory)
{
    if (!memory) {
        gprof_outfile_fail("the output", strerror(ENOMEM));
    }
    return memory;
}

char *gprof_outfile_path(const char *format, ...)
{
    char *path = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&path, format, arguments);
    va_end(arguments);
    return gprof_outfile_need(length < 0 ? NULL : path);
}
