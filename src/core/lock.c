#include "core/lock.h"

#include "core/clock.h"
#include "core/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* All zeros is PTHREAD_MUTEX_INITIALIZER on Linux. */
static pthread_mutex_t locks[GPROF_LOCK_COUNT];

static _Thread_local unsigned held;
static _Thread_local int cancel_state;

/* Some C libraries, such as Android's, cannot cancel threads and so lack this function. */
static int (*set_cancel_state)(int state, int *previous);
#define CANCEL_DISABLE 1

__attribute__((constructor(101))) static void find_cancellation(void)
{
    *(void **)&set_cancel_state = dlsym(RTLD_DEFAULT, "pthread_setcancelstate");
    dlerror(); /* leave no error for the host to find */
}

/* A host's thread that is cancelled inside one of our writes must not take a lock with it. */
static void count_taken(void)
{
    if (held++ == 0 && set_cancel_state) {
        set_cancel_state(CANCEL_DISABLE, &cancel_state);
    }
}

static void release(gprof_lock_id lock)
{
    pthread_mutex_unlock(&locks[lock]);
    if (--held == 0 && set_cancel_state) {
        set_cancel_state(cancel_state, NULL);
    }
}

void gprof_lock(gprof_lock_id lock)
{
    pthread_mutex_lock(&locks[lock]);
    count_taken();
}

bool gprof_lock_by(gprof_lock_id lock, uint64_t deadline_ns)
{
    /* The variant that takes a monotonic time is unknown to ThreadSanitizer. */
    const struct timespec until = gprof_wall_deadline(deadline_ns);
    if (pthread_mutex_timedlock(&locks[lock], &until) != 0) {
        return false;
    }
    count_taken();
    return true;
}

void gprof_unlock(gprof_lock_id lock)
{
    release(lock);
    if (held == 0) {
        gprof_log_deliver();
    }
}

bool gprof_holds_lock(void)
{
    return held != 0;
}

void gprof_lock_all(void)
{
    for (gprof_lock_id lock = 0; lock < GPROF_LOCK_COUNT; lock++) {
        if (lock != GPROF_LOCK_RECORDER) {
            gprof_lock(lock);
        }
    }
}

void gprof_unlock_all(void)
{
    for (gprof_lock_id lock = 0; lock < GPROF_LOCK_COUNT; lock++) {
        if (lock != GPROF_LOCK_RECORDER) {
            release(lock);
        }
    }
}

void gprof_locks_forked(void)
{
    pthread_mutex_init(&locks[GPROF_LOCK_RECORDER], NULL);
    gprof_unlock_all();
}

bool gprof_await(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns)
{
    GPROF_KEEP_ERRNO;
    const struct timespec until = gprof_timespec(deadline_ns);
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, seen,
            deadline_ns == GPROF_NEVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    return deadline_ns == GPROF_NEVER || gprof_now_ns() < deadline_ns;
}

void gprof_signal(_Atomic uint32_t *word)
{
    GPROF_KEEP_ERRNO;
    atomic_fetch_add(word, 1);
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void gprof_leave_inherited(const void *memory)
{
    static const void *volatile inherited[128] __attribute__((unused));
    static size_t count;
    inherited[count++ % GPROF_COUNT(inherited)] = memory;
}
