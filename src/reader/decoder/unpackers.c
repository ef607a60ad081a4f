#include "reader/decoder/unpackers.h"

#include "core/base/roster.h"
#include "core/record/rings.h"
#include "core/record/wire_read.h"

#include <stdlib.h>
#include <utlist.h>

#define THREAD_LIMIT 2
#define PAGE_LIMIT 48

/* A record takes at least three bytes. A page of calls fills its numbers' room before that, and is
 * left to the decoder, which would spend as long fetching them from another core. */
#define RECORD_LIMIT (GPROF_PAGE_BYTES / 3)
#define WORD_LIMIT (64 * GPROF_KIB)

typedef enum stage {
    WAITING,
    RUNNING,
    SETTLED
} stage;

struct gprof_unpacking {
    struct gprof_unpacking *prev;
    struct gprof_unpacking *next;
    stage stage;
    const uint8_t *bytes;
    size_t size;
    size_t count; /* 0 unless all its records are here */
    gprof_wire_record records[RECORD_LIMIT];
    uint64_t words[WORD_LIMIT];
};

struct gprof_unpackers {
    /* The decoder's. */
    pthread_t threads[THREAD_LIMIT];
    size_t thread_count;
    size_t pages_out;
    gprof_unpacking *spares;

    pthread_mutex_t lock; /* for the rest, and for each page's stage */
    pthread_cond_t has_work;
    pthread_cond_t has_settled;
    gprof_unpacking *waiting;
    bool is_stopping;
};

static size_t word_count_of(uint32_t kind)
{
#define KIND_WORDS(kind, role, ...) sizeof(gprof_wire_##kind) / sizeof(uint64_t),
    static const uint8_t counts[GPROF_KIND_FIRST_CALL] = {GPROF_WIRE_KINDS(KIND_WORDS)};
    return kind < GPROF_KIND_FIRST_CALL ? counts[kind] : GPROF_WIRE_WORDS;
}

static size_t unpack(gprof_unpacking *page, gprof_delta_base *base)
{
    gprof_delta_base_restart(base);
    const uint8_t *end = page->bytes + page->size;
    gprof_wire_record *record = page->records;
    uint64_t *words = page->words;
    for (const uint8_t *at = page->bytes; at < end; record++) {
        if (record == page->records + RECORD_LIMIT ||
            words > page->words + WORD_LIMIT - GPROF_WIRE_WORDS ||
            !(at = gprof_wire_read(at, end, base, record))) {
            return 0;
        }
        if (record->kind == gprof_kind_range_enter) {
            record->kind = gprof_kind_range_begin;
            *(gprof_wire_range_begin *)words =
                gprof_range_entered((const gprof_wire_range_enter *)record->words, base);
        } else {
            memcpy(words, record->words, word_count_of(record->kind) * sizeof *words);
        }
        record->words = words;
        words += word_count_of(record->kind);
    }
    return (size_t)(record - page->records);
}

static void *work(void *context)
{
    gprof_unpackers *self = context;
    gprof_delta_base base = {0};
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopping) {
        gprof_unpacking *page = self->waiting;
        if (!page) {
            pthread_cond_wait(&self->has_work, &self->lock);
            continue;
        }
        DL_DELETE(self->waiting, page);
        page->stage = RUNNING;
        pthread_mutex_unlock(&self->lock);
        page->count = unpack(page, &base);
        pthread_mutex_lock(&self->lock);
        page->stage = SETTLED;
        pthread_cond_signal(&self->has_settled);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

gprof_unpackers *gprof_unpackers_start(size_t threads)
{
    gprof_unpackers *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (gprof_unpackers){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .has_settled = PTHREAD_COND_INITIALIZER,
    };
    while (self->thread_count < GPROF_MIN(threads, THREAD_LIMIT) &&
           gprof_spawn(&self->threads[self->thread_count], "gprof-unpack", work, self)) {
        self->thread_count++;
    }
    if (self->thread_count == 0) {
        free(self);
        return NULL;
    }
    return self;
}

void gprof_unpackers_stop(gprof_unpackers *self)
{
    if (!self) {
        return;
    }
    pthread_mutex_lock(&self->lock);
    self->is_stopping = true;
    pthread_mutex_unlock(&self->lock);
    gprof_unpackers_wake(self);
    for (size_t i = 0; i < self->thread_count; i++) {
        pthread_join(self->threads[i], NULL);
    }
    gprof_unpacking *page = NULL;
    gprof_unpacking *next = NULL;
    LL_FOREACH_SAFE (self->spares, page, next) {
        free(page);
    }
    free(self);
}

gprof_unpacking *gprof_unpackers_offer(gprof_unpackers *self, const uint8_t *bytes, size_t size)
{
    gprof_unpacking *page = self->spares;
    if (page) {
        self->spares = page->next;
    } else if (self->pages_out == PAGE_LIMIT || !(page = malloc(sizeof *page))) {
        return NULL;
    }
    self->pages_out++;
    page->stage = WAITING;
    page->bytes = bytes;
    page->size = size;
    page->count = 0;
    pthread_mutex_lock(&self->lock);
    DL_APPEND(self->waiting, page);
    pthread_mutex_unlock(&self->lock);
    return page;
}

void gprof_unpackers_wake(gprof_unpackers *self)
{
    pthread_cond_broadcast(&self->has_work);
}

static void settle(gprof_unpackers *self, gprof_unpacking *page)
{
    pthread_mutex_lock(&self->lock);
    if (page->stage == WAITING) {
        DL_DELETE(self->waiting, page);
        page->stage = SETTLED;
    }
    while (page->stage != SETTLED) {
        pthread_cond_wait(&self->has_settled, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
}

const gprof_wire_record *gprof_unpackers_claim(gprof_unpackers *self, gprof_unpacking *page,
                                               const gprof_wire_record **end)
{
    settle(self, page);
    *end = page->count ? page->records + page->count : NULL;
    return page->count ? page->records : NULL;
}

void gprof_unpackers_release(gprof_unpackers *self, gprof_unpacking *page)
{
    settle(self, page);
    LL_PREPEND(self->spares, page);
    self->pages_out--;
}
