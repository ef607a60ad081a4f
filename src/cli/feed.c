/* The feed decodes batches, and passes them through the stepper. What that gives out travels to the
 * reader in parcels. */
#include "cli/feed.h"

#include "analysis/steps/stepper.h"
#include "cli/piped.h"
#include "reader/ahead.h"
#include "reader/reader.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* How far a stage may run ahead of the next. */
#define AHEAD_BYTES (8 * GPROF_MIB)

/* The first thread decodes and steps, and the next ones go to the trace's reader. But with so many,
 * inferring steps has one to itself. */
#define STEPPER_THREAD 4

typedef struct parcel {
    gprof_ahead_item item;
    struct parcel *prev; /* in the feed's own lists */
    struct parcel *next;
    const gprof_record *const *records; /* for the reader; there may be none */
    size_t count;
    double progress;
    gprof_batch *batch;  /* if not NULL, it can be used again once this parcel has been read */
    gprof_record made[]; /* without a batch: the stepper's own records, and then `records` */
} parcel;

struct gprof_feed {
    const char *const *segments;
    size_t segment_count;
    bool finds_steps;
    size_t threads;
    size_t keep_bytes;

    /* The decoding stage's. */
    gprof_trace *trace;
    char *failure;
    gprof_ahead batches;

    /* The stepping stage's. */
    bool has_begun;
    bool has_ended;
    parcel *surveyed;
    gprof_stepper stepper;
    gprof_sink sink;
    parcel *held; /* batches with records that the stepper has not passed on, oldest first */
    size_t held_records;
    parcel *outgoing;
    gprof_ahead parcels;

    parcel *taken; /* the reader's */

    pthread_mutex_t lock; /* for the spares */
    parcel *spares;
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

static void give_back(gprof_feed *self, parcel *used)
{
    if (!used || !used->batch) {
        free(used);
        return;
    }
    pthread_mutex_lock(&self->lock);
    LL_PREPEND(self->spares, used);
    pthread_mutex_unlock(&self->lock);
}

static parcel *take_first(parcel **list)
{
    parcel *first = *list;
    if (first) {
        DL_DELETE(*list, first);
    }
    return first;
}

static void open_trace(gprof_feed *self)
{
    gprof_status status = self->finds_steps
                              ? gprof_trace_open_repeatably(*self->segments, &self->trace)
                              : gprof_trace_open(*self->segments, &self->trace);

    /* A live process may have removed its oldest segments since they were looked at. */
    for (; status == GPROF_ERROR_IO && self->segment_count > 1; self->segment_count--) {
        status = gprof_trace_open(*++self->segments, &self->trace);
    }
    if (status != GPROF_OK) {
        self->failure = xstrdup(gprof_last_error());
        return;
    }
    gprof_trace_continue_in(self->trace, self->segments + 1, self->segment_count - 1);
    const size_t own_threads = (self->threads >= 1) + (self->threads >= STEPPER_THREAD);
    gprof_trace_read_ahead(self->trace, self->threads - own_threads);
}

/* The trace's next batch. NULL at the end, and after a failure. */
static void *decode(void *context)
{
    gprof_feed *self = context;
    pthread_mutex_lock(&self->lock);
    parcel *next = self->spares;
    self->spares = next ? next->next : NULL;
    pthread_mutex_unlock(&self->lock);

    next = next ? next : XCNEW(parcel);
    if (!self->failure && gprof_trace_hand_over(self->trace, &next->batch) != GPROF_OK) {
        self->failure = xstrdup(gprof_last_error());
    }
    const gprof_batch_view view =
        self->failure ? (gprof_batch_view){0} : gprof_batch_look(next->batch);
    if (view.count == 0) {
        give_back(self, next);
        return NULL;
    }
    next->item.bytes = view.count * sizeof(gprof_record) + view.text_bytes;
    next->records = (const gprof_record *const *)view.records;
    next->count = view.count;
    next->progress = gprof_trace_progress(self->trace);
    return next;
}

static gprof_plan survey(gprof_feed *self)
{
    gprof_survey *look = gprof_survey_create();
    size_t bytes = 0;
    bool wants_more = true;
    for (parcel *next; wants_more && (next = decode(self));) {
        wants_more = gprof_survey_take(look, next->records, next->count);
        bytes += next->item.bytes;
        DL_APPEND(self->surveyed, next);
        while (bytes > self->keep_bytes && self->surveyed) {
            give_back(self, take_first(&self->surveyed));
        }
    }
    const gprof_plan plan = gprof_survey_finish(look);
    if (bytes > self->keep_bytes) {
        gprof_trace_close(self->trace);
        free(self->failure);
        self->failure = NULL;
        open_trace(self);
    }
    return plan;
}

/* The stepper's steps and notes last only for its call. */
static bool may_be_made(const gprof_record *record)
{
    return record->kind == GPROF_RECORD_STEP || record->kind == GPROF_RECORD_NOTE;
}

static parcel *pack(const gprof_record *const *records, size_t count)
{
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        made += may_be_made(records[i]);
    }
    const size_t size = made * sizeof(gprof_record) + count * sizeof *records;
    parcel *new = xmalloc(sizeof *new + size);
    const gprof_record **copies = memcpy(new->made + made, records, count * sizeof *records);
    *new = (parcel){.item.bytes = count * sizeof(gprof_record), .records = copies, .count = count};
    for (size_t i = 0; made != 0; i++) {
        if (may_be_made(records[i])) {
            new->made[--made] = *records[i];
            copies[i] = &new->made[made];
        }
    }
    return new;
}

static void take_stepped(const gprof_record *const *records, size_t count, void *user)
{
    gprof_feed *self = user;
    parcel *next = self->held;
    if (next && next->records == records && next->count == count) {
        self->held_records -= take_first(&self->held)->count; /* a whole batch, as it was */
    } else {
        next = pack(records, count);
        next->progress = self->held ? self->held->progress : 1;
    }
    DL_APPEND(self->outgoing, next);
}

static void step(gprof_feed *self)
{
    parcel *next = self->surveyed ? take_first(&self->surveyed) : gprof_ahead_next(&self->batches);
    if (next) {
        const gprof_batch_view view = gprof_batch_look(next->batch);
        DL_APPEND(self->held, next);
        self->held_records += view.count;
        gprof_stepper_take(&self->stepper, view.records, view.count, view.text_bytes);
    } else {
        gprof_stepper_finish(&self->stepper);
        self->has_ended = true;
    }
    /* A batch follows the last parcel that points into it. */
    while (self->held &&
           self->held_records - self->held->count >= gprof_stepper_held(&self->stepper)) {
        parcel *passed = take_first(&self->held);
        self->held_records -= passed->count;
        passed->item.bytes -= passed->count * sizeof(gprof_record);
        passed->count = 0;
        DL_APPEND(self->outgoing, passed);
    }
}

static void begin(gprof_feed *self)
{
    self->has_begun = true;
    open_trace(self);
    if (self->finds_steps && !self->failure) {
        self->stepper.plan = survey(self);
    }
    if (self->threads >= STEPPER_THREAD && self->stepper.plan.infers) {
        gprof_ahead_start(&self->batches, "gprof-decode", AHEAD_BYTES);
    }
}

static void *make_parcel(void *context)
{
    gprof_feed *self = context;
    if (!self->has_begun) {
        begin(self);
    }
    while (!self->outgoing && !self->has_ended) {
        step(self);
    }
    return take_first(&self->outgoing);
}

gprof_feed *gprof_feed_start(const char *const *segments, size_t count, bool finds_steps,
                             size_t threads, size_t keep_bytes)
{
    gprof_feed *self = XNEW(gprof_feed);
    *self = (gprof_feed){
        .segments = segments,
        .segment_count = count,
        .finds_steps = finds_steps,
        .threads = threads,
        .keep_bytes = keep_bytes,
        .batches = {.make = decode, .context = self},
        .stepper.sink = &self->sink,
        .sink = {.size = sizeof(gprof_sink), .write = take_stepped, .user = self},
        .parcels = {.make = make_parcel, .context = self},
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (threads >= 1) {
        gprof_ahead_start(&self->parcels, "gprof-feed", AHEAD_BYTES);
    }
    return self;
}

bool gprof_feed_take(gprof_feed *self, gprof_portion *portion)
{
    do {
        give_back(self, self->taken);
        self->taken = gprof_ahead_next(&self->parcels);
    } while (self->taken && self->taken->count == 0);
    const parcel *next = self->taken;
    if (next) {
        *portion = (gprof_portion){next->records, next->count, next->progress, self->segments[0]};
    }
    return next != NULL;
}

char *gprof_feed_finish(gprof_feed *self)
{
    char *failure = self->failure;
    free_parcels(self->spares);
    gprof_trace_close(self->trace);
    free(self);
    return failure;
}
