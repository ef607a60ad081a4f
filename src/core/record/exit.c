#include "core/record/exit.h"

#include "core/base/error.h"
#include "core/base/worker.h"
#include "core/record/thread.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Time is counted in ticks of the wait, so that a process that was stopped has lost only one. */
#define TICK (50 * GPROF_MS)

static const struct {
    uint64_t still_ns; /* that the step may go without using the processor */
    uint64_t total_ns;
} limits[] = {
    [GPROF_EXIT_MODULES] = {GPROF_SECOND, 10 * GPROF_SECOND},
    [GPROF_EXIT_OUTPUTS] = {GPROF_EXIT_PATIENCE_NS + GPROF_SECOND, 60 * GPROF_SECOND},
};

/* Once something is known to be stuck, later steps probably are too, and get this much less time.
 */
#define HASTE 4

typedef struct runner {
    gprof_worker worker;
    char name[16];
    pid_t exiting_thread;
    void (*_Atomic step)(void);
    _Atomic uint32_t steps_done;
} runner;

/* One that is left behind with its step keeps its place. */
static runner runners[12];
static _Atomic size_t left_behind;
static _Atomic bool is_stuck;
static _Atomic bool has_begun;

static uint64_t run_step(void *context)
{
    runner *self = context;
    void (*step)(void) = atomic_exchange(&self->step, NULL);
    if (step) {
        gprof_thread_stand_in_for(self->exiting_thread);
        step();
        gprof_signal(&self->steps_done);
    }
    return GPROF_NEVER;
}

static runner *current(void)
{
    return &runners[GPROF_MIN(left_behind, GPROF_COUNT(runners) - 1)];
}

static _Atomic uint32_t starts;

static void start_current(void)
{
    gprof_worker_start(&current()->worker);
    gprof_signal(&starts);
}

/* A handler runs with its own signal blocked. */
static bool may_be_in_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    bool any = false;
    for (int number = 1; number < NSIG; number++) {
        any |= sigismember(&blocked, number) == 1;
    }
    return any;
}

/* Making a thread calls malloc(), so another of our threads is asked to do it. They may all be
 * busy, as with a slow disk, and then this thread does it if that is safe. */
static bool start_runner(runner *next)
{
    prctl(PR_GET_NAME, next->name);
    next->exiting_thread = gettid();
    next->worker.name = next->name;
    next->worker.run = run_step;
    next->worker.context = next;
    const bool is_safe = !is_stuck && !may_be_in_handler();
    const uint64_t patience =
        limits[GPROF_EXIT_OUTPUTS].still_ns / (is_safe || is_stuck ? 2 * HASTE : 1);
    const uint32_t seen = starts;
    uint64_t waited = 0;
    for (; starts == seen && waited < patience && gprof_workers_ask(start_current);
         waited += GPROF_MS) {
        gprof_await(&starts, seen, gprof_now_ns() + GPROF_MS);
    }
    gprof_workers_stop_asking();
    if (starts == seen && waited >= patience && is_safe) {
        start_current();
    } else if (starts == seen && waited >= patience) {
        is_stuck = true;
    }
    return gprof_worker_is_running(&next->worker);
}

static uint64_t processor_time(pthread_t thread)
{
    clockid_t clock = 0;
    struct timespec used = {0};
    if (pthread_getcpuclockid(thread, &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return (uint64_t)used.tv_sec * GPROF_SECOND + (uint64_t)used.tv_nsec;
}

static bool hand_over(runner *to, gprof_exit_work work, void (*step)(void))
{
    const uint64_t haste = is_stuck ? HASTE : 1;
    const uint32_t done = to->steps_done;
    to->step = step;
    gprof_worker_wake(&to->worker);
    uint64_t used = 0;
    for (uint64_t still = 0, total = 0;
         still < limits[work].still_ns / haste && total < limits[work].total_ns / haste;
         total += TICK) {
        const uint64_t deadline = gprof_now_ns() + TICK;
        while (to->steps_done == done && gprof_await(&to->steps_done, done, deadline)) {
        }
        if (to->steps_done != done) {
            return true;
        }
        const uint64_t before = used;
        used = processor_time(to->worker.thread);
        still = used == before ? still + TICK : 0;
    }
    return false;
}

void gprof_exit_step(gprof_exit_work work, void (*step)(void))
{
    GPROF_KEEP_ERRNO;
    has_begun = true;
    if (gprof_locks_abandon()) {
        is_stuck = true;
    }
    /* Our own threads take no signals, and a sink that calls exit() must be known for what it is.
     */
    runner *to = current();
    if (!gprof_on_worker() && (gprof_worker_is_running(&to->worker) || start_runner(to))) {
        if (!hand_over(to, work, step)) {
            is_stuck = true;
            left_behind++;
        }
    } else if (!is_stuck && gprof_locks_are_usable(gprof_now_ns() + GPROF_EXIT_PATIENCE_NS)) {
        step();
    } else {
        is_stuck = true;
    }
}

uint64_t gprof_callback_patience_ns(void)
{
    return has_begun ? GPROF_EXIT_PATIENCE_NS : GPROF_NEVER;
}

void gprof_exit_finish(void)
{
    if (!is_stuck && gprof_worker_is_running(&current()->worker)) {
        gprof_worker_stop(&current()->worker, gprof_now_ns() + GPROF_SECOND);
    }
}
