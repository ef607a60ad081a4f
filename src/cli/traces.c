#include "cli/traces.h"

#include "analysis/report.h"
#include "analysis/steps/survey.h"
#include "cli/feed.h"
#include "cli/runs.h"
#include "cli/verbs.h"
#include "core/base/roster.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_DELAY_MS 400
#define PROGRESS_PERIOD_MS 100

/* Wall clocks are slewed by less than this between two runs; a reboot moves the offset further. */
#define SAME_BOOT_NS INT64_C(2000000000)

/* Each trace that is being read takes memory, so no more threads than this are used. */
#define THREAD_LIMIT 16

/* A trace whose steps are inferred takes twice the memory, so only so many are read at once. */
#define INFERRING_LIMIT 7

/* What a thread may take of a limit on addresses: its stack, its heap and its trace's tables. */
#define ADDRESSES_A_THREAD (256 * GPROF_MIB)

/* What the survey for steps has decoded of a lone trace is kept, up to so many bytes. Traces that
 * are read side by side are decoded again instead, to save memory. */
#define SURVEYED_BYTES (64 * GPROF_MIB)

static size_t thread_limit; /* 0 unless it was given */

/* The traces may be read side by side, but they pass each of these in their order. */
typedef enum gate {
    DESCRIBED,
    ENDED,
    GATE_COUNT
} gate;

typedef struct replay {
    /* Either the sink gets every trace, or a branch of the report gets each. */
    const gprof_sink *sink;
    gprof_source *source;
    gprof_report *report;
    const gprof_scope *scope;
    bool finds_steps;
    gprof_runs runs;
    size_t workers;
    size_t feed_threads; /* for each trace */
    size_t report_threads;
    double total_bytes;
    bool on_terminal;

    /* For the one that is at the first gate. */
    size_t traces_read;
    char first_host[256];
    int64_t first_wall_offset_ns;
    uint64_t first_start_ns;

    /* And at the second. */
    int status;
    uint64_t kept;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t turn_changed;
    size_t workers_begun;
    size_t begun;
    bool has_seen_a_plan;
    bool has_inferred; /* the steps of any trace */
    size_t passed[GATE_COUNT];
    double done_bytes;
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
    pthread_mutex_lock(&self->lock);
    self->done_bytes += bytes;
    if (now >= self->next_progress_ms) {
        const double share = self->done_bytes / GPROF_MAX(self->total_bytes, 1);
        fprintf(stderr, "\rgprofctl: reading, %3.0f%%", 100 * share);
        self->progress_shown = true;
        self->next_progress_ms = now + PROGRESS_PERIOD_MS;
    }
    pthread_mutex_unlock(&self->lock);
}

static void hide_progress(replay *self)
{
    if (self->progress_shown) {
        fputs("\r\033[K", stderr);
        self->progress_shown = false;
    }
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

static void await_turn(replay *self, gate which, size_t run)
{
    pthread_mutex_lock(&self->lock);
    while (self->passed[which] < run) {
        pthread_cond_wait(&self->turn_changed, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
}

static void end_turn(replay *self, gate which)
{
    pthread_mutex_lock(&self->lock);
    self->passed[which]++;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->turn_changed);
}

static gprof_source describe(replay *self, const char *path, const gprof_record *record)
{
    const gprof_record_process *process = &record->process;
    const char *host = process->host ? process->host : "";
    const size_t index = self->traces_read++;
    if (index == 0) {
        snprintf(self->first_host, sizeof self->first_host, "%s", host);
        self->first_wall_offset_ns = process->wall_offset_ns;
        self->first_start_ns = record->start_ns;
    }
    const int64_t offset =
        (int64_t)((uint64_t)process->wall_offset_ns - (uint64_t)self->first_wall_offset_ns);
    const bool same_clock = strncmp(host, self->first_host, sizeof self->first_host - 1) == 0 &&
                            offset > -SAME_BOOT_NS && offset < SAME_BOOT_NS;
    return (gprof_source){
        .path = path,
        .index = index,
        .count = self->runs.count,
        .rank = process->rank >= 0 ? process->rank : (int64_t)index,
        .offset_ns = same_clock ? 0 : offset,
        .by_wall_time = !same_clock,
    };
}

static void explain(replay *self, const char *path, const char *reason)
{
    pthread_mutex_lock(&self->lock);
    hide_progress(self);
    self->status = strstr(reason, path)
                       ? gprof_cli_fail(GPROF_EXIT_FINDING, "%s", reason)
                       : gprof_cli_fail(GPROF_EXIT_FINDING, "%s: %s", path, reason);
    pthread_mutex_unlock(&self->lock);
}

/* The survey's notes follow the `process` record, each in a portion of its own. Returns false until
 * it is known whether the trace's steps are inferred. */
static bool look_for_plan(replay *self, const gprof_record *first)
{
    const bool is_note = first->kind == GPROF_RECORD_NOTE;
    const bool infers = is_note && strcmp(first->name, GPROF_NOTE_INFERRED) == 0;
    if (!infers && (is_note || first->kind == GPROF_RECORD_PROCESS)) {
        return false;
    }
    pthread_mutex_lock(&self->lock);
    self->has_seen_a_plan = true;
    self->has_inferred |= infers;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->turn_changed);
    return true;
}

static void replay_run(replay *self, size_t run)
{
    const char *const *segments = self->runs.paths + self->runs.starts[run];
    const size_t count = self->runs.starts[run + 1] - self->runs.starts[run];
    gprof_feed *feed = gprof_feed_start(segments, count, self->finds_steps, self->feed_threads,
                                        self->workers == 1 ? SURVEYED_BYTES : 0);
    gprof_source own = {0};
    gprof_source *source = self->source ? self->source : &own;
    gprof_report *branch =
        self->report ? gprof_report_branch(self->report, source, self->report_threads) : NULL;
    const gprof_sink whole = branch ? gprof_report_sink(branch) : *self->sink;
    gprof_scope_filter filter = {.scope = self->scope, .source = source, .sink = &whole};
    const gprof_sink sink = self->scope ? gprof_scope_sink(&filter) : whole;

    gprof_portion portion;
    bool has_more = gprof_feed_take(feed, &portion);
    await_turn(self, DESCRIBED, run);
    if (has_more && portion.records[0]->kind == GPROF_RECORD_PROCESS) {
        *source = describe(self, portion.path, portion.records[0]);
        filter.origin_ns = self->first_start_ns;
    }
    end_turn(self, DESCRIBED);

    const double bytes = size_of(segments, count);
    bool knows_plan = false;
    for (double progress = 0; has_more; has_more = gprof_feed_take(feed, &portion)) {
        knows_plan = knows_plan || look_for_plan(self, portion.records[0]);
        sink.write(portion.records, portion.count, sink.user);
        if (self->on_terminal) {
            show_progress(self, bytes * (portion.progress - progress));
            progress = portion.progress;
        }
    }
    if (branch) {
        gprof_report_end_trace(branch);
    }
    char *reason = gprof_feed_finish(feed);

    await_turn(self, ENDED, run);
    if (reason) {
        explain(self, segments[0], reason);
    }
    if (branch) {
        gprof_report_merge(self->report, branch);
    }
    self->kept += filter.kept;
    end_turn(self, ENDED);
    if (branch) {
        gprof_report_free(branch);
    }
    free(reason);
}

/* The next trace for a worker, if it is below their count. One that is `extra` waits to learn what
 * the traces are like, and gets none once a trace has had its steps inferred. */
static size_t next_run(replay *self, bool is_extra)
{
    pthread_mutex_lock(&self->lock);
    while (is_extra && !self->has_seen_a_plan && self->passed[ENDED] < self->runs.count) {
        pthread_cond_wait(&self->turn_changed, &self->lock);
    }
    const size_t run = is_extra && self->has_inferred ? SIZE_MAX : self->begun++;
    pthread_mutex_unlock(&self->lock);
    return run;
}

static void *replay_runs(void *context)
{
    replay *self = context;
    pthread_mutex_lock(&self->lock);
    const bool is_extra = self->workers_begun++ >= INFERRING_LIMIT;
    pthread_mutex_unlock(&self->lock);
    for (size_t run; (run = next_run(self, is_extra)) < self->runs.count;) {
        replay_run(self, run);
    }
    return NULL;
}

void gprof_replay_limit_threads(size_t count)
{
    thread_limit = count;
}

static size_t usable_threads(void)
{
    cpu_set_t allowed;
    const size_t processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                  ? (size_t)CPU_COUNT(&allowed)
                                  : THREAD_LIMIT; /* there are more than the set can hold */
    struct rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    const size_t most =
        GPROF_MIN(GPROF_MAX(addresses.rlim_cur / ADDRESSES_A_THREAD, 1), THREAD_LIMIT);
    return GPROF_MIN(thread_limit ? thread_limit : processors, most);
}

/* Traces side by side make the best use of threads. Of those that are then left for one trace, the
 * first goes to its decoding. */
static void share_threads(replay *self)
{
    const size_t threads = usable_threads();
    self->workers = self->report ? GPROF_MAX(GPROF_MIN(threads, self->runs.count), 1) : 1;
    const size_t spare = threads / self->workers - 1;
    self->report_threads = self->report ? GPROF_MIN(2 * spare / 3, GPROF_REPORT_THREADS) : 0;
    self->feed_threads = spare - self->report_threads;
}

static int replay_all(const char *const *paths, size_t count, replay *self)
{
    self->scope = gprof_scope_is_narrow(self->scope) ? self->scope : NULL;
    self->runs = gprof_runs_find(paths, count);
    self->total_bytes = size_of(self->runs.paths, self->runs.starts[self->runs.count]);
    self->on_terminal = isatty(STDERR_FILENO);
    self->next_progress_ms = now_ms() + PROGRESS_DELAY_MS;
    self->status = GPROF_EXIT_OK;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->turn_changed, NULL);
    share_threads(self);

    pthread_t others[THREAD_LIMIT];
    size_t started = 0;
    while (started + 1 < self->workers &&
           gprof_spawn(&others[started], "gprof-read", replay_runs, self)) {
        started++;
    }
    replay_runs(self);
    while (started) {
        pthread_join(others[--started], NULL);
    }
    hide_progress(self);
    gprof_runs_free(&self->runs);
    if (self->scope && self->status == GPROF_EXIT_OK && self->kept == 0) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "nothing in %s lies in the chosen steps or times",
                              count > 1 ? "these traces" : paths[0]);
    }
    return self->status;
}

int gprof_replay_traces(const char *const *paths, size_t count, const gprof_sink *sink,
                        gprof_source *source)
{
    return replay_all(paths, count, &(replay){.sink = sink, .source = source});
}

int gprof_replay_within(const char *const *paths, size_t count, const gprof_scope *scope,
                        const gprof_sink *sink, gprof_source *source)
{
    return replay_all(
        paths, count,
        &(replay){.sink = sink, .source = source, .scope = scope, .finds_steps = true});
}

int gprof_replay_into(const char *const *paths, size_t count, const gprof_scope *scope,
                      gprof_report *report)
{
    return replay_all(paths, count,
                      &(replay){.report = report, .scope = scope, .finds_steps = true});
}
