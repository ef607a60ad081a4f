/* The built-in sinks that write a file while the host runs. */
#include "core/base/error.h"
#include "core/base/own_file.h"
#include "core/record/trace_file.h"
#include "sinks/formats.h"
#include "sinks/live.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct file_sink {
    gprof_output *trace; /* or else the rest, for a text file */
    gprof_sink format;
    FILE *out; /* in memory, so that each write to the file can be checked first */
    char *text;
    size_t text_size;
    gprof_own_file file;
    _Atomic int error; /* of the first write that failed */
} file_sink;

static int try_write(gprof_own_file *file, const char *bytes, size_t size)
{
    struct stat now;
    if (!gprof_own_file_regain(file, &now)) {
        return errno;
    }
    const int error =
        now.st_nlink == 0 ? ENOENT : gprof_own_file_check_room(file, (uint64_t)now.st_size, size);
    return error != 0 || gprof_write_all(file->fd, bytes, size) ? error : errno;
}

/* After a failure nothing more is written, since text with a hole in it would mislead. */
static void write_out(file_sink *file)
{
    const bool is_whole = fflush(file->out) == 0 && !ferror(file->out);
    if (file->error == 0 && (!is_whole || file->text_size != 0)) {
        file->error = is_whole ? try_write(&file->file, file->text, file->text_size) : ENOMEM;
        if (file->error != 0) {
            gprof_log(GPROF_LOG_ERROR, "cannot write %s, so records are lost: %s", file->file.path,
                      gprof_write_error(file->error));
        }
    }
    rewind(file->out);
}

static gprof_status check_file(void *user)
{
    const file_sink *file = user;
    if (file->trace) {
        return gprof_trace_file.check(file->trace);
    }
    return file->error == 0 ? GPROF_OK
                            : gprof_fail(GPROF_ERROR_IO, "cannot write %s: %s", file->file.path,
                                         gprof_write_error(file->error));
}

static void write_text(const gprof_record *const *records, size_t count, void *user)
{
    file_sink *file = user;
    file->format.write(records, count, file->format.user);
    write_out(file);
}

static void flush_text(void *user)
{
    file_sink *file = user;
    if (file->format.flush) {
        file->format.flush(file->format.user);
    }
    write_out(file);
}

static void close_text(void *user)
{
    file_sink *file = user;
    if (file->format.close) {
        file->format.close(file->format.user);
        file->format.close = NULL;
    }
    if (file->out) {
        write_out(file);
        fclose(file->out);
        free(file->text);
        file->out = NULL;
    }
}

static void release_file(void *user)
{
    file_sink *file = user;
    close_text(file);
    gprof_own_file_close(&file->file);
    if (file->trace) {
        gprof_trace_file.close(file->trace, !file->trace->started);
    }
    free(file);
}

static void abandon_file(void *user)
{
    file_sink *file = user;
    if (file->trace) {
        gprof_trace_file.abandon(file->trace);
    } else {
        gprof_own_file_close(&file->file);
    }
}

static gprof_status open_text(file_sink *file, gprof_file_format format, const char *pattern)
{
    char path[PATH_MAX];
    gprof_status status = gprof_path_expand(pattern, path);
    if (status != GPROF_OK || (status = gprof_own_file_create(&file->file, path)) != GPROF_OK) {
        return status;
    }
    file->out = open_memstream(&file->text, &file->text_size);
    if (!file->out) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for writing %s", path);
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
    const gprof_trace_request request = {.pattern = pattern};
    gprof_status status = format == GPROF_FILE_TRACE ? gprof_trace_file.open(&request, &file->trace)
                                                     : open_text(file, format, pattern);
    if (status == GPROF_OK) {
        const gprof_sink_parts parts = {
            .sink = {.write = write_text, .flush = flush_text, .close = close_text, .user = file},
            .output = file->trace,
            .path = file->trace ? gprof_trace_file.path(file->trace) : file->file.path,
            .check = check_file,
            .release = release_file,
            .abandon = abandon_file,
        };
        status = gprof_sinks_add_parts(&parts, id);
    }
    if (status != GPROF_OK) {
        close_text(file);
        gprof_own_file_remove(&file->file);
        release_file(file);
    }
    return status;
}
