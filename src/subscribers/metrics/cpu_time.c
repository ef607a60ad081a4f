#include "subscribers/metrics/cpu_time.h"

#include "core/base/clock.h"
#include "core/base/worker.h"

#define THREAD_LIMIT 64

typedef struct readings {
    size_t count;
    struct {
        clockid_t clock;
        uint64_t ns;
    } threads[THREAD_LIMIT];
} readings;

static readings last;
static uint64_t total_ns;

static uint64_t last_reading_ns(clockid_t clock)
{
    for (size_t i = 0; i < last.count; i++) {
        if (last.threads[i].clock == clock) {
            return last.threads[i].ns;
        }
    }
    return 0;
}

uint64_t gprof_workers_cpu_ns(void)
{
    if (!gprof_lock_by(GPROF_LOCK_WORKERS, gprof_now_ns() + GPROF_SECOND)) {
        return total_ns;
    }
    readings now = {0};
    for (const gprof_living *thread = gprof_roster.living; thread && now.count < THREAD_LIMIT;
         thread = thread->next) {
        clockid_t clock = 0;
        struct timespec used;
        /* A worker that still counts as running has not been joined, so its handle is good. */
        if (gprof_worker_is_running(thread->worker) &&
            pthread_getcpuclockid(thread->worker->thread, &clock) == 0 &&
            clock_gettime(clock, &used) == 0) {
            const uint64_t ns = (uint64_t)used.tv_sec * GPROF_SECOND + (uint64_t)used.tv_nsec;
            total_ns += ns - GPROF_MIN(last_reading_ns(clock), ns);
            now.threads[now.count].clock = clock;
            now.threads[now.count++].ns = ns;
        }
    }
    gprof_unlock(GPROF_LOCK_WORKERS);
    last = now;
    return total_ns;
}

void gprof_workers_cpu_forked(void)
{
    last.count = 0;
    total_ns = 0;
}
