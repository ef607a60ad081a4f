/* When the harvest runs, and on which thread. */
#include "backends/hsa/round.h"

#include "core/error.h"
#include "core/worker.h"

#include <unistd.h>

/* While nothing finishes, rounds grow further apart. ROCr spins through a wait of under 2 ms. */
#define SHORTEST_NAP_NS (2 * GPROF_MS)
#define LONGEST_NAP_NS (32 * GPROF_MS)
#define HURRIED_NAP_NS (100 * GPROF_US)
#define PATIENCE_NS (2 * GPROF_SECOND)

typedef enum worker_state {
    BUSY,
    IDLE,    /* asleep until it is woken */
    NAPPING, /* asleep until its next round */
    WATCHING /* inside ROCr, until a signal completes or `bell` rings */
} worker_state;

static uint64_t work(void *context);

static gprof_worker worker = {.name = "gprof-hsa", .run = work};
static _Atomic worker_state state;
static _Atomic bool arrived;
static _Atomic bool urgent;
static _Atomic uint64_t bell;
static uint64_t ticks_per_ms;
static uint64_t nap_ns = SHORTEST_NAP_NS;

static _Atomic uint32_t waiters;
static _Atomic uint32_t progress;
static _Atomic int32_t failure;

static gprof_hsa_lane *_Atomic new_lanes;

/* The thread that is running a round. It alone touches `lanes`. */
static _Atomic uintptr_t harvester;
static gprof_hsa_lane *lanes;

static bool begin_round(uint64_t patience_ns)
{
    const uintptr_t self = gprof_thread_pointer();
    const uint64_t start = gprof_now_ns();
    for (uintptr_t owner = 0; !atomic_compare_exchange_strong(&harvester, &owner, self);
         owner = 0) {
        if (owner == self || gprof_now_ns() - start > patience_ns) {
            return false;
        }
        usleep(50);
    }
    return true;
}

static void visit_lanes(gprof_hsa_outlook *outlook, bool close_all)
{
    for (gprof_hsa_lane *lane = atomic_exchange(&new_lanes, NULL), *next; lane; lane = next) {
        next = lane->next;
        lane->next = lanes;
        lanes = lane;
    }
    /* A host's signal must not wait for the disk. */
    gprof_thread *thread = gprof_thread_self();
    if (thread) {
        thread->stream.may_not_wait++;
    }
    for (gprof_hsa_lane **link = &lanes, *lane; (lane = *link);) {
        const bool closed = close_all || lane->closed;
        gprof_hsa_round(thread, lane, closed ? &(gprof_hsa_outlook){0} : outlook);
        if (closed) {
            *link = lane->next;
            gprof_hsa_lane_free(lane);
        } else {
            link = &lane->next;
        }
    }
    if (thread) {
        thread->stream.may_not_wait--;
    }
}

static bool run_round(gprof_hsa_outlook *outlook, uint64_t patience_ns, bool close_all)
{
    if (!begin_round(patience_ns)) {
        return false;
    }
    visit_lanes(outlook, close_all);
    harvester = 0;
    if (waiters > 0) {
        gprof_signal(&progress);
    }
    return true;
}

static void ring(hsa_signal_value_t value)
{
    gprof_hsa_driver.hsa_signal_store_screlease((hsa_signal_t){bell}, value);
}

static void wake(void)
{
    const worker_state was = atomic_exchange(&state, BUSY);
    if (was == WATCHING) {
        ring(0);
    } else if (was != BUSY) {
        gprof_worker_wake(&worker);
    }
}

static void sleep_on_signals(gprof_hsa_outlook *outlook)
{
    hsa_signal_condition_t conditions[GPROF_COUNT(outlook->watched)];
    hsa_signal_value_t values[GPROF_COUNT(outlook->watched)];
    outlook->watched[outlook->watched_count] = (hsa_signal_t){bell};
    for (uint32_t i = 0; i <= outlook->watched_count; i++) {
        conditions[i] = HSA_SIGNAL_CONDITION_LT;
        values[i] = 1;
    }
    gprof_hsa_driver.hsa_amd_signal_wait_any(outlook->watched_count + 1, outlook->watched,
                                             conditions, values, nap_ns / GPROF_MS * ticks_per_ms,
                                             HSA_WAIT_STATE_BLOCKED, &(hsa_signal_value_t){0});
}

/* Submitters publish their work and then read `state`. We set `state` and then look for work. */
static uint64_t work(void *context)
{
    (void)context;
    state = BUSY;
    arrived = urgent = false;
    ring(1);
    gprof_hsa_outlook outlook = {0};
    if (!run_round(&outlook, PATIENCE_NS, false)) {
        return 0;
    }
    const bool is_active = outlook.progressed || outlook.must_poll || waiters > 0;
    nap_ns = is_active ? SHORTEST_NAP_NS : GPROF_MIN(2 * nap_ns, LONGEST_NAP_NS);

    if (outlook.watched_count > 0) {
        state = WATCHING;
        if (!urgent) {
            sleep_on_signals(&outlook);
        }
        return 0;
    }
    /* After progress it stays for one more nap, which spares a busy host the cost of waking it. */
    const bool naps = outlook.pending || outlook.progressed;
    state = naps ? NAPPING : IDLE;
    if (urgent || (arrived && !naps)) {
        return 0;
    }
    return naps ? gprof_now_ns() + (waiters > 0 ? HURRIED_NAP_NS : nap_ns) : GPROF_NEVER;
}

static GPROF_COLD bool make_bell(void)
{
    uint64_t frequency = 0;
    hsa_signal_t made;
    gprof_hsa_driver.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
    __atomic_store_n(&ticks_per_ms, frequency / 1000, __ATOMIC_RELAXED);
    if (gprof_hsa_driver.hsa_signal_create(1, 0, NULL, &made) != HSA_STATUS_SUCCESS) {
        return false;
    }
    if (!atomic_compare_exchange_strong(&bell, &(uint64_t){0}, made.handle)) {
        gprof_hsa_driver.hsa_signal_destroy(made);
    }
    return true;
}

bool gprof_hsa_harvest_prepare(void)
{
    return GPROF_LIKELY(gprof_worker_is_running(&worker)) ||
           ((bell != 0 || make_bell()) && gprof_worker_start(&worker));
}

void gprof_hsa_hand_over(gprof_hsa_lane *lane, gprof_hsa_command *command)
{
    const bool forwards = command->host_signal.handle != 0;
    lane->in_flight++;
    if (forwards) {
        lane->forwarding++;
    }
    GPROF_HSA_PUSH(lane->inbox, command);
    if (GPROF_UNLIKELY(!GPROF_LOAD(lane->listed)) && !atomic_exchange(&lane->listed, true)) {
        GPROF_HSA_PUSH(new_lanes, lane);
    }

    if (forwards) {
        urgent = true;
    } else if (!arrived) {
        arrived = true;
    }
    if (forwards || state == IDLE) {
        wake();
    }
    gprof_hsa_harvest_prepare(); /* in case gprof has shut down meanwhile */
}

bool gprof_hsa_harvest(void)
{
    GPROF_KEEP_ERRNO;
    const gprof_thread *thread = gprof_thread_self();
    if (bell == 0 || (thread && thread->muted)) {
        return false;
    }
    gprof_hsa_outlook outlook = {0};
    const bool ran = run_round(&outlook, PATIENCE_NS, false);
    if (ran && outlook.forwarding) {
        /* What the worker watches may just have been put to other use. */
        urgent = true;
        wake();
    }
    return ran;
}

bool gprof_hsa_await_retired(gprof_hsa_lane *lane, uint64_t sequence, uint64_t deadline_ns)
{
    if (lane->retired >= sequence) {
        return true;
    }
    waiters++;
    urgent = true;
    wake();
    for (uint32_t seen = progress; lane->retired < sequence && lane->failure == 0;
         seen = progress) {
        if (failure != 0) {
            lane->failure = failure;
        } else if (gprof_now_ns() >= deadline_ns || !gprof_hsa_harvest_prepare()) {
            break;
        } else {
            gprof_await(&progress, seen, GPROF_MIN(deadline_ns, gprof_now_ns() + LONGEST_NAP_NS));
        }
    }
    waiters--;
    return lane->retired >= sequence;
}

void gprof_hsa_fail_all(hsa_status_t status)
{
    failure = (int32_t)status;
}

static bool stop_worker(void)
{
    urgent = true;
    wake();
    return gprof_worker_stop(&worker, gprof_now_ns() + PATIENCE_NS);
}

void gprof_hsa_harvest_rest(void)
{
    if (!gprof_worker_is_running(&worker) || gprof_worker_is_self(&worker)) {
        return;
    }
    stop_worker();
    gprof_hsa_outlook outlook = {0};
    if (!run_round(&outlook, PATIENCE_NS, false) || outlook.forwarding) {
        gprof_worker_start(&worker);
    }
}

void gprof_hsa_harvest_close(void)
{
    if (bell == 0) {
        return;
    }
    stop_worker();
    run_round(&(gprof_hsa_outlook){0}, GPROF_NEVER, true);
    gprof_hsa_commands_close();
    gprof_hsa_driver.hsa_signal_destroy((hsa_signal_t){bell});
    bell = 0;
    failure = 0;
    state = BUSY;
}
