/* A thread of ours: it blocks all signals, and sleeps until it is due or woken. */
#ifndef GPROF_CORE_BASE_WORKER_H
#define GPROF_CORE_BASE_WORKER_H

#include "core/base/lock.h"
#include "core/base/roster.h"

#include <signal.h>

/* For the kernel to wake one worker with. Nothing else uses this signal, so waiting for it takes
 * none of the host's. It needs no handler, since it only ever goes to a thread that blocks it. */
#define GPROF_WORKER_SIGNAL SIGSTKFLT

/* Set the fields above the gap and zero the rest. In a forked child every worker counts as stopped.
 * No worker keeps the process alive after the host's last thread has ended. */
typedef struct gprof_worker {
    const char *name; /* at most 15 bytes */
    /* Does one round of work, and returns the gprof_now_ns() of the next, or GPROF_NEVER. */
    uint64_t (*run)(void *context);
    void *context;
    void (*interrupt)(void); /* optional: ends a sleep inside `run` */
    bool listens; /* GPROF_WORKER_SIGNAL also ends a sleep with no time set; `run` may change it */

    pthread_t thread;
    _Atomic uint32_t wakes;
    _Atomic uint32_t epoch;    /* of the process in which it runs; 0 while stopped */
    _Atomic uint32_t launches; /* a thread ends when this is no longer its own number */
    _Atomic uint64_t listener; /* epoch << 32 | the thread's id, while it waits for that signal */
} gprof_worker;

/* Starts the thread unless it runs. `run` is called at once. False if there is no thread to be had.
 */
bool gprof_worker_start(gprof_worker *worker);

/* Has `run` called again soon. A system call, but async-signal-safe and free of locks. */
void gprof_worker_wake(gprof_worker *worker);

/* Ends the thread and waits for it, so hold no lock that `run` takes. From inside `run` it does
 * not wait. False if the thread was left behind, still inside `run`, at the deadline. */
bool gprof_worker_stop(gprof_worker *worker, uint64_t deadline_ns);

bool gprof_worker_is_running(const gprof_worker *worker);
bool gprof_worker_is_self(const gprof_worker *worker);

bool gprof_on_worker(void);
bool gprof_workers_exist(void);

/* Asks the first worker that is free to call `favour`. It allocates nothing. Repeat it until the
 * favour is done, and then stop asking. False if there is no worker to ask. */
bool gprof_workers_ask(void (*favour)(void));
void gprof_workers_stop_asking(void);

void gprof_workers_forked(void);

#endif
