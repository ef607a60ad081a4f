#include "core/base/worker.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/last_thread.h"

#include <sys/syscall.h>
#include <unistd.h>
#include <utlist.h>

#define LONGEST_NAP (2 * GPROF_MS)

/* Rises in a forked child, whose workers are all gone. */
static _Atomic uint32_t process_epoch = 1;

static _Thread_local const gprof_worker *this_worker;

static void (*_Atomic asked_favour)(void);

static void do_favour(void)
{
    void (*favour)(void) = GPROF_LOAD(asked_favour) ? atomic_exchange(&asked_favour, NULL) : NULL;
    if (favour) {
        favour();
    }
}

/* False if `run` is due. */
static bool sleep_until(gprof_worker *worker, uint32_t wakes, uint64_t due)
{
    if (due != GPROF_NEVER || !worker->listens) {
        return gprof_await(&worker->wakes, wakes, due);
    }
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, GPROF_WORKER_SIGNAL);
    siginfo_t sender = {0};
    worker->listener = (uint64_t)process_epoch << 32 | (uint32_t)gettid();
    if (worker->wakes == wakes && !asked_favour) {
        sigwaitinfo(&wanted, &sender);
    }
    worker->listener = 0;
    return sender.si_code <= 0; /* the kernel's own codes are positive */
}

static void wake_listener(const gprof_worker *worker)
{
    const uint64_t listener = worker->listener;
    if (listener >> 32 == process_epoch) {
        GPROF_KEEP_ERRNO;
        syscall(SYS_tgkill, getpid(), (pid_t)listener, GPROF_WORKER_SIGNAL);
    }
}

static void *work(void *context)
{
    gprof_worker *worker = context;
    this_worker = worker;
    gprof_hold_signals(); /* for good, which saves each lock its system calls */
    gprof_living self = {.worker = worker, .id = gettid()};

    /* A thread that was stopped before it got here finds another in its place, or none. */
    gprof_lock(GPROF_LOCK_WORKERS);
    gprof_roster.starting--;
    LL_PREPEND(gprof_roster.living, &self);
    const uint32_t epoch = process_epoch;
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
        do {
            do_favour();
        } while (worker->wakes == wakes && sleep_until(worker, wakes, due));
    }

    gprof_lock(GPROF_LOCK_WORKERS);
    if (epoch == process_epoch) {
        LL_DELETE(gprof_roster.living, &self);
    }
    gprof_unlock(GPROF_LOCK_WORKERS);
    return NULL;
}

bool gprof_worker_start(gprof_worker *worker)
{
    gprof_lock(GPROF_LOCK_WORKERS);
    if (!gprof_worker_is_running(worker) &&
        gprof_spawn(&worker->thread, worker->name, work, worker)) {
        worker->epoch = process_epoch;
        gprof_roster.starting++;
        gprof_last_thread_guard(!this_worker);
    }
    const bool running = gprof_worker_is_running(worker);
    gprof_unlock(GPROF_LOCK_WORKERS);
    return running;
}

void gprof_worker_wake(gprof_worker *worker)
{
    gprof_signal(&worker->wakes);
    wake_listener(worker);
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
    for (uint64_t nap = 20 * GPROF_US; !has_ended(thread); nap = GPROF_MIN(2 * nap, LONGEST_NAP)) {
        if (gprof_now_ns() >= deadline_ns) {
            pthread_detach(thread);
            return false;
        }
        gprof_nap(nap);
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

bool gprof_on_worker(void)
{
    return this_worker != NULL;
}

bool gprof_workers_exist(void)
{
    if (!gprof_lock_by(GPROF_LOCK_WORKERS, gprof_now_ns() + GPROF_SECOND)) {
        return true;
    }
    const bool any = gprof_roster.living || gprof_roster.starting != 0;
    gprof_unlock(GPROF_LOCK_WORKERS);
    return any;
}

bool gprof_workers_ask(void (*favour)(void))
{
    if (!gprof_lock_by(GPROF_LOCK_WORKERS, gprof_now_ns() + GPROF_SECOND)) {
        return false;
    }
    const bool any = gprof_roster.living || gprof_roster.starting != 0;
    asked_favour = any ? favour : NULL;
    void (*interrupt)(void) = NULL;
    for (gprof_living *thread = gprof_roster.living; thread; thread = thread->next) {
        gprof_nudge(&thread->worker->wakes);
        wake_listener(thread->worker);
        interrupt = interrupt ? interrupt : thread->worker->interrupt;
    }
    gprof_unlock(GPROF_LOCK_WORKERS);
    if (interrupt) {
        interrupt();
    }
    return any;
}

void gprof_workers_stop_asking(void)
{
    asked_favour = NULL;
}

void gprof_workers_forked(void)
{
    gprof_roster.living = NULL;
    gprof_roster.starting = 0;
    asked_favour = NULL;
    process_epoch++;
}
