/* Eight threads record many short ranges. Then it sleeps in one, and prints the times around it. */
#include <gprof/gprof.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

static void *record(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        GPROF_SCOPE("short");
    }
    return unused;
}

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void)
{
    pthread_t threads[8];
    const gprof_status status = gprof_enable_profiling(GPROF_PROFILING_HOST);
    for (int i = 0; i < 8; i++) {
        pthread_create(&threads[i], NULL, record, NULL);
    }
    for (int i = 0; i < 8; i++) {
        pthread_join(threads[i], NULL);
    }
    const long long before = now_ns();
    const gprof_range range = gprof_range_begin("sleep");
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    gprof_range_end(range);
    printf("%lld %lld\n", before, now_ns());
    return status;
}
