/* The built-in sinks that write a file while the host runs. */
#include "core/error.h"
#include "core/file.h"
#include "sinks/formats.h"
#include "sinks/live.h"
#include "sinks/trace_file.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct file_sink {
    gprof_sink format; /* of a text file */
    FILE *out;
    gprof_output *trace;
    char path[PATH_MAX];
} file_sink;

static void write_text(const gprof_record *const *records, size_t count, void *user)
{
    const file_sink *file = user;
    file->format.write(records, count, file->format.user);
}

static void flush_text(void *user)
{
    const file_sink *file = user;
    if (file->format.flush) {
        file->format.flush(file->format.user);
    }
    fflush(file->out);
}

static void close_file(void *user)
{
    file_sink *file = user;
    if (file->format.close) {
        file->format.close(file->format.user);
    }
    if (file->out && (ferror(file->out) | fclose(file->out))) {
        gprof_log(GPROF_LOG_ERROR, "cannot write all of %s: %m", file->path);
    }
    if (file->trace) {
        if (!file->trace->started) {
            unlink(file->path);
        }
        gprof_trace_file.close(file->trace);
    }
    free(file);
}

/* Else the child's exit() would write what the parent has buffered a second time. */
static void abandon_file(void *user)
{
    const file_sink *file = user;
    if (file->out) {
        __fpurge(file->out);
        fclose(file->out);
    } else {
        gprof_trace_file.abandon(file->trace);
    }
}

static gprof_status open_text(file_sink *file, gprof_file_format format, const char *pattern)
{
    int fd = -1;
    gprof_status status = gprof_path_expand(pattern, file->path);
    if (status != GPROF_OK || (status = gprof_file_create(file->path, &fd)) != GPROF_OK) {
        return status;
    }
    file->out = fdopen(fd, "w");
    if (!file->out) {
        close(fd);
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for writing %s", file->path);
    }
    return format == GPROF_FILE_JSONL ? gprof_jsonl_sink(file->out, &file->format)
                                      : gprof_chrome_sink(file->out, &file->format);
}

gprof_status gprof_sinks_add_file(gprof_file_format format, const char *pattern, uint64_t *id)
{
    if (!pattern || *pattern == '\0' || (unsigned)format > GPROF_FILE_CHROME) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "a file sink needs a known format and a path");
    }
    file_sink *file = calloc(1, sizeof *file);
    if (!file) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for a sink");
    }
    gprof_status status = format == GPROF_FILE_TRACE
                              ? gprof_trace_file.open(pattern, &file->trace, file->path)
                              : open_text(file, format, pattern);
    if (status == GPROF_OK) {
        const gprof_sink_parts parts = {
            .sink = {.write = write_text, .flush = flush_text, .close = close_file, .user = file},
            .output = file->trace,
            .abandon = abandon_file,
        };
        status = gprof_sinks_add_parts(&parts, id);
    }
    if (status != GPROF_OK) {
        if (file->out) {
            unlink(file->path);
        }
        close_file(file);
    }
    return status;
}
