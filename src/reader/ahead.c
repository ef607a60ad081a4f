#include "reader/ahead.h"

#include "core/base/roster.h"

#include <utlist.h>

/* Waking a thread costs as much as reading many records, so the reader fetches all that waits, and
 * is woken only for a quarter of its limit. */
static bool is_worth_fetching(const gprof_ahead *self)
{
    return self->has_ended || self->waiting_bytes >= self->byte_limit / 4;
}

/* False if no more are wanted. */
static bool add(gprof_ahead *self, gprof_ahead_item *item)
{
    pthread_mutex_lock(&self->lock);
    if (item) {
        DL_APPEND(self->waiting, item);
        self->waiting_bytes += item->bytes;
    }
    self->has_ended |= !item;
    if (is_worth_fetching(self)) {
        pthread_cond_signal(&self->changed);
    }
    while (!self->has_ended && self->waiting_bytes >= self->byte_limit / 2) {
        pthread_cond_wait(&self->changed, &self->lock);
    }
    const bool goes_on = !self->has_ended;
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

static void *make_all(void *context)
{
    gprof_ahead *self = context;
    while (add(self, self->make(self->context))) {
    }
    return NULL;
}

void gprof_ahead_start(gprof_ahead *self, const char *name, size_t byte_limit)
{
    *self = (gprof_ahead){
        .make = self->make,
        .context = self->context,
        .byte_limit = byte_limit,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    self->has_thread = gprof_spawn(&self->thread, name, make_all, self);
}

static void fetch(gprof_ahead *self)
{
    pthread_mutex_lock(&self->lock);
    while (!is_worth_fetching(self)) {
        pthread_cond_wait(&self->changed, &self->lock);
    }
    self->fetched = self->waiting;
    self->waiting = NULL;
    self->waiting_bytes = 0;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->changed);
}

void *gprof_ahead_next(gprof_ahead *self)
{
    if (!self->has_thread) {
        return self->make(self->context);
    }
    if (!self->fetched) {
        fetch(self);
    }
    gprof_ahead_item *item = self->fetched;
    if (item) {
        self->fetched = item->next;
    } else {
        pthread_join(self->thread, NULL);
        self->has_thread = false;
    }
    return item;
}

void gprof_ahead_stop(gprof_ahead *self, void (*release)(void *item))
{
    if (!self->has_thread) {
        return;
    }
    pthread_mutex_lock(&self->lock);
    self->has_ended = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    self->has_thread = false;
    LL_CONCAT(self->fetched, self->waiting);
    gprof_ahead_item *item = NULL;
    gprof_ahead_item *next = NULL;
    LL_FOREACH_SAFE (self->fetched, item, next) {
        release(item);
    }
}
