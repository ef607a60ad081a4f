/* When the harvest runs, and on which thread. */
#include "backends/hsa/commands/round.h"

#include "core/base/error.h"
#include "core/base/worker.h"

#include <unistd.h>

/* While nothing finishes, rounds grow further apart. They do not while the host is owed a signal.
 */
#define SHORTEST_NAP_NS (2 * GPROF_MS)
#define LONGEST_NAP_NS (32 * GPROF_MS)
#define HURRIED_NAP_NS (100 * GPROF_US)
#define PATIENCE_NS (2 * GPROF_SECOND)

typedef enum worker_state {
    BUSY,
    IDLE,   /* asleep until it is woken */
    NAPPING /* asleep until its next round */
} worker_state;

static uint64_t work(void *context);

static gprof_worker worker = {.name = "gprof-hsa", .run = work};
static _Atomic worker_state state;
static _Atomic bool arrived;
static _Atomic bool urgent;
static _Atomic bool has_begun; /* since the runtime started */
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
        if (owner == self || gprof_now_ns() - start >= patience_ns) {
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
        if (closed) {
            lane->closed = true;
        }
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

static bool harvest_here(uint64_t patience_ns)
{
    GPROF_KEEP_ERRNO;
    const gprof_thread *thread = gprof_thread_self();
    return has_begun && !(thread && thread->muted) &&
           run_round(&(gprof_hsa_outlook){0}, patience_ns, false);
}

static void wake(void)
{
    if (atomic_exchange(&state, BUSY) != BUSY) {
        gprof_worker_wake(&worker);
    }
}

static void hurry(void)
{
    urgent = true;
    wake();
}

/* On ROCr's thread, which serves the host's handlers too and must never wait. */
static bool on_alarm(hsa_signal_value_t value, void *alarm)
{
    (void)value;
    *(_Atomic bool *)alarm = false;
    if (!harvest_here(0)) {
        hurry();
    }
    return false;
}

/* Our thread cannot sleep on the signals itself: in ROCm 6.4 and 7, the functions that wait for any
 * of several write and read out of bounds. A handler that is left from the signal's last use serves
 * as well as a new one. */
void gprof_hsa_set_alarm(const gprof_hsa_command *command)
{
    if (!atomic_exchange(command->alarm, true) &&
        gprof_hsa_driver.hsa_amd_signal_async_handler(command->signal, HSA_SIGNAL_CONDITION_LT, 1,
                                                      on_alarm, (void *)command->alarm) !=
            HSA_STATUS_SUCCESS) {
        *command->alarm = false;
    }
}

/* Submitters publish their work and then read `state`. We set `state` and then look for work. */
static uint64_t work(void *context)
{
    (void)context;
    state = BUSY;
    arrived = urgent = false;
    gprof_hsa_outlook outlook = {0};
    if (!run_round(&outlook, PATIENCE_NS, false)) {
        return 0;
    }
    const bool is_active = outlook.progressed || outlook.forwarding || waiters > 0;
    nap_ns = is_active ? SHORTEST_NAP_NS : GPROF_MIN(2 * nap_ns, LONGEST_NAP_NS);

    /* After progress it stays for one more nap, which spares a busy host the cost of waking it. */
    const bool naps = outlook.pending || outlook.progressed;
    state = naps ? NAPPING : IDLE;
    if (urgent || (arrived && !naps)) {
        return 0;
    }
    return naps ? gprof_now_ns() + (waiters > 0 ? HURRIED_NAP_NS : nap_ns) : GPROF_NEVER;
}

bool gprof_hsa_harvest_prepare(void)
{
    if (GPROF_LIKELY(gprof_worker_is_running(&worker))) {
        return true;
    }
    has_begun = true;
    return gprof_worker_start(&worker);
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
    return harvest_here(PATIENCE_NS);
}

bool gprof_hsa_await_retired(gprof_hsa_lane *lane, uint64_t sequence, uint64_t deadline_ns)
{
    if (lane->retired >= sequence) {
        return true;
    }
    waiters++;
    hurry();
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
    hurry();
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
    if (!atomic_exchange(&has_begun, false)) {
        return;
    }
    stop_worker();
    /* A round that is stuck keeps its lanes and signals. */
    if (run_round(&(gprof_hsa_outlook){0}, PATIENCE_NS, true)) {
        gprof_hsa_commands_close();
    }
    failure = 0;
    state = BUSY;
}
