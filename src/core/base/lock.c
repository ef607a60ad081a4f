#include "core/base/lock.h"

#include "core/base/clock.h"

#include <assert.h>
#include <dlfcn.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HAS_WAITERS (UINT32_C(1) << 31)
#define FORK_PATIENCE (5 * GPROF_SECOND)
#define CANCEL_DISABLE 1

/* The word holds the owner's number, so that a signal handler can tell exactly whether its own
 * thread has the lock. With a pthread mutex there are moments when it cannot. */
static struct lock {
    _Atomic uint32_t word;
    uint32_t reentries;
    _Atomic bool is_abandoned;
} locks[GPROF_LOCK_COUNT];

static _Thread_local struct {
    uint32_t number;
    unsigned locks_held;
    uint32_t taken_for_fork;
    unsigned cancellation_holds;
    int cancel_state;
    unsigned signal_holds;
    sigset_t signal_mask;
} self;

static void (*_Atomic after_last_unlock)(void);

/* Some C libraries, such as Android's, cannot cancel threads and so lack this function. */
static int (*set_cancel_state)(int state, int *previous);

__attribute__((constructor(101))) static void find_cancellation(void)
{
    *(void **)&set_cancel_state = dlsym(RTLD_DEFAULT, "pthread_setcancelstate");
    dlerror(); /* leave no error for the host to find */
}

void gprof_hold_cancellation(void)
{
    if (self.cancellation_holds++ == 0 && set_cancel_state) {
        set_cancel_state(CANCEL_DISABLE, &self.cancel_state);
    }
}

void gprof_release_cancellation(void)
{
    if (--self.cancellation_holds == 0 && set_cancel_state) {
        set_cancel_state(self.cancel_state, NULL);
    }
}

void gprof_hold_signals(void)
{
    /* The kernel kills a process in which an instruction raises a blocked signal. */
    static const int traps[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    if (self.signal_holds == 0) {
        sigset_t held;
        sigfillset(&held);
        for (size_t i = 0; i < GPROF_COUNT(traps); i++) {
            sigdelset(&held, traps[i]);
        }
        pthread_sigmask(SIG_BLOCK, &held, &self.signal_mask);
    }
    self.signal_holds++;
}

void gprof_release_signals(void)
{
    if (--self.signal_holds == 0) {
        pthread_sigmask(SIG_SETMASK, &self.signal_mask, NULL);
    }
}

/* The others are taken for each driver object or launch, where two system calls would cost too
 * much, or are held across disk writes, where Ctrl-C must still work. */
static bool holds_signals(gprof_lock_id lock)
{
    switch (lock) {
    case GPROF_LOCK_SWITCH:
    case GPROF_LOCK_CONTROL:
    case GPROF_LOCK_COUNTERS:
    case GPROF_LOCK_SINKS:
    case GPROF_LOCK_THREADS:
    case GPROF_LOCK_WORKERS:
    case GPROF_LOCK_REGISTRY:
    case GPROF_LOCK_LOG:
        return true;
    default:
        return false;
    }
}

static bool is_mine(const struct lock *lock)
{
    return self.number != 0 && (GPROF_LOAD(lock->word) & ~HAS_WAITERS) == self.number;
}

static bool try_to_take(gprof_lock_id id, uint32_t waiters)
{
    static _Atomic uint32_t last_number;
    while (self.number == 0) {
        self.number = ++last_number & ~HAS_WAITERS;
    }
    if (holds_signals(id)) {
        gprof_hold_signals();
    }
    gprof_hold_cancellation();
    uint32_t unowned = 0;
    if (!atomic_compare_exchange_strong(&locks[id].word, &unowned, self.number | waiters)) {
        if (!is_mine(&locks[id])) {
            gprof_release_cancellation();
            if (holds_signals(id)) {
                gprof_release_signals();
            }
            return false;
        }
        locks[id].reentries++;
    }
    self.locks_held++;
    return true;
}

static bool take(gprof_lock_id id, uint64_t deadline_ns)
{
    struct lock *lock = &locks[id];
    for (uint32_t waiters = 0; !try_to_take(id, waiters); waiters = HAS_WAITERS) {
        uint32_t seen = lock->word;
        if (deadline_ns != GPROF_NEVER && lock->is_abandoned) {
            return false;
        }
        if (seen != 0 && atomic_compare_exchange_strong(&lock->word, &seen, seen | HAS_WAITERS) &&
            !gprof_await(&lock->word, seen | HAS_WAITERS, deadline_ns)) {
            return false;
        }
    }
    return true;
}

static void release(gprof_lock_id id)
{
    struct lock *lock = &locks[id];
    self.locks_held--;
    if (lock->reentries != 0) {
        lock->reentries--;
    } else if (atomic_exchange(&lock->word, 0) & HAS_WAITERS) {
        /* All are woken, since one may give up at its deadline without passing the news on. */
        gprof_nudge(&lock->word);
    }
    gprof_release_cancellation();
    if (holds_signals(id)) {
        gprof_release_signals();
    }
}

gprof_lock_id gprof_lock_register(void)
{
    static gprof_lock_id next = GPROF_LOCK_BACKENDS;
    assert(next < GPROF_LOCK_BACKENDS + GPROF_BACKEND_LIMIT);
    return next++;
}

#ifndef NDEBUG
/* A host's signal handler may call gprof, or exit(), above code that holds any lock. A handler is
 * told by its blocked signal. Our own threads block every signal, and so run no handler. */
static bool may_be_in_handler(void)
{
    sigset_t mask = self.signal_mask;
    if (self.signal_holds == 0) {
        pthread_sigmask(SIG_BLOCK, NULL, &mask);
    }
    bool blocks_any = false;
    for (int number = 1; number < NSIG; number++) {
        blocks_any |= sigismember(&mask, number) == 1;
    }
    return blocks_any && !(sigismember(&mask, SIGSEGV) && sigismember(&mask, SIGTERM));
}

static bool holds_none_from(gprof_lock_id first)
{
    bool holds = false;
    for (gprof_lock_id id = 0; self.locks_held != 0 && id < GPROF_LOCK_COUNT; id++) {
        if (is_mine(&locks[id]) && locks[id].is_abandoned) {
            return true;
        }
        holds |= id >= first && is_mine(&locks[id]);
    }
    return !holds || may_be_in_handler();
}

/* The backends' locks share one place in the order. */
static bool keeps_lock_order(gprof_lock_id next)
{
    return holds_none_from(next < GPROF_LOCK_HANDLES ? GPROF_MIN(next, GPROF_LOCK_BACKENDS) : next);
}

void gprof_assert_unlocked(void)
{
    assert(holds_none_from(0) && "no lock may be held across a driver call or a callback");
}
#endif

/* A wait with a deadline cannot hang, so only this one has to keep the order. */
void gprof_lock(gprof_lock_id lock)
{
    assert(keeps_lock_order(lock));
    take(lock, GPROF_NEVER);
}

bool gprof_lock_by(gprof_lock_id lock, uint64_t deadline_ns)
{
    return !is_mine(&locks[lock]) && take(lock, deadline_ns);
}

void gprof_unlock(gprof_lock_id lock)
{
    release(lock);
    void (*deferred)(void) = GPROF_LOAD(after_last_unlock);
    if (deferred && self.locks_held == 0) {
        deferred();
    }
}

void gprof_after_last_unlock(void (*deferred)(void))
{
    GPROF_STORE(after_last_unlock, deferred);
}

bool gprof_locks_abandon(void)
{
    bool any = false;
    for (struct lock *lock = locks; lock < locks + GPROF_LOCK_COUNT; lock++) {
        if (is_mine(lock)) {
            lock->is_abandoned = any = true;
            gprof_nudge(&lock->word);
        }
    }
    return any;
}

bool gprof_locks_are_usable(uint64_t deadline_ns)
{
    for (gprof_lock_id lock = 0; lock < GPROF_LOCK_COUNT; lock++) {
        if (!gprof_lock_by(lock, deadline_ns)) {
            return false;
        }
        release(lock);
    }
    return true;
}

void gprof_lock_all(void)
{
    const uint64_t deadline = gprof_now_ns() + FORK_PATIENCE;
    self.taken_for_fork = 0;
    for (gprof_lock_id lock = 0; lock < GPROF_LOCK_COUNT; lock++) {
        if (lock != GPROF_LOCK_RECORDER && take(lock, deadline)) {
            self.taken_for_fork |= 1U << lock;
        }
    }
}

void gprof_unlock_all(void)
{
    const uint32_t taken = self.taken_for_fork;
    for (gprof_lock_id lock = GPROF_LOCK_COUNT; lock-- > 0;) {
        if (taken & 1U << lock) {
            release(lock);
        }
    }
}

void gprof_locks_forked(void)
{
    for (struct lock *lock = locks; lock < locks + GPROF_LOCK_COUNT; lock++) {
        if (!is_mine(lock)) {
            *lock = (struct lock){0};
        }
    }
    gprof_unlock_all();
}

uint64_t gprof_deadline(uint64_t patience_ns)
{
    return patience_ns == GPROF_NEVER ? GPROF_NEVER : gprof_now_ns() + patience_ns;
}

bool gprof_await(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns)
{
    GPROF_KEEP_ERRNO;
    const struct timespec until = gprof_timespec(deadline_ns);
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, seen,
            deadline_ns == GPROF_NEVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    return deadline_ns == GPROF_NEVER || gprof_now_ns() < deadline_ns;
}

void gprof_nap(uint64_t ns)
{
    _Atomic uint32_t unchanging = 0;
    gprof_await(&unchanging, 0, gprof_now_ns() + ns);
}

void gprof_nudge(_Atomic uint32_t *word)
{
    GPROF_KEEP_ERRNO;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void gprof_signal(_Atomic uint32_t *word)
{
    atomic_fetch_add(word, 1);
    gprof_nudge(word);
}

void gprof_leave_inherited(const void *memory)
{
    static const void *volatile inherited[128] __attribute__((unused));
    static size_t count;
    inherited[count++ % GPROF_COUNT(inherited)] = memory;
}
