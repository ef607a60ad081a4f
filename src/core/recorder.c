#include "core/recorder.h"

#include "core/drain.h"
#include "core/error.h"
#include "core/file.h"
#include "core/lock.h"
#include "core/note.h"
#include "core/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The files of one recording. */
typedef struct files {
    gprof_output *trace; /* NULL without a trace file */
    int rings_fd;
    char path[PATH_MAX];
    char rings_path[PATH_MAX + sizeof GPROF_RINGS_SUFFIX];
} files;

static struct {
    const gprof_trace_writer *writer;
    gprof_recorder_settings settings;
    files files;
    bool lazy;
    bool forked;
    _Atomic bool may_open_late;
    _Atomic bool keeps_arguments;
} recorder;

static bool is_open(void)
{
    return gprof_pages_generation() & 1;
}

static gprof_status enter(uint64_t deadline_ns)
{
    if (gprof_lock_by(GPROF_LOCK_RECORDER, deadline_ns)) {
        return GPROF_OK;
    }
    return gprof_fail(GPROF_ERROR_TIMEOUT, "a write to the trace file does not return");
}

static gprof_status enter_patiently(void)
{
    return enter(gprof_now_ns() + GPROF_PATIENCE_NS);
}

static gprof_status leave(gprof_status status)
{
    gprof_unlock(GPROF_LOCK_RECORDER);
    return status;
}

static void remove_files(files *made)
{
    if (made->trace) {
        recorder.writer->close(made->trace);
        made->trace = NULL;
        unlink(made->path);
    }
}

static gprof_status make_files(const char *pattern, files *made)
{
    *made = (files){.rings_fd = -1};
    if (*pattern == '\0') {
        return GPROF_OK;
    }
    const gprof_status status = recorder.writer->open(pattern, &made->trace, made->path);
    if (status != GPROF_OK) {
        return status;
    }
    /* The trace's name was free, so rings under it are a moved trace's, which its reader needs. */
    snprintf(made->rings_path, sizeof made->rings_path, "%s" GPROF_RINGS_SUFFIX, made->path);
    if (gprof_file_create(made->rings_path, &made->rings_fd) != GPROF_OK) {
        remove_files(made);
        return GPROF_ERROR_IO;
    }
    return GPROF_OK;
}

/* `gprofctl run` learns from this list which traces its own processes wrote. */
static void tell_launcher(const char *path)
{
    const char *list = secure_getenv("GPROF_TRACE_LIST");
    const int fd = list ? open(list, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW) : -1;
    if (fd >= 0) {
        gprof_write_all(fd, path, strlen(path) + 1);
        close(fd);
    }
}

static gprof_status begin(files *made, uint64_t buffer_kib)
{
    const uint64_t unique[] = {gprof_wall_ns(), gprof_now_ns(), (uint64_t)getpid()};
    const uint64_t id = gprof_hash(unique, sizeof unique, 0);
    const uint32_t page_count = (uint32_t)(buffer_kib * GPROF_KIB / GPROF_PAGE_BYTES);
    gprof_status status = gprof_pages_open(made->rings_fd, page_count, id);
    if (made->trace) {
        close(made->rings_fd);
    }
    if (status == GPROF_OK && !gprof_drain_begin(made->trace, id)) {
        gprof_pages_close();
        status = made->trace ? recorder.writer->check(made->trace) : GPROF_OK;
        if (status == GPROF_OK) {
            status = gprof_fail(GPROF_ERROR_LIMIT, "there is no memory or thread for recording");
        }
    } else if (status != GPROF_OK && made->trace) {
        gprof_fail(status, "cannot write %s: %s", made->path, gprof_last_error());
    }

    if (status != GPROF_OK) {
        if (made->trace) {
            unlink(made->rings_path);
        }
        remove_files(made);
        return status;
    }
    recorder.files = *made;
    if (made->trace) {
        tell_launcher(made->path);
    }
    gprof_pages_start();
    return GPROF_OK;
}

static gprof_status open_recording(void)
{
    if (is_open()) {
        return GPROF_OK;
    }
    if (!recorder.writer) {
        return gprof_fail(GPROF_ERROR_STATE, "gprof has shut down");
    }
    files made;
    const gprof_status status = make_files(recorder.settings.output, &made);
    return status == GPROF_OK ? begin(&made, recorder.settings.buffer_kib) : status;
}

static gprof_status close_recording(void)
{
    if (!is_open()) {
        return GPROF_OK;
    }
    gprof_pages_stop();
    gprof_drain_round(0);

    /* The rings go first, so that on a full disk there is room to say what was lost. */
    files *open = &recorder.files;
    if (open->trace) {
        unlink(open->rings_path);
    }
    gprof_pages_close();
    gprof_drain_end();
    if (!open->trace) {
        return GPROF_OK;
    }

    const gprof_status status = recorder.writer->check(open->trace);
    if (!open->trace->has_records && open->trace->round.dropped[0] == 0 &&
        !gprof_session_has_gap()) {
        remove_files(open);
    } else {
        recorder.writer->close(open->trace);
        open->trace = NULL;
    }
    return status;
}

void gprof_recorder_start(const gprof_trace_writer *writer, bool lazy)
{
    gprof_lock(GPROF_LOCK_RECORDER);
    recorder.writer = writer;
    recorder.lazy = lazy;
    recorder.forked = false;
    gprof_unlock(GPROF_LOCK_RECORDER);
}

gprof_status gprof_recorder_stop(uint64_t deadline_ns)
{
    gprof_status status = enter(deadline_ns);
    if (status != GPROF_OK) {
        return status;
    }
    /* A trace that only says why it is empty is still an answer. */
    if (atomic_exchange(&recorder.may_open_late, false) && !recorder.forked &&
        gprof_session_has_gap()) {
        open_recording();
    }
    status = close_recording();
    recorder.writer = NULL;
    leave(status);
    gprof_drain_stop_thread(deadline_ns);
    return status;
}

static gprof_status switch_output(const gprof_recorder_settings *settings)
{
    files made;
    const gprof_status status = make_files(settings->output, &made);
    if (status != GPROF_OK) {
        return status;
    }
    close_recording();
    return begin(&made, settings->buffer_kib);
}

gprof_status gprof_recorder_configure(const gprof_recorder_settings *settings, bool open)
{
    gprof_status status = enter_patiently();
    if (status != GPROF_OK) {
        return status;
    }
    recorder.keeps_arguments = settings->arguments;
    const bool moves = is_open() && strcmp(settings->output, recorder.settings.output) != 0;
    if (moves || (open && !recorder.lazy && !is_open())) {
        status = switch_output(settings);
    }
    if (status == GPROF_OK) {
        recorder.settings = *settings;
        recorder.may_open_late = recorder.may_open_late || open;
    }
    recorder.keeps_arguments = recorder.settings.arguments;
    return leave(status);
}

bool gprof_recorder_keeps_arguments(void)
{
    return recorder.keeps_arguments;
}

gprof_status gprof_recorder_open(void)
{
    if (is_open()) {
        return GPROF_OK;
    }
    gprof_status status = enter_patiently();
    if (status != GPROF_OK) {
        return status;
    }
    status = recorder.lazy && recorder.writer ? GPROF_OK : open_recording();
    recorder.may_open_late = status == GPROF_OK;
    return leave(status);
}

void gprof_recorder_open_late(void)
{
    if (!recorder.may_open_late || enter_patiently() != GPROF_OK) {
        return;
    }
    if (recorder.may_open_late && open_recording() != GPROF_OK) {
        recorder.may_open_late = false;
        recorder.lazy = false;
        gprof_log(GPROF_LOG_ERROR, "nothing is recorded: %s", gprof_last_error());
    }
    leave(GPROF_OK);
}

gprof_status gprof_recorder_flush(uint64_t deadline_ns)
{
    const gprof_status status = enter(deadline_ns);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_drain_round(GPROF_ROUND_FLUSH);
    return leave(recorder.files.trace ? recorder.writer->check(recorder.files.trace) : GPROF_OK);
}

gprof_status gprof_recorder_add(gprof_output *output)
{
    gprof_status status = enter_patiently();
    if (status != GPROF_OK) {
        return status;
    }
    if (!gprof_drain_add(output)) {
        status = gprof_fail(GPROF_ERROR_LIMIT, "there is no memory or disk space for the sink");
    }
    return leave(status);
}

gprof_status gprof_recorder_remove(gprof_output *output, uint64_t deadline_ns)
{
    const gprof_status status = enter(deadline_ns);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_drain_remove(output);
    return leave(GPROF_OK);
}

void gprof_recorder_forked(void)
{
    gprof_pages_forked();
    gprof_drain_forked();
    if (recorder.files.trace && recorder.writer) {
        recorder.writer->abandon(recorder.files.trace);
    }
    recorder.files.trace = NULL;
    recorder.lazy = true;
    recorder.forked = true;
}
