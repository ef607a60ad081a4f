#include "cli/traces.h"

#include "analysis/steps/stepper.h"
#include "cli/runs.h"
#include "cli/verbs.h"
#include "reader/reader.h"

#include <gprof/trace.h>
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

typedef struct replay {
    const gprof_sink *sink;
    gprof_source *source;
    bool finds_steps;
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

static gprof_status open_run(const char *const **segments, size_t *count, gprof_trace **trace)
{
    gprof_status status = gprof_trace_open(**segments, trace);

    /* A live process may have removed its oldest segments since they were looked at. */
    for (; status == GPROF_ERROR_IO && *count > 1; --*count) {
        status = gprof_trace_open(*++*segments, trace);
    }
    if (status == GPROF_OK) {
        gprof_trace_continue_in(*trace, *segments + 1, *count - 1);
    }
    return status;
}

/* Whatever is wrong with the trace shows again when it is read in earnest. */
static gprof_plan survey_run(const char *const *segments, size_t segment_count)
{
    gprof_survey *survey = gprof_survey_create();
    gprof_trace *trace = NULL;
    if (open_run(&segments, &segment_count, &trace) == GPROF_OK) {
        const gprof_record *const *records = NULL;
        size_t count = 0;
        while (gprof_trace_next(trace, &records, &count) == GPROF_OK && count != 0 &&
               gprof_survey_take(survey, records, count)) {
        }
    }
    gprof_trace_close(trace);
    return gprof_survey_finish(survey);
}

static gprof_status replay_run(replay *self, const char *const *segments, size_t segment_count,
                               double bytes)
{
    gprof_stepper stepper = {.sink = self->sink};
    if (self->finds_steps) {
        stepper.plan = survey_run(segments, segment_count);
    }
    gprof_trace *trace = NULL;
    gprof_status status = open_run(&segments, &segment_count, &trace);
    while (status == GPROF_OK) {
        const gprof_record *const *records = NULL;
        size_t count = 0;
        status = gprof_trace_next(trace, &records, &count);
        if (status != GPROF_OK || count == 0) {
            break;
        }
        if (records[0]->kind == GPROF_RECORD_PROCESS) {
            describe(self, segments[0], &records[0]->process);
        }
        gprof_stepper_take(&stepper, records, count);
        if (self->on_terminal) {
            show_progress(self, bytes * gprof_trace_progress(trace));
        }
    }
    gprof_stepper_finish(&stepper);
    gprof_trace_close(trace);
    return status;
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
        .finds_steps = finds_steps,
        .trace_count = runs.count,
        .total_bytes = size_of(runs.paths, runs.starts[runs.count]),
        .on_terminal = isatty(STDERR_FILENO),
        .next_progress_ms = now_ms() + PROGRESS_DELAY_MS,
    };
    int status = GPROF_EXIT_OK;
    for (size_t i = 0; i < runs.count; i++) {
        const char *const *segments = runs.paths + runs.starts[i];
        const size_t segment_count = runs.starts[i + 1] - runs.starts[i];
        const double bytes = size_of(segments, segment_count);
        if (replay_run(&self, segments, segment_count, bytes) != GPROF_OK) {
            hide_progress(&self);
            const char *reason = gprof_last_error();
            status = strstr(reason, segments[0])
                         ? gprof_cli_fail(GPROF_EXIT_FINDING, "%s", reason)
                         : gprof_cli_fail(GPROF_EXIT_FINDING, "%s: %s", segments[0], reason);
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
