#include "core/record/recorder.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/base/spare_stack.h"
#include "core/base/text.h"
#include "core/record/drain.h"
#include "core/record/note.h"
#include "core/record/rings.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each recording thread holds a page, so by default the pool grows if there are many. */
#define DEFAULT_PAGES 512
#define DEFAULT_PAGES_MOST 4096

/* The files of a recording that has yet to begin. */
typedef struct files {
    gprof_output *trace; /* NULL without a trace file */
    gprof_own_file rings;
} files;

static struct {
    const gprof_trace_writer *writer;
    gprof_recorder_settings settings;
    gprof_output *trace;
    uint64_t buffer_kib; /* of the recording under way */
    char last_path[PATH_MAX];
    bool lazy;
    bool forked;
    _Atomic bool may_open_late;
} recorder;

static bool is_open(void)
{
    return gprof_pages_generation() & 1;
}

static gprof_status enter(uint64_t deadline_ns)
{
    uint64_t ledger_ns = gprof_ledger_busy_ns();
    do {
        if (gprof_lock_by(GPROF_LOCK_RECORDER, deadline_ns)) {
            return GPROF_OK;
        }
    } while (gprof_drain_extend(&deadline_ns, &ledger_ns));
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

static uint32_t page_count_of(const gprof_recorder_settings *settings)
{
    return settings->buffer_kib == UINT64_MAX
               ? DEFAULT_PAGES
               : (uint32_t)(settings->buffer_kib * GPROF_KIB / GPROF_PAGE_BYTES);
}

/* A size that the user has chosen is never exceeded, and neither is the limit on a file's size. */
static uint32_t most_pages_of(const gprof_recorder_settings *settings)
{
    const bool may_grow = settings->buffer_kib == UINT64_MAX &&
                          gprof_file_size_limit() / 2 >= DEFAULT_PAGES_MOST * GPROF_PAGE_BYTES;
    return may_grow ? DEFAULT_PAGES_MOST : page_count_of(settings);
}

static void remove_files(files *made)
{
    gprof_own_file_remove(&made->rings);
    if (made->trace) {
        recorder.writer->close(made->trace, true);
    }
}

/* Rings that are already under this name are another trace's, which its reader needs. */
static gprof_status make_rings(const char *folder, uint32_t page_count, files *made)
{
    const char *trace = recorder.writer->path(made->trace);
    char path[PATH_MAX];
    const gprof_status status = gprof_rings_name(trace, folder, path);
    return status == GPROF_OK ? gprof_rings_create(&made->rings, path, page_count) : status;
}

/* The request points into `settings` and `folder`. */
static gprof_status make_request(const gprof_recorder_settings *settings, char folder[PATH_MAX],
                                 gprof_trace_request *request)
{
    const bool is_away = settings->rings_directory[0] != '\0';
    folder[0] = '\0';
    *request = (gprof_trace_request){
        .pattern = settings->output,
        .is_main = true,
        .forked = recorder.forked,
        .rings_folder = is_away ? folder : NULL,
    };
    return is_away ? gprof_path_expand(settings->rings_directory, folder) : GPROF_OK;
}

/* Does all that a disk can refuse, and disturbs no recording. */
static gprof_status make_files(const gprof_recorder_settings *settings, files *made)
{
    *made = (files){0};
    if (settings->output[0] == '\0') {
        return GPROF_OK;
    }
    char folder[PATH_MAX];
    gprof_trace_request request;
    gprof_status status = make_request(settings, folder, &request);
    if (status != GPROF_OK ||
        (status = recorder.writer->open(&request, &made->trace)) != GPROF_OK ||
        (status = make_rings(folder, page_count_of(settings), made)) != GPROF_OK) {
        remove_files(made);
    }
    return status;
}

static bool are_on_one_disk(const files *made)
{
    struct stat trace;
    return made->trace && stat(recorder.writer->path(made->trace), &trace) == 0 &&
           trace.st_dev == made->rings.identity.st_dev;
}

static gprof_status begin(files *made, const gprof_recorder_settings *settings)
{
    const uint64_t unique[] = {gprof_wall_ns(), gprof_now_ns(), (uint64_t)getpid()};
    const uint64_t id = gprof_hash(unique, sizeof unique, 0);
    const bool share_disk = are_on_one_disk(made);
    gprof_status status =
        gprof_pages_open(&made->rings, page_count_of(settings), most_pages_of(settings), id);
    if (status == GPROF_OK && !gprof_drain_begin(made->trace, id, share_disk)) {
        gprof_rings_close();
        status = made->trace ? recorder.writer->check(made->trace) : GPROF_OK;
        if (status == GPROF_OK) {
            status = gprof_fail(GPROF_ERROR_LIMIT, "there is no memory or thread for recording");
        }
    }
    if (status != GPROF_OK) {
        remove_files(made);
        return status;
    }
    recorder.trace = made->trace;
    recorder.buffer_kib = settings->buffer_kib;
    if (recorder.trace) {
        recorder.writer->limit(recorder.trace, settings->limits);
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
    const gprof_status status = make_files(&recorder.settings, &made);
    return status == GPROF_OK ? begin(&made, &recorder.settings) : status;
}

static bool is_worth_keeping(const gprof_output *trace)
{
    return trace->has_records || trace->round.dropped[0] != 0 || gprof_session_has_gap();
}

static gprof_status close_recording(void)
{
    if (!is_open()) {
        return GPROF_OK;
    }
    gprof_pages_stop();
    gprof_drain_round(0);

    /* The rings go first, so that on a full disk there is room to say what was lost. */
    gprof_rings_close();
    gprof_drain_end();
    gprof_output *trace = recorder.trace;
    if (!trace) {
        return GPROF_OK;
    }
    recorder.trace = NULL;
    const gprof_status status = recorder.writer->check(trace);
    const bool removes = !is_worth_keeping(trace);
    gprof_text_copy(recorder.last_path, PATH_MAX, removes ? "" : recorder.writer->path(trace));
    recorder.writer->close(trace, removes);
    return status;
}

void gprof_recorder_start(const gprof_trace_writer *writer, bool lazy)
{
    gprof_lock(GPROF_LOCK_RECORDER);
    recorder.writer = writer;
    recorder.lazy = lazy;
    recorder.forked = false;
    recorder.last_path[0] = '\0';
    gprof_unlock(GPROF_LOCK_RECORDER);
}

gprof_status gprof_recorder_stop(uint64_t deadline_ns)
{
    uint64_t ledger_ns = gprof_ledger_busy_ns();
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
    gprof_drain_extend(&deadline_ns, &ledger_ns);
    gprof_drain_stop_thread(deadline_ns);
    return status;
}

static gprof_status switch_output(const gprof_recorder_settings *settings)
{
    /* Only an empty trace, or rings of another size, call for a new recording. */
    if (recorder.trace && settings->output[0] != '\0' &&
        settings->buffer_kib == recorder.buffer_kib) {
        gprof_drain_round(0);
        if (is_worth_keeping(recorder.trace)) {
            char folder[PATH_MAX];
            gprof_trace_request request;
            const gprof_status status = make_request(settings, folder, &request);
            return status == GPROF_OK ? recorder.writer->rotate(recorder.trace, &request) : status;
        }
    }
    files made;
    gprof_status status = make_files(settings, &made);
    if (status != GPROF_OK) {
        return status;
    }
    const bool was_open = is_open();
    close_recording();
    status = begin(&made, settings);
    if (status != GPROF_OK && was_open) {
        /* Memory ran out, or the disk filled just now. Recording goes on beside the old trace. */
        gprof_keeps_arguments = recorder.settings.arguments;
        open_recording();
    }
    return status;
}

gprof_status gprof_recorder_configure(const gprof_recorder_settings *settings, bool open)
{
    gprof_status status = enter_patiently();
    if (status != GPROF_OK) {
        return status;
    }
    gprof_keeps_arguments = settings->arguments;
    const bool moves =
        is_open() && (strcmp(settings->output, recorder.settings.output) != 0 ||
                      strcmp(settings->rings_directory, recorder.settings.rings_directory) != 0);
    if (moves || (open && !recorder.lazy && !is_open())) {
        status = switch_output(settings);
    }
    if (status == GPROF_OK) {
        recorder.settings = *settings;
        recorder.may_open_late = recorder.may_open_late || open;
    }
    if (status == GPROF_OK && recorder.trace) {
        recorder.writer->limit(recorder.trace, settings->limits);
    }
    gprof_keeps_arguments = recorder.settings.arguments;
    return leave(status);
}

gprof_status gprof_recorder_path(char path[PATH_MAX])
{
    const gprof_status status = enter_patiently();
    if (status != GPROF_OK) {
        return status;
    }
    gprof_text_copy(path, PATH_MAX,
                    recorder.trace ? recorder.writer->path(recorder.trace) : recorder.last_path);
    return leave(GPROF_OK);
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

static void open_late(void *unused)
{
    (void)unused;
    if (enter_patiently() != GPROF_OK) {
        return;
    }
    if (recorder.may_open_late && open_recording() != GPROF_OK) {
        recorder.may_open_late = false;
        recorder.lazy = false;
        gprof_log(GPROF_LOG_ERROR, "nothing is recorded: %s", gprof_last_error());
    }
    leave(GPROF_OK);
}

/* Any annotation can come here, and making the files takes more stack than a fiber has. */
void gprof_recorder_open_late(void)
{
    if (recorder.may_open_late) {
        gprof_on_spare_stack(open_late, NULL);
    }
}

gprof_status gprof_recorder_flush(uint64_t deadline_ns)
{
    const gprof_status status = enter(deadline_ns);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_drain_round(GPROF_ROUND_FLUSH);
    return leave(recorder.trace ? recorder.writer->check(recorder.trace) : GPROF_OK);
}

gprof_status gprof_recorder_rotate(void)
{
    const gprof_status status = enter_patiently();
    if (status != GPROF_OK) {
        return status;
    }
    if (!recorder.trace) {
        return leave(gprof_fail(GPROF_ERROR_STATE, "there is no trace file to rotate: %s",
                                recorder.settings.output[0] != '\0' ? "nothing was recorded yet"
                                                                    : "\"output\" is null"));
    }
    gprof_drain_round(0);
    return leave(recorder.writer->rotate(recorder.trace, NULL));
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
    if (recorder.trace && recorder.writer) {
        recorder.writer->abandon(recorder.trace);
    }
    recorder.trace = NULL;
    recorder.lazy = true;
    recorder.forked = true;
    recorder.last_path[0] = '\0';
}
