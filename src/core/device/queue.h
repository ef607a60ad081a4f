/* A device's queue, and the only place that knows which of its commands have ended.
 *
 * A backend numbers each command here, and reports what it learns from the driver: that one command
 * has ended, or that all up to some number have. Everyone else asks, or listens for `retire`.
 * Nobody else may conclude from one command's end that another has ended, because numbers do not
 * give the driver's order: a thread can take a number, be preempted, and reach the driver after a
 * thread with a higher one.
 *
 * A command is in flight from when it is numbered until it is known to have ended. Missing
 * information can therefore keep a command in flight for too long, but never end it too early. */
#ifndef GPROF_CORE_DEVICE_QUEUE_H
#define GPROF_CORE_DEVICE_QUEUE_H

#include "core/base/claim.h"
#include "core/device/event.h"

/* How many separate runs of commands a queue remembers as having ended ahead of an earlier one. */
#define GPROF_QUEUE_RUN_LIMIT 4096

/* A subscriber's bookmark in every queue: the last number given out when it was switched. */
typedef enum gprof_queue_mark {
    GPROF_MARK_TRACE, /* `task_time` went off, and follows the commands up to here to their end */
    GPROF_MARK_COUNTERS, /* these two came on, and know only of the commands after it */
    GPROF_MARK_DUMPS,
    GPROF_MARK_COUNT
} gprof_queue_mark;

typedef struct gprof_queue_info {
    uint64_t id; /* from gprof_new_object_id() */
    gprof_entry device;
    bool out_of_order;
    const gprof_services *services; /* also tells one backend's queues from another's */
    void *native;                   /* the backend's own */
    void (*destroy)(void *native);  /* optional: runs under no lock when the last pin goes */
} gprof_queue_info;

/* Its memory is never freed, only given to a later queue. So a pointer without a pin, as a signal
 * handler has, is safe to read through, and `id` says whether it is still the same queue. */
typedef struct gprof_queue {
    _Atomic uint64_t id;
    _Atomic uint64_t numbered; /* the last number given out; the first is 1 */
    _Atomic uint64_t answered; /* how many of those commands the driver has taken or refused */
    _Atomic uint64_t settled;  /* the last value that those two were seen to share */
    _Atomic uint64_t retired;  /* every command up to this number has ended */
    _Atomic bool out_of_order;
    _Atomic bool has_been_shared; /* two threads have been submitting at the same moment */
    _Atomic bool is_released;     /* by the host, which will wait for it no more */
    _Atomic bool owes_retire;     /* `retired` rose where no event could be raised */

    /* Commands above `retired` that have ended, as sorted runs that do not touch. */
    gprof_claim runs_claim;
    _Atomic uint32_t run_count;
    struct gprof_queue_run *runs;

    _Atomic uint64_t marks[GPROF_MARK_COUNT];
    gprof_entry device;
    const gprof_services *_Atomic services;
    void *native;
    void (*destroy)(void *native);
    _Atomic uint32_t pins;
    _Atomic bool is_in_use;
    struct gprof_queue *next;
} gprof_queue;

/* The queue has one pin, which is the caller's. NULL if memory has run out. */
gprof_queue *gprof_queue_open(const gprof_queue_info *info);

/* A pin keeps `native` alive. Only someone who knows that the queue has one may add another. */
GPROF_INLINE void gprof_queue_pin(gprof_queue *queue)
{
    queue->pins++;
}

/* Pins a queue unless it has been closed. Check `id` afterwards, since it may be a later queue. */
bool gprof_queue_try_pin(gprof_queue *queue);

void gprof_queue_unpin(gprof_queue *queue);

/* Unpins `queue` and pins the next of those with these services, or of all after NULL. Start with
 * NULL; the end is NULL too. It takes no lock. */
gprof_queue *gprof_queue_next(gprof_queue *queue, const gprof_services *services);

/* The newest of all queues, closed ones too, for those who only read: `next` leads to the rest.
 * Unlike the walk above, this one can never run a `destroy`. It is async-signal-safe. */
gprof_queue *gprof_queue_newest(void);

/* Moves this mark to the newest command of every queue. */
void gprof_queues_mark(gprof_queue_mark mark);

/* What numbering a command tells of its place in the driver's order. */
typedef struct gprof_ticket {
    uint64_t sequence;
    uint64_t before; /* every command up to this number reached the driver before this one did */
    uint64_t proves; /* if this command succeeds, every command up to this number has ended */
} gprof_ticket;

/* Numbers one command, before it goes to the driver. A command that holds others, as a command
 * buffer does, takes `count` numbers: its own, and then theirs. */
GPROF_INLINE gprof_ticket gprof_queue_number(gprof_queue *queue, uint64_t count)
{
    const uint64_t answered = queue->answered;
    const uint64_t previous = atomic_fetch_add(&queue->numbered, count);
    gprof_ticket ticket = {previous + 1, previous, previous + count};
    if (GPROF_LIKELY(answered == previous)) {
        GPROF_STORE(queue->settled, previous);
    } else {
        GPROF_STORE(queue->has_been_shared, true);
        ticket.before = ticket.proves = GPROF_LOAD(queue->settled);
    }
    if (GPROF_UNLIKELY(GPROF_LOAD(queue->out_of_order))) {
        ticket.proves = 0;
    }
    return ticket;
}

/* The driver has taken or refused a command. Call it once for each gprof_queue_number(). */
GPROF_INLINE void gprof_queue_answered(gprof_queue *queue, uint64_t count)
{
    queue->answered += count;
}

/* The number up to which the driver has every command. A wait for the whole queue that begins after
 * this call proves that those have ended. */
GPROF_INLINE uint64_t gprof_queue_settled(gprof_queue *queue)
{
    const uint64_t answered = queue->answered;
    if (GPROF_LIKELY(answered == queue->numbered)) {
        GPROF_STORE(queue->settled, answered);
        return answered;
    }
    return GPROF_LOAD(queue->settled);
}

/* Every command up to this number has ended. It returns true if that was news. It raises `retire`
 * on `thread`; if that is NULL, the next caller that has a thread raises it. */
bool gprof_queue_retire(gprof_thread *thread, gprof_queue *queue, uint64_t sequence);

/* These `count` commands have finished, failed or been refused, which says nothing of any other. If
 * they were the oldest in flight, it goes on as gprof_queue_retire() does, and otherwise it raises
 * `ended`. Raise a failed command's `fault` first, so that a dump still finds it in flight. */
bool gprof_queue_end(gprof_thread *thread, gprof_queue *queue, uint64_t sequence, uint64_t count);

/* The questions need no pin, and are async-signal-safe. */

bool gprof_queue_ended_early(gprof_queue *queue, uint64_t sequence);

GPROF_INLINE bool gprof_queue_has_ended(gprof_queue *queue, uint64_t sequence)
{
    return GPROF_LIKELY(sequence <= GPROF_LOAD(queue->retired)) ||
           gprof_queue_ended_early(queue, sequence);
}

GPROF_INLINE bool gprof_queue_is_idle(const gprof_queue *queue)
{
    return queue->retired >= queue->numbered;
}

/* Of the commands with numbers above `after`: how many are in flight, and the oldest of those or 0.
 */
uint64_t gprof_queue_in_flight(gprof_queue *queue, uint64_t after);
uint64_t gprof_queue_oldest(gprof_queue *queue, uint64_t after);

/* In a forked child: all work belongs to the parent, so none is in flight here. */
void gprof_queue_forked(void);

#endif
