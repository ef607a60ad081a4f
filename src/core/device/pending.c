#include "core/device/pending.h"

#include "core/base/error.h"

#include <stdlib.h>

/* The claim's holder only walks one batch, so nothing but a stopped thread outlasts this. */
#define REFILL_PATIENCE_NS GPROF_SECOND

/* One batch of entries, allocated together. */
typedef struct gprof_pending_block {
    struct gprof_pending_block *next;
    uint64_t entries[];
} block;

static gprof_pending *entry_at(const gprof_pending_pool *pool, block *batch, size_t index)
{
    return (gprof_pending *)((char *)batch->entries + index * pool->entry_size);
}

static gprof_pending *allocate_batch(gprof_pending_pool *pool)
{
    block *fresh = calloc(1, sizeof *fresh + pool->batch * pool->entry_size);
    if (!fresh) {
        return NULL;
    }
    for (size_t i = 0; i < pool->batch; i++) {
        entry_at(pool, fresh, i)->pool = pool;
        entry_at(pool, fresh, i)->next = i + 1 < pool->batch ? entry_at(pool, fresh, i + 1) : NULL;
    }
    pool->taken += pool->batch;
    fresh->next = pool->blocks;
    while (!atomic_compare_exchange_weak(&pool->blocks, &fresh->next, fresh)) {
    }
    return entry_at(pool, fresh, 0);
}

/* Any thread may add to `unused`, but only the claim's holder removes from it. So the entries that
 * the holder walks stay in place, and a head that is unchanged means that nothing was added. */
static gprof_pending *reuse_batch(gprof_pending_pool *pool)
{
    if (!gprof_claim_take(&pool->refill_claim, REFILL_PATIENCE_NS)) {
        return NULL;
    }
    gprof_pending *first = pool->unused;
    while (first) {
        gprof_pending *last = first->run_end;
        size_t count = first->count;
        while (last->next && count + last->next->count <= pool->batch) {
            count += last->next->count;
            last = last->next->run_end;
        }
        if (atomic_compare_exchange_strong(&pool->unused, &first, last->next)) {
            last->next = NULL;
            pool->taken += count;
            break;
        }
    }
    gprof_claim_give_back(&pool->refill_claim);
    return first;
}

bool gprof_pending_refill(gprof_pending_pool *pool, gprof_local *spares)
{
    if (pool->taken >= pool->limit) {
        return false;
    }
    GPROF_KEEP_ERRNO;
    gprof_pending *first = reuse_batch(pool);
    first = first ? first : allocate_batch(pool);
    *spares = (gprof_local){.data = first, .release = gprof_pending_return_spares};
    return first != NULL;
}

void gprof_pending_return(gprof_pending_pool *pool, gprof_pending *chain)
{
    if (!chain) {
        return;
    }
    /* The chain is cut into runs here, where it is in the cache, so that a refill need not walk it.
     */
    uint64_t count = 0;
    gprof_pending *last = NULL;
    for (gprof_pending *head = chain; head; head = last->next) {
        head->count = 1;
        for (last = head, last->pool = pool; head->count < pool->batch && last->next;
             head->count++) {
            last = last->next;
            last->pool = pool;
        }
        head->run_end = last;
        count += head->count;
    }
    last->next = GPROF_LOAD(pool->unused);
    while (!atomic_compare_exchange_weak(&pool->unused, &last->next, chain)) {
    }
    pool->taken -= count;
}

void gprof_pending_return_spares(void *chain)
{
    gprof_pending *first = chain;
    if (first) {
        gprof_pending_return(first->pool, first);
    }
}

void gprof_pending_pool_empty(gprof_pending_pool *pool, void (*destroy)(void *entry))
{
    pool->unused = NULL;
    pool->taken = 0;
    for (block *batch = atomic_exchange(&pool->blocks, NULL), *next; batch; batch = next) {
        next = batch->next;
        for (size_t i = 0; i < pool->batch; i++) {
            destroy(entry_at(pool, batch, i));
        }
        free(batch);
    }
}

void gprof_pending_receive(gprof_pending_list *list)
{
    if (!list->inbox) {
        return;
    }
    gprof_pending *newest = atomic_exchange(&list->inbox, NULL);
    gprof_pending *oldest = NULL;
    for (gprof_pending *entry = newest, *older; entry; entry = older) {
        older = entry->next;
        entry->next = oldest;
        oldest = entry;
    }
    if (list->newest) {
        list->newest->next = oldest;
    } else {
        GPROF_STORE(list->oldest, oldest);
    }
    list->newest = newest;
}
