/* The CUDA backend. It holds CUPTI only while a subscriber needs something and CUDA has started,
 * and says so when it cannot. */
#include "switch/module.h"
#include "backends/cuda/attach/callbacks.h"
#include "backends/cuda/attach/injection.h"
#include "backends/cuda/attach/subscription.h"
#include "backends/cuda/calls/trace.h"
#include "backends/cuda/commands/activity.h"
#include "backends/cuda/commands/fault.h"
#include "backends/cuda/commands/harvest.h"
#include "core/base/error.h"
#include "core/record/note.h"
#include "switch/first_use.h"

#include <stdio.h>
#include <stdlib.h>

/* Another thread may be subscribing, which loads CUPTI. */
#define TURN_PATIENCE_NS (10 * GPROF_SECOND)

/* How long work in flight is waited for, when another tool is to have CUPTI. */
#define HANDOVER_PATIENCE_NS (2 * GPROF_SECOND)

#define WORKER_PATIENCE_NS GPROF_SECOND

#define MEMORY_MISSED                                                                           \
    "CUDA was in use while the switches were off, so the peak and the leaks are partial. Turn " \
    "memory on before the first CUDA call, and leave it on"

typedef struct settings {
    bool attach;
    bool finalize;
} settings;

static _Atomic bool may_attach;
static _Atomic bool may_finalize;
static _Atomic bool is_running;
static _Atomic bool is_stale;    /* something has changed since `follow` last ran */
static _Atomic bool is_held;     /* CUPTI is ours */
static _Atomic bool is_starting; /* cuInit() is calling us */
static _Atomic bool has_started;
static _Atomic bool is_leaving;
static _Atomic bool is_orphaned; /* a forked child of a process in which CUDA had started */
static _Atomic uint32_t rounds;  /* of the worker */
static gprof_claim turn;

/* Under the turn. */
static bool has_missed_memory;
static bool has_recorded_memory;
static char problem[512];

static void after_round(bool is_done);

static gprof_status lack(const char *code)
{
    snprintf(problem, sizeof problem, "CUDA is not recorded: %s", gprof_last_error());
    gprof_note_gap(code, "%s", problem);
    return gprof_fail(GPROF_PARTIAL, "%s", problem);
}

static bool cuda_has_started(void)
{
    if (!gprof_cu_driver.library) {
        return false;
    }
    if (!has_started) {
        has_started = GPROF_CU(cuCtxGetCurrent, &(gprof_cu_handle){NULL}) == 0;
    }
    return has_started;
}

/* Under `gprofctl run`, CUDA starts gprof as it starts itself, so it has not if an annotation comes
 * first. Looking for the driver would take the dynamic loader's lock, which a constructor may hold
 * while it waits for the annotating thread. */
static bool will_be_called(void)
{
    const char *named = getenv(GPROF_CU_INJECTION);
    return gprof_first_use == GPROF_FIRST_USE_STARTING && !has_started && named && *named == '/' &&
           !gprof_cu_other_injection();
}

static gprof_status take(void)
{
    if (will_be_called()) {
        return GPROF_OK;
    }
    const gprof_status opened = gprof_cu_driver_open();
    if (opened != GPROF_OK && opened != GPROF_ERROR_STATE) {
        return lack("cuda_not_attached");
    }
    if (!cuda_has_started()) {
        if (opened != GPROF_OK && !gprof_cu_has_device_file()) {
            return GPROF_OK;
        }
        const gprof_status offered = gprof_cu_offer_companion();
        if (offered != GPROF_OK && opened != GPROF_OK) {
            return lack("cuda_not_attached");
        }
        /* cuInit() may have read the variable just before it was set. */
        if (offered == GPROF_OK && !cuda_has_started()) {
            return GPROF_OK;
        }
    }
    has_missed_memory = !is_starting && gprof_cu_has_context();
    const gprof_status status = gprof_cu_subscribe(after_round, !may_finalize);
    is_held = status == GPROF_OK;
    return is_held ? GPROF_OK
                   : lack(status == GPROF_ERROR_CONFLICT ? "cuda_taken" : "cuda_not_attached");
}

static void give_back(void)
{
    if (gprof_cu_unsubscribe(is_running, may_finalize && !gprof_on_worker()) &&
        has_recorded_memory && is_running) {
        gprof_note_gap("memory_partial", MEMORY_MISSED);
    }
    is_held = has_recorded_memory = false;
}

static void hand_over(void)
{
    for (const uint64_t deadline = gprof_now_ns() + HANDOVER_PATIENCE_NS;
         !gprof_cu_harvest(GPROF_CU_GENTLY) && gprof_now_ns() < deadline;) {
        gprof_nap(GPROF_MS);
    }
    give_back();
    gprof_note_gap("cuda_handed_over",
                   "gprof handed CUPTI over to another tool, such as torch.profiler, and lacks the "
                   "CUDA work of the time in which cuda.attach was false");
}

/* Under the turn. Work that was submitted while a switch was on is followed to its end, by the
 * harvest if it takes long. */
static gprof_status follow(void)
{
    const uint32_t needs = is_running ? gprof_needs() : 0;
    gprof_status status = GPROF_OK;
    problem[0] = '\0';
    if (is_held && !may_attach && needs != 0) {
        hand_over();
    } else if (is_held && needs == 0) {
        if ((gprof_cu_harvest(GPROF_CU_GENTLY) && gprof_cu_activity_rest()) || !may_attach ||
            !is_running) {
            give_back();
        } else {
            gprof_harvester_notify(&gprof_cu_harvester);
        }
    } else if (!is_held && needs != 0 && may_attach) {
        status = take();
    } else if (needs != 0 && !may_attach && has_started) {
        snprintf(problem, sizeof problem, "CUDA is not recorded while cuda.attach is false.");
        gprof_note_info("cuda_refused", "%s", problem);
    }
    if (has_started || needs == 0 || !may_attach) {
        gprof_cu_withdraw_companion();
    }
    if (is_held) {
        gprof_cu_callbacks_follow(needs);
        has_recorded_memory |= (needs & GPROF_NEED_ALLOCATIONS) != 0;
    }
    if (is_held && (needs & GPROF_NEED_ALLOCATIONS) && has_missed_memory) {
        gprof_note_gap("memory_partial", MEMORY_MISSED);
        status = gprof_fail(GPROF_PARTIAL, MEMORY_MISSED);
    }
    return status;
}

/* A host's thread must not wait behind another's blocking copy, since the device may be waiting for
 * it. So the worker does what is to be done, and is waited for only so long. */
static bool leave_to_worker(uint64_t patience_ns)
{
    if (!is_held || !gprof_cu_driver_may_be_held() ||
        gprof_worker_is_self(&gprof_cu_harvester.worker)) {
        return false;
    }
    const uint64_t deadline = gprof_now_ns() + patience_ns;
    for (int i = 0; i < 2; i++) { /* the first round may have begun already */
        const uint32_t seen = rounds;
        gprof_harvester_hurry(&gprof_cu_harvester);
        while (rounds == seen && gprof_await(&rounds, seen, deadline)) {
        }
    }
    return true;
}

static gprof_status follow_in_turn(uint64_t patience_ns)
{
    GPROF_KEEP_ERRNO;
    const bool must_wait = !may_attach || !is_running || gprof_needs() != 0;
    if (is_leaving || is_orphaned || leave_to_worker(must_wait ? WORKER_PATIENCE_NS : 0) ||
        !gprof_claim_take(&turn, patience_ns)) {
        return GPROF_OK;
    }
    gprof_thread *thread = gprof_thread_self();
    gprof_status status = GPROF_OK;
    if (thread && is_held && (thread->in_hook || thread->muted)) {
        /* A host's subscriber has changed a switch, from inside one of CUPTI's callbacks. */
        gprof_harvester_hurry(&gprof_cu_harvester);
    } else if (thread) {
        is_stale = false;
        thread->in_hook++;
        status = follow();
        thread->in_hook--;
    }
    gprof_claim_give_back(&turn);
    return status;
}

static void after_round(bool is_done)
{
    if (is_stale || (is_done && is_held && gprof_needs() == 0)) {
        follow_in_turn(GPROF_MS);
    }
    gprof_signal(&rounds);
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)dump;
    if (needs != 0 || is_held || gprof_cu_has_offered_companion()) {
        is_stale = true;
    }
    return GPROF_OK;
}

/* Another thread may be following this very change, and is then waited for. */
static gprof_status settle(void)
{
    return is_stale || gprof_claim_is_taken(&turn) ? follow_in_turn(TURN_PATIENCE_NS) : GPROF_OK;
}

static void arrive(void)
{
    has_started = is_starting = true;
}

static const char *attach(void)
{
    if (is_running) {
        follow_in_turn(TURN_PATIENCE_NS);
    }
    is_starting = false;
    return problem[0] ? problem : NULL;
}

static void start(bool from_driver)
{
    (void)from_driver;
    gprof_cu_trace_start();
    is_running = true;
}

static void flush(void)
{
    if (is_held) {
        gprof_thread *thread = gprof_host_thread();
        if (thread && gprof_cu_can_harvest() && !leave_to_worker(WORKER_PATIENCE_NS)) {
            gprof_cu_harvest(GPROF_CU_GENTLY);
        }
        if (thread) {
            thread->in_hook++;
            gprof_cu_check_probes(thread);
            thread->in_hook--;
        }
    } else if (gprof_cu_has_offered_companion() && !has_started) {
        follow_in_turn(0);
        if (is_held) {
            gprof_note_gap("cuda_not_loaded",
                           "CUDA started without loading gprof, so its earlier work is missing. "
                           "The program may have changed " GPROF_CU_INJECTION ".");
        }
    }
}

static void leave(void)
{
    is_leaving = true;
    gprof_harvester_exit(&gprof_cu_harvester);
}

static void stop(void)
{
    is_running = false;
    if (is_leaving) {
        gprof_cu_callbacks_silence();
        return;
    }
    follow_in_turn(TURN_PATIENCE_NS);
    gprof_harvester_rest(&gprof_cu_harvester, GPROF_SECOND);
}

/* CUDA does not survive a fork, and CUPTI's threads are gone. */
static void forked(void)
{
    gprof_claim_give_back(&turn);
    if (has_started) {
        is_orphaned = gprof_cu_harvester.is_exiting = true;
        is_held = false;
        gprof_cu_callbacks_silence();
    }
}

static void apply(const void *applied)
{
    const bool allowed = ((const settings *)applied)->attach;
    may_finalize = ((const settings *)applied)->finalize;
    if (atomic_exchange(&may_attach, allowed) != allowed && is_running) {
        is_stale = true;
    }
}

static const gprof_config_key keys[] = {
    {.name = "cuda.attach",
     .type = GPROF_KEY_BOOL,
     .initial = "true",
     .help = "take NVIDIA's CUPTI while a switch needs it; false gives it back at once"},
    {.name = "cuda.finalize",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(settings, finalize),
     .help = "also take CUPTI's hooks out of the driver when the switches go off; only if no other "
             "thread uses CUDA then"},
    {0},
};

static const gprof_config_section config = {.keys = keys, .size = sizeof(settings), .apply = apply};
static const gprof_cu_entry_points entry_points = {sizeof entry_points, arrive, attach};

const gprof_module gprof_cuda_module = {
    .name = "cuda",
    .config = &config,
    .entry_points = &entry_points,
    .start = start,
    .flush = flush,
    .leave = leave,
    .finish = gprof_cu_trace_finish,
    .stop = stop,
    .forked = forked,
    .change = change,
    .settle = settle,
};
