#include "cli/traces.h"

#include "cli/feed.h"
#include "cli/runs.h"
#include "cli/verbs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_DELAY_MS 400
#define PROGRESS_PERIOD_MS 100

/* Wall clocks are slewed by less than this between two runs; a reboot moves the offset further. */
#define SAME_BOOT_NS INT64_C(2000000000)

/* The sink gets all records on one thread, which this many decoding ones keep busy. Each holds a
 * trace open, with what its survey has looked at. */
#define FEED_LIMIT 4

/* The analysis sets the pace, and it is slower on records that another core has decoded. */
static size_t thread_limit = 1;

typedef struct replay {
    const gprof_sink *sink;
    gprof_source *source;
    size_t trace_count;
    size_t traces_read;
    char first_host[256];
    int64_t first_wall_offset_ns;

    double total_bytes;
    double done_bytes;
    bool on_terminal;
    bool progress_shown;
    int64_t next_progress_ms;
} replay;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void show_progress(replay *self, double bytes)
{
    const int64_t now = now_ms();
    if (now >= self->next_progress_ms) {
        const double share = (self->done_bytes + bytes) / GPROF_MAX(self->total_bytes, 1);
        fprintf(stderr, "\rgprofctl: reading, %3.0f%%", 100 * share);
        self->progress_shown = true;
        self->next_progress_ms = now + PROGRESS_PERIOD_MS;
    }
}

static void hide_progress(replay *self)
{
    if (self->progress_shown) {
        fputs("\r\033[K", stderr);
        self->progress_shown = false;
    }
}

static void describe(replay *self, const char *path, const gprof_record_process *process)
{
    const char *host = process->host ? process->host : "";
    const size_t index = self->traces_read++;
    if (index == 0) {
        snprintf(self->first_host, sizeof self->first_host, "%s", host);
        self->first_wall_offset_ns = process->wall_offset_ns;
    }
    const int64_t offset =
        (int64_t)((uint64_t)process->wall_offset_ns - (uint64_t)self->first_wall_offset_ns);
    const bool same_clock = strncmp(host, self->first_host, sizeof self->first_host - 1) == 0 &&
                            offset > -SAME_BOOT_NS && offset < SAME_BOOT_NS;
    *self->source = (gprof_source){
        .path = path,
        .index = index,
        .count = self->trace_count,
        .rank = process->rank >= 0 ? process->rank : (int64_t)index,
        .offset_ns = same_clock ? 0 : offset,
        .by_wall_time = !same_clock,
    };
}

/* Returns NULL, or why the trace could not be read, to be freed. */
static char *replay_run(replay *self, gprof_feed *feed, double bytes)
{
    for (gprof_portion portion; gprof_feed_take(feed, &portion);) {
        if (portion.records[0]->kind == GPROF_RECORD_PROCESS) {
            describe(self, portion.path, &portion.records[0]->process);
        }
        self->sink->write(portion.records, portion.count, self->sink->user);
        if (self->on_terminal) {
            show_progress(self, bytes * portion.progress);
        }
    }
    return gprof_feed_finish(feed);
}

void gprof_replay_limit_threads(size_t count)
{
    thread_limit = count;
}

static double size_of(const char *const *paths, size_t count)
{
    double bytes = 0;
    struct stat file;
    for (size_t i = 0; i < count; i++) {
        bytes += stat(paths[i], &file) == 0 ? (double)file.st_size : 0;
    }
    return bytes;
}

static int replay_all(const char *const *paths, size_t count, const gprof_sink *sink,
                      gprof_source *source, bool finds_steps)
{
    gprof_source unused;
    gprof_runs runs = gprof_runs_find(paths, count);
    replay self = {
        .sink = sink,
        .source = source ? source : &unused,
        .trace_count = runs.count,
        .total_bytes = size_of(runs.paths, runs.starts[runs.count]),
        .on_terminal = isatty(STDERR_FILENO),
        .next_progress_ms = now_ms() + PROGRESS_DELAY_MS,
    };
    int status = GPROF_EXIT_OK;
    const size_t threads = GPROF_MIN(thread_limit - 1, FEED_LIMIT); /* besides the sink's */
    gprof_feed *feeds[FEED_LIMIT] = {0};
    for (size_t i = 0, started = 0; i < runs.count; i++) {
        for (; started < GPROF_MIN(i + GPROF_MAX(threads, 1), runs.count); started++) {
            feeds[started % FEED_LIMIT] = gprof_feed_start(
                runs.paths + runs.starts[started], runs.starts[started + 1] - runs.starts[started],
                finds_steps, runs.count > 1 ? threads > 0 : threads, 64 * GPROF_MIB);
        }
        const char *const *segments = runs.paths + runs.starts[i];
        const double bytes = size_of(segments, runs.starts[i + 1] - runs.starts[i]);
        char *reason = replay_run(&self, feeds[i % FEED_LIMIT], bytes);
        if (reason) {
            hide_progress(&self);
            status = strstr(reason, segments[0])
                         ? gprof_cli_fail(GPROF_EXIT_FINDING, "%s", reason)
                         : gprof_cli_fail(GPROF_EXIT_FINDING, "%s: %s", segments[0], reason);
            free(reason);
        }
        self.done_bytes += bytes;
    }
    hide_progress(&self);
    gprof_runs_free(&runs);
    return status;
}

int gprof_replay_traces(const char *const *paths, size_t count, const gprof_sink *sink,
                        gprof_source *source)
{
    return replay_all(paths, count, sink, source, false);
}

int gprof_replay_within(const char *const *paths, size_t count, const gprof_scope *scope,
                        const gprof_sink *sink, gprof_source *source)
{
    if (!gprof_scope_is_narrow(scope)) {
        return replay_all(paths, count, sink, source, true);
    }
    gprof_scope_filter filter = {.scope = scope, .source = source, .sink = sink};
    const gprof_sink filtered = gprof_scope_sink(&filter);
    const int status = replay_all(paths, count, &filtered, source, true);
    if (status == GPROF_EXIT_OK && filter.kept == 0) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "nothing in %s lies in the chosen steps or times",
                              count > 1 ? "these traces" : paths[0]);
    }
    return status;
}
