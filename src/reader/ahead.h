/* A series of items that a thread may make ahead of their reader. Without that thread, each is made
 * when it is asked for. The reader gets the same items in the same order either way. */
#ifndef GPROF_READER_AHEAD_H
#define GPROF_READER_AHEAD_H

#include "core/base/common.h"

#include <pthread.h>

/* An item's first member. */
typedef struct gprof_ahead_item {
    struct gprof_ahead_item *prev;
    struct gprof_ahead_item *next;
    size_t bytes; /* about how much memory it holds */
} gprof_ahead_item;

/* Zero it, then set the first two. */
typedef struct gprof_ahead {
    void *(*make)(void *context); /* gives NULL at the end */
    void *context;

    bool has_thread;
    pthread_t thread;
    gprof_ahead_item *fetched; /* the reader's, to be taken without the lock */
    size_t byte_limit;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    gprof_ahead_item *waiting;
    size_t waiting_bytes;
    bool has_ended;
} gprof_ahead;

/* Starts the thread, if one can be had. About so many bytes of items may then lie ready. */
void gprof_ahead_start(gprof_ahead *self, const char *name, size_t byte_limit);

/* The next item, which becomes the caller's. NULL at the end, and by then the thread has ended. */
void *gprof_ahead_next(gprof_ahead *self);

/* Ends the thread early, and gives what it had made to `release`. */
void gprof_ahead_stop(gprof_ahead *self, void (*release)(void *item));

#endif
