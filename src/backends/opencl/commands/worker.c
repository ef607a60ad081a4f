/* The pool of entries for timed commands, and the worker that harvests while the host does not
 * wait. */
#include "backends/opencl/commands/harvest.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/worker.h"
#include "core/record/exit.h"
#include "core/record/note.h"

#include <stdlib.h>

enum {
    BATCH = 64,     /* entries that a thread takes at a time */
    BACKLOG = 2048, /* beyond so many, submitters harvest too, in case the worker gets no core */
    BATCHES_PER_HARVEST = 8,
    ROUNDS_PER_POLL = 16 /* the worker's other rounds are quiet */
};

#define PERIOD_NS (20 * GPROF_MS)

typedef struct block {
    struct block *next;
    gprof_cl_pending entries[BATCH];
} block;

/* Under GPROF_LOCK_OPENCL. */
static struct {
    block *blocks;
    gprof_cl_pending *unused;
    size_t taken;
    size_t batches;
} pool;

void gprof_cl_pending_free(void *chain)
{
    gprof_cl_pending *last = chain;
    if (!last) {
        return;
    }
    size_t count = 1;
    for (; last->next; last = last->next) {
        count++;
    }
    gprof_lock(GPROF_LOCK_OPENCL);
    last->next = pool.unused;
    pool.unused = chain;
    pool.taken -= count;
    gprof_unlock(GPROF_LOCK_OPENCL);
}

static void grow_pool(void)
{
    block *fresh = malloc(sizeof *fresh);
    if (fresh) {
        fresh->next = pool.blocks;
        pool.blocks = fresh;
        for (size_t i = 0; i < BATCH; i++) {
            fresh->entries[i].next = pool.unused;
            pool.unused = &fresh->entries[i];
        }
    }
}

gprof_cl_pending *gprof_cl_pending_refill(gprof_thread *thread, gprof_cl_queue *queue)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_OPENCL);
    gprof_cl_pending *batch = NULL;
    const bool has_room = pool.taken < gprof_cl.max_pending;
    if (has_room && !pool.unused) {
        grow_pool();
    }
    for (size_t i = 0; has_room && pool.unused && i < BATCH; i++) {
        gprof_cl_pending *entry = pool.unused;
        pool.unused = entry->next;
        entry->next = batch;
        batch = entry;
        pool.taken++;
    }
    const bool should_help =
        batch && pool.taken > BACKLOG && ++pool.batches % BATCHES_PER_HARVEST == 0;
    gprof_unlock(GPROF_LOCK_OPENCL);

    thread->locals[GPROF_LOCAL_OPENCL].release = gprof_cl_pending_free;
    if (should_help) {
        gprof_cl_harvest(queue, GPROF_CL_HARVEST_POLL);
    }
    if (!batch) {
        gprof_note_gap("too_many_pending",
                       "some OpenCL commands have no device times, as too many were in flight at "
                       "once. Raise opencl.max_pending");
    }
    return batch;
}

_Atomic bool gprof_cl_harvester_awake;
static _Atomic bool has_news;

/* It stays awake for one quiet round more, so that a busy host never has to wake it. */
static uint64_t harvest_round(void *context)
{
    (void)context;
    static _Atomic uint32_t rounds;
    if (gprof_cl.exiting) {
        return GPROF_NEVER;
    }
    const bool polls = ++rounds % ROUNDS_PER_POLL == 0;
    const bool had_news = atomic_exchange(&has_news, false);
    if (!gprof_cl_harvest_unattended(polls ? GPROF_CL_HARVEST_POLL : GPROF_CL_HARVEST_QUIET) &&
        !had_news) {
        gprof_cl_harvester_awake = false;
        if (!has_news || atomic_exchange(&gprof_cl_harvester_awake, true)) {
            return GPROF_NEVER;
        }
    }
    return gprof_now_ns() + PERIOD_NS;
}

static gprof_worker harvester = {.name = "gprof-opencl", .run = harvest_round};

static _Atomic bool is_in_last_harvest;

static void harvest_last(void)
{
    is_in_last_harvest = true;
    gprof_cl_harvester_stop();
    gprof_cl_harvest_all(GPROF_CL_HARVEST_EXACT);
    is_in_last_harvest = false;
}

void gprof_cl_harvest_at_exit(void)
{
    GPROF_KEEP_ERRNO;
    if (!atomic_exchange(&gprof_cl.exiting, true) && gprof_worker_is_running(&harvester)) {
        gprof_exit_step(GPROF_EXIT_MODULES, harvest_last);
    }
}

void gprof_cl_timing_leave(void)
{
    gprof_cl_harvester_stop();
    if (is_in_last_harvest) {
        gprof_note_gap("driver_stuck", "the OpenCL driver did not answer at exit, so the last "
                                       "commands may have ended and have no times");
    }
}

/* Drivers set up their exit handlers lazily, some after gprof's. This one is later still, so it
 * runs before them. */
static void prepare_for_exit(void)
{
    static _Atomic bool is_prepared;
    if (!atomic_exchange(&is_prepared, true)) {
        atexit(gprof_cl_harvest_at_exit);
    }
}

void gprof_cl_harvester_wake(void)
{
    has_news = true;
    if (gprof_cl.running && !gprof_cl.exiting &&
        !atomic_exchange(&gprof_cl_harvester_awake, true)) {
        GPROF_KEEP_ERRNO;
        prepare_for_exit();
        gprof_worker_start(&harvester);
        gprof_worker_wake(&harvester);
    }
}

void gprof_cl_harvester_stop(void)
{
    gprof_worker_stop(&harvester, gprof_now_ns() + GPROF_SECOND);
    gprof_cl_harvester_awake = false;
}

void gprof_cl_pending_add(gprof_cl_queue *queue, gprof_cl_pending *entry)
{
    entry->next = GPROF_LOAD(queue->inbox);
    while (!atomic_compare_exchange_weak(&queue->inbox, &entry->next, entry)) {
    }
    if (GPROF_UNLIKELY(!has_news || !gprof_cl_harvester_awake)) {
        gprof_cl_harvester_wake();
    }
}
