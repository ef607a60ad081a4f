#include "cli/feed.h"

#include "analysis/table.h"
#include "core/base/roster.h"
#include "reader/reader.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <utlist.h>

/* What the survey has looked at is kept for the reader, up to so many bytes. Past that, the trace
 * is decoded from its start again. */
#define SURVEYED_BYTES (64 * GPROF_MIB)

/* A feed's thread rests when so many batches wait, until half of them have been taken. */
#define AHEAD 32

/* Waking a thread costs as much as reading many records, so the reader is woken for several. */
#define WORTH_WAKING 8

typedef struct parcel {
    struct parcel *prev;
    struct parcel *next;
    gprof_batch *batch;
    double progress;
} parcel;

struct gprof_feed {
    /* The decoding side's. The reader looks at them only after a batch or the end has come. */
    const char *const *segments;
    size_t segment_count;
    bool finds_steps;
    gprof_trace *trace;
    gprof_plan plan;
    char *failure;

    /* The reader's. */
    bool has_thread;
    pthread_t thread;
    parcel *taken;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    parcel *waiting; /* oldest first */
    size_t waiting_count;
    parcel *spares;
    bool has_ended;
};

static void free_parcels(parcel *first)
{
    parcel *each = NULL;
    parcel *next = NULL;
    LL_FOREACH_SAFE (first, each, next) {
        gprof_batch_delete(each->batch);
        free(each);
    }
}

static void open_trace(gprof_feed *self)
{
    gprof_status status = gprof_trace_open(*self->segments, &self->trace);

    /* A live process may have removed its oldest segments since they were looked at. */
    for (; status == GPROF_ERROR_IO && self->segment_count > 1; self->segment_count--) {
        status = gprof_trace_open(*++self->segments, &self->trace);
    }
    if (status == GPROF_OK) {
        gprof_trace_continue_in(self->trace, self->segments + 1, self->segment_count - 1);
    } else {
        self->failure = xstrdup(gprof_last_error());
    }
}

/* The trace's next batch, in `spare` unless that is NULL. NULL at the end, and after a failure. */
static parcel *decode(gprof_feed *self, parcel *spare)
{
    parcel *next = spare ? spare : XCNEW(parcel);
    size_t count = 0;
    next->next = NULL;
    if (!self->failure && gprof_trace_hand_over(self->trace, &next->batch, &count) != GPROF_OK) {
        self->failure = xstrdup(gprof_last_error());
    }
    if (count == 0) {
        free_parcels(next);
        return NULL;
    }
    next->progress = gprof_trace_progress(self->trace);
    return next;
}

/* Returns the batches that it looked at, or NULL if the trace is at its start again. */
static parcel *survey(gprof_feed *self)
{
    /* A full table of the survey is no cause for a report to doubt its own. */
    const uint64_t overflows = gprof_table_overflows();
    gprof_survey *look = gprof_survey_create();
    parcel *kept = NULL;
    parcel *spare = NULL;
    size_t bytes = 0;
    bool wants_more = true;
    for (parcel *next; wants_more && (next = decode(self, spare));) {
        size_t count = 0;
        const gprof_record *const *records = gprof_batch_receive(next->batch, &count);
        wants_more = gprof_survey_take(look, records, count);
        bytes += gprof_batch_bytes(next->batch);
        if (bytes <= SURVEYED_BYTES) {
            DL_APPEND(kept, next);
        } else {
            free_parcels(kept);
            kept = NULL;
            spare = next;
        }
    }
    free_parcels(wants_more ? NULL : spare); /* at the end, decode() has freed it */
    self->plan = gprof_survey_finish(look);
    gprof_table_set_overflows(overflows);
    if (bytes > SURVEYED_BYTES) {
        gprof_trace_close(self->trace);
        free(self->failure);
        self->failure = NULL;
        open_trace(self);
    }
    return kept;
}

static void begin(gprof_feed *self)
{
    open_trace(self);
    parcel *kept = self->finds_steps && !self->failure ? survey(self) : NULL;
    const parcel *each = NULL;
    pthread_mutex_lock(&self->lock);
    self->waiting = kept;
    DL_COUNT(kept, each, self->waiting_count);
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

/* Adds a batch to those that wait. False if there was none. */
static bool add_next(gprof_feed *self)
{
    pthread_mutex_lock(&self->lock);
    if (self->waiting_count >= AHEAD) {
        while (self->waiting_count > AHEAD / 2) {
            pthread_cond_wait(&self->changed, &self->lock);
        }
    }
    parcel *spare = self->spares;
    self->spares = spare ? spare->next : NULL;
    pthread_mutex_unlock(&self->lock);

    parcel *next = decode(self, spare);

    pthread_mutex_lock(&self->lock);
    if (next) {
        DL_APPEND(self->waiting, next);
        self->waiting_count++;
    }
    self->has_ended = !next;
    if (!next || self->waiting_count == WORTH_WAKING) {
        pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return next != NULL;
}

static void *decode_all(void *context)
{
    gprof_feed *self = context;
    begin(self);
    while (add_next(self)) {
    }
    return NULL;
}

gprof_feed *gprof_feed_start(const char *const *segments, size_t count, bool finds_steps,
                             bool wants_thread)
{
    gprof_feed *self = XNEW(gprof_feed);
    *self = (gprof_feed){
        .segments = segments,
        .segment_count = count,
        .finds_steps = finds_steps,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    self->has_thread = wants_thread && gprof_spawn(&self->thread, "gprof-decode", decode_all, self);
    if (!self->has_thread) {
        begin(self);
    }
    return self;
}

bool gprof_feed_take(gprof_feed *self, gprof_portion *portion)
{
    pthread_mutex_lock(&self->lock);
    parcel *surplus = NULL; /* what a survey kept is more than will be needed again */
    if (self->taken && self->waiting_count > AHEAD) {
        LL_PREPEND(surplus, self->taken);
    } else if (self->taken) {
        LL_PREPEND(self->spares, self->taken);
    }
    while (!self->waiting && !self->has_ended) {
        if (self->has_thread) {
            pthread_cond_wait(&self->changed, &self->lock);
        } else {
            pthread_mutex_unlock(&self->lock);
            add_next(self);
            pthread_mutex_lock(&self->lock);
        }
    }
    parcel *next = self->taken = self->waiting;
    if (next) {
        DL_DELETE(self->waiting, next);
        if (--self->waiting_count == AHEAD / 2) {
            pthread_cond_signal(&self->changed);
        }
    }
    pthread_mutex_unlock(&self->lock);
    free_parcels(surplus);
    if (next) {
        *portion = (gprof_portion){
            .progress = next->progress, .plan = &self->plan, .path = self->segments[0]};
        portion->records = gprof_batch_receive(next->batch, &portion->count);
    }
    return next != NULL;
}

char *gprof_feed_finish(gprof_feed *self)
{
    if (self->has_thread) {
        pthread_join(self->thread, NULL);
    }
    char *failure = self->failure;
    free_parcels(self->spares);
    gprof_trace_close(self->trace);
    free(self);
    return failure;
}
