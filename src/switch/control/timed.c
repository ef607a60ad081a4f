#include "switch/control/timed.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/worker.h"
#include "switch/window.h"

#include <string.h>

#define WORD_BITS 16

/* Under the control lock. */
static struct {
    uint64_t end_ns[GPROF_CONTROL_WORDS][WORD_BITS];
    uint64_t before[GPROF_CONTROL_WORDS];
} timed;

/* Only one of a request and the timer changes the switches at a time. This is a flag rather than
 * one of our locks, because a change runs the host's handlers, which must never run under a lock.
 */
static _Atomic uint32_t changing;
static _Atomic uint32_t turns;

static void take_turn(void)
{
    for (;;) {
        const uint32_t seen = atomic_load(&turns);
        if (atomic_exchange(&changing, 1) == 0) {
            return;
        }
        gprof_await(&turns, seen, GPROF_NEVER);
    }
}

static void end_turn(void)
{
    atomic_store(&changing, 0);
    gprof_signal(&turns);
}

static uint64_t current(unsigned word)
{
    return word == GPROF_WORD_PAUSED ? gprof_switch_paused() : gprof_switch_requested(word);
}

static gprof_status change(const uint64_t clear[GPROF_CONTROL_WORDS],
                           const uint64_t set[GPROF_CONTROL_WORDS])
{
    /* Pausing comes first and resuming last, so that nothing is on for an instant in between. */
    const bool was_paused = gprof_switch_paused();
    if (set[GPROF_WORD_PAUSED]) {
        gprof_pause();
    }
    const gprof_status status = gprof_switch_change(clear, set);
    const bool resumes = clear[GPROF_WORD_PAUSED] && !set[GPROF_WORD_PAUSED];
    if (status < 0 ? set[GPROF_WORD_PAUSED] && !was_paused : resumes) {
        gprof_resume();
    }
    return status;
}

/* Puts back the switches that are due by `now`, and returns when the next one is. */
static uint64_t put_back(uint64_t now)
{
    uint64_t clear[GPROF_CONTROL_WORDS] = {0};
    uint64_t set[GPROF_CONTROL_WORDS] = {0};
    uint64_t next = GPROF_NEVER;
    bool any = false;
    gprof_lock(GPROF_LOCK_CONTROL);
    for (unsigned word = 0; word < GPROF_CONTROL_WORDS; word++) {
        for (unsigned i = 0; i < WORD_BITS; i++) {
            const uint64_t end = timed.end_ns[word][i];
            const uint64_t bit = UINT64_C(1) << i;
            if (end > now) {
                next = GPROF_MIN(next, end);
            } else if (end != 0) {
                timed.end_ns[word][i] = 0;
                (timed.before[word] & bit ? set : clear)[word] |= bit;
                any = true;
            }
        }
    }
    gprof_unlock(GPROF_LOCK_CONTROL);
    if (any && change(clear, set) < 0) {
        gprof_log(GPROF_LOG_ERROR, "cannot end a timed change: %s", gprof_last_error());
    }
    return next;
}

static uint64_t run_timer(void *context)
{
    (void)context;
    take_turn();
    const uint64_t next = put_back(gprof_now_ns());
    end_turn();
    return next;
}

static gprof_worker timer = {.name = "gprof-timer", .run = run_timer};

static void remember(const gprof_request *request, const uint64_t before[GPROF_CONTROL_WORDS])
{
    const uint64_t end = request->for_ms ? gprof_now_ns() + request->for_ms * GPROF_MS : 0;
    gprof_lock(GPROF_LOCK_CONTROL);
    for (unsigned word = 0; word < GPROF_CONTROL_WORDS; word++) {
        for (unsigned i = 0; i < WORD_BITS; i++) {
            const uint64_t bit = UINT64_C(1) << i;
            if (!((request->clear[word] | request->set[word]) & bit)) {
                continue;
            }
            if (timed.end_ns[word][i] == 0) {
                timed.before[word] = (timed.before[word] & ~bit) | (before[word] & bit);
            }
            const bool differs = (timed.before[word] ^ request->set[word]) & bit;
            timed.end_ns[word][i] = differs ? end : 0;
        }
    }
    gprof_unlock(GPROF_LOCK_CONTROL);
}

gprof_status gprof_timed_prepare(void)
{
    return gprof_worker_start(&timer)
               ? GPROF_OK
               : gprof_fail(GPROF_ERROR_LIMIT,
                            "the process cannot start a thread to keep the time");
}

gprof_status gprof_timed_change(const gprof_request *request)
{
    take_turn();
    uint64_t before[GPROF_CONTROL_WORDS];
    for (unsigned word = 0; word < GPROF_CONTROL_WORDS; word++) {
        before[word] = current(word);
    }
    const gprof_status status = change(request->clear, request->set);
    if (status >= 0) {
        remember(request, before);
    }
    end_turn();
    gprof_worker_wake(&timer);
    return status;
}

uint64_t gprof_timed_end(unsigned word, uint64_t bit, bool *to_on)
{
    gprof_lock(GPROF_LOCK_CONTROL);
    const uint64_t end = timed.end_ns[word][__builtin_ctzll(bit)];
    *to_on = timed.before[word] & bit;
    gprof_unlock(GPROF_LOCK_CONTROL);
    return end;
}

void gprof_timed_stop(void)
{
    gprof_worker_stop(&timer, gprof_now_ns() + GPROF_SECOND);
    gprof_lock(GPROF_LOCK_CONTROL);
    memset(&timed, 0, sizeof timed);
    gprof_unlock(GPROF_LOCK_CONTROL);
}

void gprof_timed_forked(void)
{
    static const uint64_t none[GPROF_CONTROL_WORDS][WORD_BITS];
    atomic_store(&changing, 0);
    if (memcmp(timed.end_ns, none, sizeof none) != 0) {
        gprof_worker_start(&timer);
    }
}
