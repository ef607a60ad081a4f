/* A drain that is busy with its ledger is not stuck on the disk, so nobody gives up on it
 * meanwhile. The waits and the clock are scripted here, so no test depends on how fast this machine
 * is. */
#include "core.h"
#include "core/base/lock.h"
#include "core/record/drain.h"
#include "core/record/recorder.h"

CORE_SUITE(patience);

#define WAIT_NS (100 * GPROF_MS)
#define WORK_NS (7 * GPROF_MS)

/* Only the test's own thread follows it. */
static _Thread_local struct {
    bool is_on;
    uint64_t now_ns;
    uint64_t tick_ns;   /* that each look at the clock takes */
    unsigned busy_ones; /* in so many of the first waits, a ledger works */
    unsigned vain_ones; /* and so many end with their deadline */
    unsigned count;
    uint64_t deadlines[8];
} script;

static void work(void)
{
    gprof_ledger *ledger = gprof_ledger_new();
    script.tick_ns = WORK_NS;
    gprof_ledger_settle(ledger, 0);
    script.tick_ns = 0;
    script.now_ns -= 2 * WORK_NS; /* it looked twice, and all that lay within the wait */
    gprof_ledger_free(ledger);
}

static bool waits_in_vain(uint64_t deadline_ns)
{
    cr_assert_lt(script.count, GPROF_COUNT(script.deadlines), "it never gives up");
    script.deadlines[script.count++] = deadline_ns;
    if (script.count <= script.busy_ones) {
        work();
    }
    if (script.count > script.vain_ones) {
        return false;
    }
    script.now_ns = deadline_ns;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names */
uint64_t __real_gprof_now_ns(void);
bool __real_gprof_await(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns);
bool __real_gprof_lock_by(gprof_lock_id lock, uint64_t deadline_ns);

uint64_t __wrap_gprof_now_ns(void)
{
    return script.is_on ? script.now_ns += script.tick_ns : __real_gprof_now_ns();
}

bool __wrap_gprof_await(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns)
{
    return script.is_on ? !waits_in_vain(deadline_ns) : __real_gprof_await(word, seen, deadline_ns);
}

bool __wrap_gprof_lock_by(gprof_lock_id lock, uint64_t deadline_ns)
{
    if (!script.is_on || lock != GPROF_LOCK_RECORDER) {
        return __real_gprof_lock_by(lock, deadline_ns);
    }
    return !waits_in_vain(deadline_ns) && __real_gprof_lock_by(lock, GPROF_NEVER);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static bool as_a_writer(void)
{
    gprof_drain_configure(&(gprof_drain_settings){.wait_ms = WAIT_NS / GPROF_MS});
    return gprof_drain_wait(&(gprof_page_wait){.allowed = true});
}

static bool as_the_exit(void)
{
    return gprof_recorder_stop(script.now_ns + WAIT_NS) == GPROF_OK;
}

static bool as_a_flush(void)
{
    return gprof_recorder_flush(script.now_ns + WAIT_NS) == GPROF_OK;
}

static bool (*const waiters[])(void) = {as_the_exit, as_a_flush, as_a_writer};

/* Each wait must last just as much longer than the first as the ledger has worked by then. */
static bool outcome_of(bool (*waiter)(void), unsigned busy_ones, unsigned vain_ones)
{
    const uint64_t began = gprof_now_ns();
    script = (__typeof__(script)){
        .is_on = true, .now_ns = began, .busy_ones = busy_ones, .vain_ones = vain_ones};
    const bool succeeded = waiter();
    script.is_on = false;
    for (unsigned i = 0; i < script.count; i++) {
        assert_count(script.deadlines[i] - began, WAIT_NS + i * WORK_NS);
    }
    return succeeded;
}

Test(patience, lasts_while_the_ledger_works)
{
    for (size_t i = 0; i < GPROF_COUNT(waiters); i++) {
        cr_assert(outcome_of(waiters[i], 5, 5), "waiter %zu", i);
        assert_count(script.count, 6);
    }
}

Test(patience, ends_with_the_first_wait_in_which_the_ledger_did_nothing)
{
    for (size_t i = 0; i < GPROF_COUNT(waiters); i++) {
        cr_assert_not(outcome_of(waiters[i], 3, UINT_MAX), "waiter %zu", i);
        assert_count(script.count, 4);
    }
}

Test(patience, gains_nothing_from_earlier_work)
{
    for (size_t i = 0; i < GPROF_COUNT(waiters); i++) {
        cr_assert(outcome_of(as_a_flush, 2, 2));
        cr_assert_not(outcome_of(waiters[i], 0, UINT_MAX), "waiter %zu", i);
        assert_count(script.count, 1);
    }
}
