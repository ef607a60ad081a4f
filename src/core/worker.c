#include "core/worker.h"

#include "core/clock.h"
#include "core/error.h"

#include <signal.h>

#define LONGEST_NAP (2 * GPROF_MS)

/* Rises in a forked child, whose workers are all gone. */
static _Atomic uint32_t process_epoch = 1;

static _Thread_local const gprof_worker *this_worker;

bool gprof_spawn(pthread_t *thread, const char *name, void *(*run)(void *), void *context)
{
    GPROF_KEEP_ERRNO;
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const bool started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started) {
        pthread_setname_np(*thread, name);
    }
    return started;
}

static void *work(void *context)
{
    gprof_worker *worker = context;
    this_worker = worker;

    /* A thread that was stopped before it got here finds another in its place, or none. */
    gprof_lock(GPROF_LOCK_WORKERS);
    const uint32_t launch = worker->launches;
    const bool wanted =
        gprof_worker_is_running(worker) && pthread_equal(worker->thread, pthread_self());
    gprof_unlock(GPROF_LOCK_WORKERS);

    while (wanted) {
        const uint32_t wakes = worker->wakes;
        if (worker->launches != launch) {
            break;
        }
        const uint64_t due = worker->run(worker->context);
        while (worker->wakes == wakes && gprof_await(&worker->wakes, wakes, due)) {
        }
    }
    return NULL;
}

bool gprof_worker_start(gprof_worker *worker)
{
    gprof_lock(GPROF_LOCK_WORKERS);
    if (!gprof_worker_is_running(worker) &&
        gprof_spawn(&worker->thread, worker->name, work, worker)) {
        worker->epoch = process_epoch;
    }
    const bool running = gprof_worker_is_running(worker);
    gprof_unlock(GPROF_LOCK_WORKERS);
    return running;
}

void gprof_worker_wake(gprof_worker *worker)
{
    gprof_signal(&worker->wakes);
}

/* A thread's processor clock can be read only while the thread exists. */
static bool has_ended(pthread_t thread)
{
    clockid_t clock = 0;
    struct timespec used;
    return pthread_getcpuclockid(thread, &clock) != 0 || clock_gettime(clock, &used) != 0;
}

/* Joins the thread, or detaches it if it is still there at the deadline. */
static bool join_by(pthread_t thread, uint64_t deadline_ns)
{
    GPROF_KEEP_ERRNO;
    _Atomic uint32_t unchanging = 0;
    for (uint64_t nap = 20 * GPROF_US; !has_ended(thread); nap = GPROF_MIN(2 * nap, LONGEST_NAP)) {
        const uint64_t now = gprof_now_ns();
        if (now >= deadline_ns) {
            pthread_detach(thread);
            return false;
        }
        gprof_await(&unchanging, 0, now + nap);
    }
    pthread_join(thread, NULL);
    return true;
}

bool gprof_worker_stop(gprof_worker *worker, uint64_t deadline_ns)
{
    gprof_lock(GPROF_LOCK_WORKERS);
    const bool running = gprof_worker_is_running(worker);
    const pthread_t thread = worker->thread;
    worker->epoch = 0;
    worker->launches++;
    gprof_unlock(GPROF_LOCK_WORKERS);
    if (!running) {
        return true;
    }
    gprof_worker_wake(worker);

    if (pthread_equal(thread, pthread_self())) {
        pthread_detach(thread);
        return true;
    }
    return join_by(thread, deadline_ns);
}

bool gprof_worker_is_running(const gprof_worker *worker)
{
    return worker->epoch == process_epoch;
}

bool gprof_worker_is_self(const gprof_worker *worker)
{
    return this_worker == worker;
}

void gprof_workers_forked(void)
{
    process_epoch++;
}
