/* Every lock in the library, and waiting without one. */
#ifndef GPROF_CORE_BASE_LOCK_H
#define GPROF_CORE_BASE_LOCK_H

#include "core/base/common.h"

/* How many backends one build may hold. */
#define GPROF_BACKEND_LIMIT 6

/* Take them in this order only. fork() takes them all, so a child finds their data whole. None is
 * ever held across a driver call or a user's callback. Debug builds assert both rules. */
typedef enum gprof_lock_id {
    GPROF_LOCK_SWITCH,
    GPROF_LOCK_CONTROL,
    GPROF_LOCK_DUMPS,
    GPROF_LOCK_COUNTERS,
    GPROF_LOCK_CALLS,
    GPROF_LOCK_BACKENDS, /* the first of the backends' own, of which a thread holds one at most */
    GPROF_LOCK_HANDLES = GPROF_LOCK_BACKENDS + GPROF_BACKEND_LIMIT,
    GPROF_LOCK_RECORDER,
    GPROF_LOCK_SINKS,
    GPROF_LOCK_THREADS,
    GPROF_LOCK_WORKERS,
    GPROF_LOCK_REGISTRY,
    GPROF_LOCK_LOG,
    GPROF_LOCK_COUNT
} gprof_lock_id;

/* Has each thread call `deferred` whenever it lets go of its last lock, until this is set to NULL.
 * The log delivers its messages so. */
void gprof_after_last_unlock(void (*deferred)(void));

gprof_lock_id gprof_lock_register(void);

/* Defines a backend's lock, which is registered as the library is loaded. Its other files declare
 * `extern GPROF_HIDDEN gprof_lock_id name;`. */
#define GPROF_BACKEND_LOCK(name)                                        \
    extern GPROF_HIDDEN gprof_lock_id name;                             \
    __attribute__((constructor(101))) static void register_##name(void) \
    {                                                                   \
        (name) = gprof_lock_register();                                 \
    }                                                                   \
    gprof_lock_id name = GPROF_LOCK_BACKENDS

/* Goes before a call to a driver or to a user's callback, either of which may block or call gprof.
 * A debug build aborts if this thread holds a lock. It is an expression. */
#ifdef NDEBUG
#define gprof_assert_unlocked() ((void)0)
#else
void gprof_assert_unlocked(void);
#endif

/* A thread that holds a lock cannot be cancelled, and most locks hold off its signals too. If a
 * signal handler asks for one that its own thread has, gprof_lock() lets it in rather than hang,
 * and gprof_lock_by() fails at once. */
void gprof_lock(gprof_lock_id lock);
bool gprof_lock_by(gprof_lock_id lock, uint64_t deadline_ns);
void gprof_unlock(gprof_lock_id lock);

/* The same protections without a lock. They nest. Signals that an instruction raises get through.
 */
void gprof_hold_cancellation(void);
void gprof_release_cancellation(void);
void gprof_hold_signals(void);
void gprof_release_signals(void);

/* For exit(), which never returns to the code that a signal interrupted. Makes gprof_lock_by() fail
 * at once for each lock that this thread holds, and says whether there is any. */
bool gprof_locks_abandon(void);

/* Whether each lock in turn could be taken by the deadline. */
bool gprof_locks_are_usable(uint64_t deadline_ns);

/* For fork(). They leave out the recorder's lock, which is held across disk writes: a child drops
 * the whole recording instead. A lock that stays taken for seconds is left out too. */
void gprof_lock_all(void);
void gprof_unlock_all(void);
void gprof_locks_forked(void);

#define GPROF_NEVER UINT64_MAX

/* The gprof_now_ns() after so long, or GPROF_NEVER for a patience of GPROF_NEVER. */
uint64_t gprof_deadline(uint64_t patience_ns);

/* Sleeps while `*word` is `seen`, until a gprof_now_ns() deadline. May return early. False once
 * the deadline has passed. Unlike a condition variable, a futex needs no repair after fork(). */
bool gprof_await(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns);

/* Adds 1 to `*word` and wakes all who wait on it. Async-signal-safe. */
void gprof_signal(_Atomic uint32_t *word);

/* Wakes them and leaves the word alone. */
void gprof_nudge(_Atomic uint32_t *word);

/* Sleeps for at most so long. Unlike nanosleep(), it is no point of cancellation. */
void gprof_nap(uint64_t ns);

/* For a forked child: memory that a vanished thread may have been changing can be neither used nor
 * freed. This keeps it in sight of the host's leak checker. */
void gprof_leave_inherited(const void *memory);

#endif
