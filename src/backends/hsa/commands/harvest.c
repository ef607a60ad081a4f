#include "backends/hsa/commands/harvest.h"

#include "backends/hsa/commands/round.h"
#include "core/base/error.h"
#include "core/device/harvester.h"

#define LONGEST_NAP_NS (32 * GPROF_MS)
#define PATIENCE_NS (2 * GPROF_SECOND)

/* ROCr looks at every signal that has a handler each time that it wakes. The rest are polled. */
#define ALARMS_PER_LANE 64

/* What a round found, over all lanes. */
typedef struct outlook {
    bool progressed;
    bool pending;
    bool forwarding; /* a host's signal depends on a later round */
} outlook;

static gprof_pace work(void);

static gprof_harvester harvester = {.worker = GPROF_HARVESTER_WORKER(harvester, "gprof-hsa"),
                                    .round = work,
                                    .shortest_nap_ns = 2 * GPROF_MS,
                                    .longest_nap_ns = LONGEST_NAP_NS};
static gprof_claim round_claim;
static _Atomic bool has_begun; /* since the runtime started */

static _Atomic uint32_t waiters;
static _Atomic uint32_t rounds; /* that ended while there were waiters */
static _Atomic int32_t failure;

static bool on_alarm(hsa_signal_value_t value, void *alarm);

/* Has a round run as soon as a command finishes that could be the next to complete a host's signal.
 *
 * Our thread cannot sleep on the signals itself: in ROCm 6.4 and 7, the functions that wait for any
 * of several write and read out of bounds. A handler that is left from the signal's last use serves
 * as well as a new one. */
static void set_alarms(const gprof_hsa_lane *lane)
{
    uint32_t count = 0;
    for (const gprof_pending *entry = lane->pending.oldest; entry; entry = entry->next) {
        const gprof_hsa_command *command = (const gprof_hsa_command *)entry;
        if (count == ALARMS_PER_LANE || (count > 0 && command->waits_for_earlier)) {
            return;
        }
        if (command->host_signal.handle == 0) {
            continue;
        }
        count++;
        if (command->alarm && !atomic_exchange(command->alarm, true) &&
            GPROF_HSA_DRIVER(hsa_amd_signal_async_handler)(command->signal, HSA_SIGNAL_CONDITION_LT,
                                                           1, on_alarm, (void *)command->alarm) !=
                HSA_STATUS_SUCCESS) {
            *command->alarm = false;
        }
    }
}

static void visit(gprof_thread *thread, gprof_queue *queue, outlook *found, bool closes_all)
{
    gprof_hsa_lane *lane = queue->native;
    const bool closes = !queue->is_released && (closes_all || lane->is_closing);
    if (!gprof_pending_list_is_empty(&lane->pending)) {
        found->progressed |= gprof_hsa_round(thread, lane);
    }
    if (closes) {
        gprof_hsa_drop_commands(lane);
        queue->is_released = true;
        gprof_queue_unpin(queue);
    }
    found->pending |= !gprof_pending_list_is_empty(&lane->pending);
    if (lane->forwarding > 0) {
        found->forwarding = true;
        set_alarms(lane);
    }
}

static bool run_round(outlook *found, uint64_t patience_ns, bool closes_all)
{
    if (!gprof_claim_take(&round_claim, patience_ns)) {
        return false;
    }
    /* A host's signal must not wait for the disk. */
    gprof_thread *thread = gprof_thread_self();
    if (thread) {
        thread->stream.may_not_wait++;
    }
    for (gprof_queue *queue = NULL; (queue = gprof_queue_next(queue, &gprof_hsa_services));) {
        visit(thread, queue, found, closes_all);
    }
    if (thread) {
        thread->stream.may_not_wait--;
    }
    gprof_claim_give_back(&round_claim);
    if (waiters > 0) {
        gprof_signal(&rounds);
    }
    return true;
}

static bool harvest_here(uint64_t patience_ns)
{
    GPROF_KEEP_ERRNO;
    const gprof_thread *thread = gprof_thread_self();
    return has_begun && !(thread && thread->muted) && run_round(&(outlook){0}, patience_ns, false);
}

/* On ROCr's thread, which serves the host's handlers too and must never wait. */
static bool on_alarm(hsa_signal_value_t value, void *alarm)
{
    (void)value;
    *(_Atomic bool *)alarm = false;
    if (!harvest_here(0) && gprof_worker_is_running(&harvester.worker)) {
        gprof_harvester_hurry(&harvester);
    }
    return false;
}

/* The naps do not grow while the host is owed a signal. */
static gprof_pace work(void)
{
    outlook found = {0};
    if (!run_round(&found, PATIENCE_NS, false)) {
        return GPROF_PACE_AT_ONCE;
    }
    if (found.pending && waiters > 0) {
        return GPROF_PACE_HURRIED;
    }
    if (found.progressed || found.forwarding) {
        return GPROF_PACE_ACTIVE;
    }
    return found.pending ? GPROF_PACE_WAITING : GPROF_PACE_IDLE;
}

bool gprof_hsa_harvest_prepare(void)
{
    if (GPROF_LIKELY(gprof_worker_is_running(&harvester.worker))) {
        return true;
    }
    has_begun = true;
    return gprof_harvester_start(&harvester);
}

void gprof_hsa_hand_over(gprof_hsa_lane *lane, gprof_hsa_command *command)
{
    if (command->host_signal.handle != 0) {
        lane->forwarding++;
        gprof_pending_push(&lane->pending, &command->pending);
        gprof_harvester_hurry(&harvester);
    } else {
        gprof_pending_push(&lane->pending, &command->pending);
        gprof_harvester_notify(&harvester);
    }
}

void gprof_hsa_harvest(void)
{
    harvest_here(PATIENCE_NS);
}

bool gprof_hsa_await_retired(gprof_hsa_lane *lane, uint64_t sequence, uint64_t deadline_ns)
{
    const gprof_queue *progress = lane->progress;
    if (progress->retired >= sequence) {
        return true;
    }
    waiters++;
    gprof_harvester_hurry(&harvester);
    for (uint32_t seen = rounds; progress->retired < sequence && lane->failure == 0;
         seen = rounds) {
        if (failure != 0) {
            lane->failure = failure;
        } else if (gprof_now_ns() >= deadline_ns || !gprof_hsa_harvest_prepare()) {
            break;
        } else {
            gprof_await(&rounds, seen, GPROF_MIN(deadline_ns, gprof_now_ns() + LONGEST_NAP_NS));
        }
    }
    waiters--;
    return progress->retired >= sequence;
}

void gprof_hsa_fail_all(hsa_status_t status)
{
    failure = (int32_t)status;
}

void gprof_hsa_lane_forget_ring(gprof_hsa_lane *lane)
{
    if (lane->ring) {
        gprof_hsa_harvest();
        lane->ring = NULL;
        gprof_hsa_harvest(); /* so that no round that saw the ring is still running */
    }
}

/* If no round can run now, the next one closes it. */
void gprof_hsa_lane_close(gprof_hsa_lane *lane)
{
    if (has_begun) {
        lane->is_closing = true;
        gprof_hsa_harvest();
    } else {
        gprof_queue_unpin(lane->progress);
    }
}

void gprof_hsa_harvest_rest(void)
{
    if (!gprof_worker_is_running(&harvester.worker) || gprof_worker_is_self(&harvester.worker)) {
        return;
    }
    gprof_harvester_rest(&harvester, PATIENCE_NS);
    outlook found = {0};
    if (!run_round(&found, PATIENCE_NS, false) || found.forwarding) {
        gprof_harvester_start(&harvester);
    }
}

void gprof_hsa_harvest_close(void)
{
    has_begun = false;
    gprof_harvester_rest(&harvester, PATIENCE_NS);
    /* A round that is stuck keeps its lanes and signals. */
    if (run_round(&(outlook){0}, PATIENCE_NS, true)) {
        gprof_hsa_pending_close();
    }
    failure = 0;
}
