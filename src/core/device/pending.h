/* Pending commands: those that the driver has taken, and whose end a backend has yet to report.
 *
 * An entry goes round a circle. A submitter takes it from its spares, which it refills from the
 * pool a batch at a time. It fills the entry in and pushes it on its queue's list. The harvest
 * removes it from there once the command has ended, and returns it to the pool. No step takes a
 * lock. */
#ifndef GPROF_CORE_DEVICE_PENDING_H
#define GPROF_CORE_DEVICE_PENDING_H

#include "core/base/claim.h"
#include "core/base/clock.h"
#include "core/device/device_clock.h"
#include "core/device/event.h"

/* The first member of a backend's own entry. The rest of that entry is zero at its first use, and
 * the pool never touches it, so it can keep something costly, such as a signal, between uses. */
typedef struct gprof_pending {
    struct gprof_pending *next;
    union {
        uint64_t correlation;
        struct gprof_pending_pool *pool; /* while it is a spare */
    };
    union {
        uint64_t sequence;
        struct gprof_pending *run_end; /* in the pool: the last of the `count` that it leads */
    };
    uint64_t bytes;
    uint64_t before_ns; /* just before the driver was called */
    uint32_t call_time; /* how long that call took: see gprof_pending_call_ended() */
    gprof_entry command;
    gprof_command_tag tag;
    uint32_t count; /* how many numbers it took: more than 1 if it holds other commands */
} gprof_pending;

/* Set the members above the gap, and zero the rest. */
typedef struct gprof_pending_pool {
    size_t entry_size;
    size_t batch;           /* how many entries one refill takes, at most */
    _Atomic uint64_t limit; /* refills fail while so many are out of the pool */

    _Atomic uint64_t taken; /* how many are out of the pool, spares included */
    gprof_pending *_Atomic unused;
    gprof_claim refill_claim;
    struct gprof_pending_block *_Atomic blocks;
} gprof_pending_pool;

/* Spares belong to one submitter at a time. If they are a thread's slot, they go back to the pool
 * as the thread ends. Any other owner passes their `data` to gprof_pending_return_spares().
 *
 * Refills spares that are empty. False at the limit, or if memory has run out. Keeps errno. */
bool gprof_pending_refill(gprof_pending_pool *pool, gprof_local *spares);
void gprof_pending_return_spares(void *chain);

/* NULL if there are no spares and the refill fails. */
GPROF_INLINE void *gprof_pending_take(gprof_pending_pool *pool, gprof_local *spares)
{
    if (GPROF_UNLIKELY(!spares->data) && !gprof_pending_refill(pool, spares)) {
        return NULL;
    }
    gprof_pending *entry = spares->data;
    spares->data = entry->next;
    return entry;
}

/* Undoes gprof_pending_take(), for an entry that was never pushed. */
GPROF_INLINE void gprof_pending_put_back(gprof_pending_pool *pool, gprof_local *spares,
                                         gprof_pending *entry)
{
    entry->pool = pool;
    entry->next = spares->data;
    spares->data = entry;
}

/* Returns entries that are linked by `next`, from any thread. The chain may be NULL. */
void gprof_pending_return(gprof_pending_pool *pool, gprof_pending *chain);

/* Calls `destroy` for every entry, used or not, and frees them. Nobody may still hold one. */
void gprof_pending_pool_empty(gprof_pending_pool *pool, void (*destroy)(void *entry));

/* In a forked child, where a thread that was refilling no longer exists. */
GPROF_INLINE void gprof_pending_pool_forked(gprof_pending_pool *pool)
{
    gprof_claim_give_back(&pool->refill_claim);
}

/* Copies what `complete` will need from an event that has been to `submit`. */
GPROF_INLINE void gprof_pending_fill(gprof_pending *entry, const gprof_command_event *event,
                                     uint32_t count)
{
    entry->correlation = event->correlation;
    entry->sequence = event->sequence;
    entry->bytes = event->bytes;
    entry->command = event->command;
    entry->tag = event->tag;
    entry->count = count;
}

/* The command's `complete`, as yet without flags, status or times. */
GPROF_INLINE gprof_complete_event gprof_pending_outcome(const gprof_pending *entry, uint64_t queue)
{
    return (gprof_complete_event){.correlation = entry->correlation,
                                  .queue = queue,
                                  .sequence = entry->sequence,
                                  .bytes = entry->bytes,
                                  .command = entry->command,
                                  .tag = entry->tag};
}

/* `call_time` counts units of 64 ns, and stops at UINT32_MAX. */
#define GPROF_CALL_TIME_SHIFT 6

GPROF_INLINE void gprof_pending_call_ended(gprof_pending *entry)
{
    const uint64_t units = (gprof_now_ns() - entry->before_ns) >> GPROF_CALL_TIME_SHIFT;
    entry->call_time = (uint32_t)GPROF_MIN(units, UINT32_MAX);
}

/* What the host knows of when the command was queued, given that it had ended by `seen_ns`. */
GPROF_INLINE gprof_host_bounds gprof_pending_bounds(const gprof_pending *entry, uint64_t seen_ns)
{
    const uint64_t call_ns = ((uint64_t)entry->call_time + 1) << GPROF_CALL_TIME_SHIFT;
    return (gprof_host_bounds){
        .before_ns = entry->before_ns,
        .after_ns = entry->call_time == UINT32_MAX ? seen_ns : entry->before_ns + call_ns,
        .seen_ns = seen_ns,
    };
}

/* One queue's pending commands. Zero is an empty list. Any thread may push on the inbox. The rest
 * belongs to one harvester at a time, which the backend chooses with a gprof_claim. */
typedef struct gprof_pending_list {
    gprof_pending *_Atomic inbox; /* newest first */
    gprof_pending *_Atomic oldest;
    gprof_pending *newest;
} gprof_pending_list;

/* The harvest may reuse the entry at any time from here on. */
GPROF_INLINE void gprof_pending_push(gprof_pending_list *list, gprof_pending *entry)
{
    entry->next = GPROF_LOAD(list->inbox);
    while (!atomic_compare_exchange_weak(&list->inbox, &entry->next, entry)) {
    }
}

/* Appends the inbox to the list, in the order of the pushes. */
void gprof_pending_receive(gprof_pending_list *list);

/* `previous` is the entry before this one in the list, or NULL. `entry->next` stays as it was. */
GPROF_INLINE void gprof_pending_remove(gprof_pending_list *list, gprof_pending *previous,
                                       const gprof_pending *entry)
{
    if (previous) {
        previous->next = entry->next;
    } else {
        GPROF_STORE(list->oldest, entry->next);
    }
    if (!entry->next) {
        list->newest = previous;
    }
}

/* For any thread. It may wrongly be true while a harvester is inside gprof_pending_receive(). */
GPROF_INLINE bool gprof_pending_list_is_empty(const gprof_pending_list *list)
{
    return !list->inbox && !list->oldest;
}

#endif
