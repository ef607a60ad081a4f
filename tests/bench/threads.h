/* For cases in which several threads record at once. An operation is one on each thread, so such a
 * case's figure is what each thread pays. */
#ifndef GPROF_TESTS_BENCH_THREADS_H
#define GPROF_TESTS_BENCH_THREADS_H

#include "bench/bench.h"

#include <pthread.h>
#include <sched.h>

#define BENCH_THREADS 8

typedef struct bench_share {
    size_t thread;
    uint64_t operations;
} bench_share;

/* Runs `work` on each thread, with a bench_share. */
static inline void bench_on_threads(void *(*work)(void *share), uint64_t operations)
{
    pthread_t threads[BENCH_THREADS];
    bench_share shares[BENCH_THREADS];
    for (size_t i = 0; i < BENCH_THREADS; i++) {
        shares[i] = (bench_share){i, operations};
        if (pthread_create(&threads[i], NULL, work, &shares[i]) != 0) {
            bench_fail("cannot start a thread");
        }
    }
    for (size_t i = 0; i < BENCH_THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

/* For a case's `skip`. */
static inline const char *bench_too_few_cores(void)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores) > BENCH_THREADS ? NULL : "it needs more than 8 cores";
}

#endif
