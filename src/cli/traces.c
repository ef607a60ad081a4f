#include "cli/traces.h"

#include "cli/verbs.h"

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
    size_t traces_read;
    char first_host[256];
    int64_t first_wall_offset_ns;

    struct stat *files;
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
        .rank = process->rank >= 0 ? process->rank : (int64_t)index,
        .offset_ns = same_clock ? 0 : offset,
        .by_wall_time = !same_clock,
    };
}

static gprof_status replay_one(replay *self, const char *path, double bytes)
{
    gprof_trace *trace = NULL;
    gprof_status status = gprof_trace_open(path, &trace);
    while (status == GPROF_OK) {
        const gprof_record *const *records = NULL;
        size_t count = 0;
        status = gprof_trace_next(trace, &records, &count);
        if (status != GPROF_OK || count == 0) {
            break;
        }
        if (records[0]->kind == GPROF_RECORD_PROCESS) {
            describe(self, path, &records[0]->process);
        }
        self->sink->write(records, count, self->sink->user);
        if (self->on_terminal) {
            show_progress(self, bytes * gprof_trace_progress(trace));
        }
    }
    gprof_trace_close(trace);
    return status;
}

static bool is_repeat(const struct stat *files, size_t index)
{
    for (size_t i = 0; i < index && files[index].st_ino != 0; i++) {
        if (files[i].st_ino == files[index].st_ino && files[i].st_dev == files[index].st_dev) {
            return true;
        }
    }
    return false;
}

int gprof_replay_traces(const char *const *paths, size_t count, const gprof_sink *sink,
                        gprof_source *source)
{
    gprof_source unused;
    replay self = {
        .sink = sink,
        .source = source ? source : &unused,
        .files = calloc(count + 1, sizeof *self.files),
        .on_terminal = isatty(STDERR_FILENO),
        .next_progress_ms = now_ms() + PROGRESS_DELAY_MS,
    };
    if (!self.files) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "out of memory");
    }
    for (size_t i = 0; i < count; i++) {
        if (stat(paths[i], &self.files[i]) == 0) {
            self.total_bytes += (double)self.files[i].st_size;
        }
    }

    int status = GPROF_EXIT_OK;
    for (size_t i = 0; i < count; i++) {
        const double bytes = (double)self.files[i].st_size;
        if (!is_repeat(self.files, i) && replay_one(&self, paths[i], bytes) != GPROF_OK) {
            hide_progress(&self);
            const char *reason = gprof_last_error();
            status = strstr(reason, paths[i])
                         ? gprof_cli_fail(GPROF_EXIT_FINDING, "%s", reason)
                         : gprof_cli_fail(GPROF_EXIT_FINDING, "%s: %s", paths[i], reason);
        }
        self.done_bytes += bytes;
    }
    hide_progress(&self);
    free(self.files);
    return status;
}
