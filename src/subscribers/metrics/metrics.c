/* `metrics.file`: its settings, and the thread that writes it. It needs no switch and no trace. */
#include "core/base/error.h"
#include "core/base/text.h"
#include "subscribers/meters/spans.h"
#include "subscribers/meters/steps.h"
#include "subscribers/metrics/page.h"
#include "subscribers/metrics/textfile.h"
#include "subscribers/metrics/work.h"
#include "switch/module.h"

#include <string.h>

/* How long the last write waits for one that is under way. */
#define STOP_PATIENCE_NS (2 * GPROF_SECOND)

typedef struct settings {
    char file[PATH_MAX];
    uint64_t period_ms;
} settings;

static settings configured; /* changed under both the switch's and the counters' lock */
static _Atomic bool is_started;
static _Atomic bool was_on;
static _Atomic bool is_wanted_now;

/* The writer's: the worker's, or the stopping thread's once the worker has gone. */
static struct {
    char pattern[PATH_MAX]; /* "" while there is no file */
    gprof_textfile file;
    uint64_t written_ns;
    uint64_t failures;
    bool is_failing;
    bool is_last;
} writer;

/* A worker that a stuck disk holds may outlive its stop, and so meet its successor. */
static _Atomic bool is_writing;

static void fill(FILE *out, const char *stem)
{
    gprof_exposition page = {.out = out, .process = stem};
    gprof_metrics_page(&page, !writer.is_last, writer.failures);
}

static void write_file(bool is_last)
{
    gprof_metrics_work_sweep();
    writer.is_last = is_last;
    writer.written_ns = gprof_now_ns();
    gprof_status status = GPROF_OK;
    if (!*writer.file.wanted &&
        (status = gprof_path_expand(writer.pattern, writer.file.wanted)) != GPROF_OK) {
        writer.file.wanted[0] = '\0';
    }
    status = status == GPROF_OK ? gprof_textfile_replace(&writer.file, fill) : status;
    if (status != GPROF_OK && !writer.is_failing) {
        gprof_log(GPROF_LOG_ERROR, "metrics.file: %s", gprof_last_error());
    }
    writer.is_failing = status != GPROF_OK;
    writer.failures += writer.is_failing;
}

static void forget_file(void)
{
    gprof_textfile_release(&writer.file);
    writer.file.wanted[0] = '\0';
    writer.pattern[0] = '\0';
    writer.is_failing = false;
}

/* Ends the file of any other pattern, and says whether this one is new. */
static bool follow(const char *pattern)
{
    if (strcmp(pattern, writer.pattern) == 0) {
        return false;
    }
    if (*writer.pattern) {
        write_file(true);
    }
    forget_file();
    gprof_text_copy(writer.pattern, sizeof writer.pattern, pattern);
    return true;
}

static settings read_settings(void)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    const settings copy = configured;
    gprof_unlock(GPROF_LOCK_COUNTERS);
    return copy;
}

static uint64_t run(void *context)
{
    (void)context;
    const settings now = read_settings();
    const uint64_t period_ns = now.period_ms * GPROF_MS;
    if (atomic_exchange(&is_writing, true)) {
        return gprof_now_ns() + period_ns;
    }
    const bool is_asked = atomic_exchange(&is_wanted_now, false);
    const bool is_new = follow(now.file);
    if (*now.file && (is_new || is_asked || gprof_now_ns() >= writer.written_ns + period_ns)) {
        write_file(false);
    } else if (gprof_metrics_work_is_crowded()) {
        gprof_metrics_work_sweep();
    }
    const uint64_t due_ns = *now.file ? writer.written_ns + period_ns : GPROF_NEVER;
    is_writing = false;
    return due_ns;
}

static gprof_worker worker = {.name = "gprof-metrics", .run = run};

static void start_writing(void)
{
    GPROF_KEEP_ERRNO;
    if (is_started && gprof_metrics_are_on() && !gprof_worker_start(&worker)) {
        gprof_log(GPROF_LOG_WARNING, "the metrics have no thread, and are written only at the end");
    }
    gprof_worker_wake(&worker);
}

/* Under the switch lock. */
static void turn(void)
{
    const bool on = is_started && *configured.file;
    gprof_metrics_work.writer = &worker;
    was_on = was_on || on;
    gprof_meters_on_work = NULL;
    gprof_meters_use(GPROF_METERS_FOR_METRICS, on);
    gprof_builtins_select(GPROF_READER_METRICS, on ? GPROF_PAGE_BUILTINS : 0);
    if (was_on) {
        start_writing();
    }
}

static gprof_status check(void *draft)
{
    const settings *given = draft;
    char path[PATH_MAX];
    struct stat named;
    if (*given->file && gprof_path_expand(given->file, path) == GPROF_OK &&
        (path[strlen(path) - 1] == '/' || (stat(path, &named) == 0 && S_ISDIR(named.st_mode)))) {
        return gprof_fail(GPROF_ERROR_CONFIG,
                          "metrics.file: %s is a folder; name a file in it that ends in .prom",
                          path);
    }
    return GPROF_OK;
}

static void apply(const void *draft)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    configured = *(const settings *)draft;
    gprof_unlock(GPROF_LOCK_COUNTERS);
    turn();
}

static void set_started(bool now)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    is_started = now;
    turn();
    gprof_unlock(GPROF_LOCK_SWITCH);
}

static void start(bool from_driver)
{
    (void)from_driver;
    set_started(true);
}

static void flush(void)
{
    if (gprof_worker_is_running(&worker)) {
        is_wanted_now = true;
        gprof_worker_wake(&worker);
    }
}

static void stop(void)
{
    const bool has_worked = gprof_metrics_are_on() && !gprof_meters_on_work;
    set_started(false);
    if (was_on && gprof_worker_stop(&worker, gprof_now_ns() + STOP_PATIENCE_NS) &&
        !atomic_exchange(&is_writing, true)) {
        if (has_worked) {
            const settings last = read_settings();
            follow(last.file);
        }
        follow("");
        is_writing = false;
    }
}

/* A child gets a file of its own, once it does any work. */
static void forked(void)
{
    if (was_on) {
        forget_file();
        writer.failures = 0;
        is_writing = false;
        gprof_metrics_work_forked();
        gprof_step_meters_forked();
        gprof_span_meters_forked();
    }
    gprof_metrics_page_forked();
    gprof_meters_on_work = gprof_metrics_are_on() ? start_writing : NULL;
}

static const gprof_config_key keys[] = {
    {.name = "metrics.file",
     .type = GPROF_KEY_PATH,
     .offset = offsetof(settings, file),
     .help = "write Prometheus metrics to this path, for node_exporter's textfile collector"},
    {.name = "metrics.period_ms",
     .type = GPROF_KEY_COUNT,
     .offset = offsetof(settings, period_ms),
     .initial = "10000",
     .least = 1,
     .most = 86400000,
     .help = "how often that file is replaced; it is also written at exit"},
    {0},
};

const gprof_module gprof_metrics_module = {
    .name = "metrics",
    .config = &(const gprof_config_section){keys, sizeof(settings), check, apply},
    .listener = &gprof_metrics_listener,
    .start = start,
    .flush = flush,
    .stop = stop,
    .forked = forked,
};
