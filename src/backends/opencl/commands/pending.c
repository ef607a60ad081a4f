#include "backends/opencl/commands/pending.h"

#include "core/base/error.h"
#include "core/record/note.h"

enum {
    WORTH_A_LOOK = 256, /* with so many commands pending, submitters harvest an idle queue */
    BACKLOG = 2048,     /* and with so many a busy one too, in case the worker is too slow */
    REFILLS_PER_HARVEST = 4,
    ROUNDS_PER_POLL = 16 /* the worker's other rounds are quiet */
};

#define PERIOD_NS (20 * GPROF_MS)

gprof_local_slot gprof_cl_spares_slot;

__attribute__((constructor(101))) static void register_slot(void)
{
    gprof_cl_spares_slot = gprof_local_register();
}

static void help_harvest(gprof_cl_queue *queue)
{
    static _Atomic uint32_t refills;
    const uint64_t pending = gprof_cl_pool.taken;
    if (pending >= WORTH_A_LOOK && pending < gprof_cl_pool.limit &&
        ++refills % REFILLS_PER_HARVEST == 0) {
        gprof_cl_harvest(
            queue, pending < BACKLOG ? GPROF_CL_HARVEST_IF_IDLE : GPROF_CL_HARVEST_TAKE_OVER, 0);
    }
}

bool gprof_cl_pending_refill(gprof_local *spares, gprof_cl_queue *queue)
{
    GPROF_KEEP_ERRNO;
    /* The harvest comes first, since a callback inside it may submit commands, and so take spares.
     */
    help_harvest(queue);
    if (gprof_cl_cost_wants_pause(queue)) {
        gprof_cl_harvest(queue, GPROF_CL_HARVEST_POLL, 0);
        gprof_cl_cost_measure_or_put_off(queue);
    }
    if (spares->data || gprof_pending_refill(&gprof_cl_pool, spares)) {
        return true;
    }
    gprof_note_gap("too_many_pending",
                   "some OpenCL commands have no device times, as too many were in flight at "
                   "once. Raise opencl.max_pending");
    return false;
}

static gprof_pace harvest_unattended(void)
{
    static _Atomic uint32_t rounds;
    const bool polls = ++rounds % ROUNDS_PER_POLL == 0;
    bool is_pending = false;
    for (gprof_cl_queue *queue = NULL; (queue = gprof_cl_queue_next(queue));) {
        const uint32_t rounds_off = GPROF_LOAD(queue->rounds_off);
        if (rounds_off == 0 || queue->marker) {
            gprof_cl_harvest(queue, polls ? GPROF_CL_HARVEST_POLL : GPROF_CL_HARVEST_QUIET, 0);
        } else {
            GPROF_STORE(queue->rounds_off, rounds_off - 1);
        }
        is_pending |= gprof_cl_queue_has_work(queue);
        gprof_cl_queue_reap(queue);
    }
    return is_pending ? GPROF_PACE_WAITING : GPROF_PACE_IDLE;
}

static bool is_running(void)
{
    return gprof_cl.running;
}

static void harvest_last(void)
{
    gprof_cl_release_finished(NULL);
}

gprof_harvester gprof_cl_harvester = {
    .worker = GPROF_HARVESTER_WORKER(gprof_cl_harvester, "gprof-opencl"),
    .round = harvest_unattended,
    .shortest_nap_ns = PERIOD_NS,
    .longest_nap_ns = PERIOD_NS,
    .may_start = is_running,
    .last_round = harvest_last,
};

void gprof_cl_harvest_leave(void)
{
    gprof_cl_harvester.is_exiting = true;
    gprof_harvester_rest(&gprof_cl_harvester, GPROF_SECOND);
    if (gprof_cl_harvester.is_in_last_round) {
        gprof_note_gap("driver_stuck", "the OpenCL driver did not answer at exit, so the last "
                                       "commands may have ended and have no times");
    }
}

void gprof_cl_harvest_forked(void)
{
    for (gprof_cl_queue *queue = NULL; (queue = gprof_cl_queue_next(queue));) {
        queue->pending = (gprof_pending_list){.newest = NULL};
        queue->marker = NULL;
        queue->successors = 0;
        gprof_claim_give_back(&queue->claim);
    }
    gprof_pending_pool_forked(&gprof_cl_pool);
    gprof_harvester_rest(&gprof_cl_harvester, 0);
}
