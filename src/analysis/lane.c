#include "analysis/lane.h"

#include "analysis/table.h"
#include "core/base/roster.h"

#include <libiberty/libiberty.h>
#include <utlist.h>

/* Waking a thread costs as much as some dozens of messages. */
#define CHUNK_MESSAGES 1024

/* A handler may work in bursts, as one that sorts does. The sender goes on meanwhile, until so many
 * chunks wait. */
#define WAITING_LIMIT 96

typedef struct chunk {
    struct chunk *prev;
    struct chunk *next;
    uint64_t messages[];
} chunk;

typedef struct gprof_lane_queue {
    gprof_lanes *lanes;
    size_t message_size;
    gprof_lane_handler *handle;
    void *state;
    chunk *filling;
    bool has_thread;
    pthread_t thread;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    chunk *waiting; /* oldest first, which stays listed while it is handled */
    size_t waiting_count;
    chunk *spares;
    bool is_closing;
} queue;

static void begin_chunk(gprof_lane *lane, chunk *spare)
{
    queue *self = lane->queue;
    const size_t bytes = CHUNK_MESSAGES * self->message_size;
    self->filling = spare ? spare : xmalloc(sizeof(chunk) + bytes);
    lane->next = (char *)self->filling->messages;
    lane->end = lane->next + bytes;
}

void gprof_lane_open(gprof_lanes *lanes, gprof_lane *lane, size_t message_size,
                     gprof_lane_handler *handle, void *state)
{
    lane->queue = XNEW(queue);
    *lane->queue = (queue){
        .lanes = lanes,
        .message_size = message_size,
        .handle = handle,
        .state = state,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    begin_chunk(lane, NULL);
    LL_PREPEND2(lanes->newest, lane, older);
}

static void *handle_all(void *context)
{
    queue *self = context;
    gprof_table_watch(self->lanes->has_full_table);
    pthread_mutex_lock(&self->lock);
    while (!self->is_closing) {
        chunk *oldest = self->waiting;
        if (!oldest) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        self->handle(self->state, oldest->messages, CHUNK_MESSAGES);
        pthread_mutex_lock(&self->lock);
        DL_DELETE(self->waiting, oldest);
        LL_PREPEND(self->spares, oldest);
        self->waiting_count--;
        pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Call it under the lock. */
static void await_at_most(queue *self, size_t chunks)
{
    while (self->waiting_count > chunks) {
        pthread_cond_wait(&self->changed, &self->lock);
    }
}

static void handle_here(gprof_lane *lane)
{
    const queue *self = lane->queue;
    char *first = (char *)self->filling->messages;
    self->handle(self->state, first, (size_t)(lane->next - first) / self->message_size);
    lane->next = first;
}

/* A trace that never fills a chunk starts no thread. */
void gprof_lane_send(gprof_lane *lane)
{
    queue *self = lane->queue;
    if (!self->has_thread && self->lanes->spare_threads) {
        self->lanes->spare_threads--;
        self->has_thread = gprof_spawn(&self->thread, "gprof-lane", handle_all, self);
    }
    if (!self->has_thread) {
        handle_here(lane);
        return;
    }
    pthread_mutex_lock(&self->lock);
    await_at_most(self, WAITING_LIMIT - 1);
    DL_APPEND(self->waiting, self->filling);
    self->waiting_count++;
    chunk *spare = self->spares;
    self->spares = spare ? spare->next : NULL;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->changed);
    begin_chunk(lane, spare);
}

void gprof_lanes_drain(gprof_lanes *lanes)
{
    for (gprof_lane *lane = lanes->newest; lane; lane = lane->older) {
        pthread_mutex_lock(&lane->queue->lock);
        await_at_most(lane->queue, 0);
        pthread_mutex_unlock(&lane->queue->lock);
        handle_here(lane);
    }
}

static void close_queue(queue *self)
{
    if (self->has_thread) {
        pthread_mutex_lock(&self->lock);
        self->is_closing = true;
        pthread_cond_signal(&self->changed);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->thread, NULL);
    }
    chunk *each = NULL;
    chunk *next = NULL;
    LL_FOREACH_SAFE (self->spares, each, next) {
        free(each);
    }
    free(self->filling);
    free(self);
}

void gprof_lanes_close(gprof_lanes *lanes)
{
    gprof_lanes_drain(lanes);
    for (; lanes->newest; lanes->newest = lanes->newest->older) {
        close_queue(lanes->newest->queue);
    }
}
