/* What the HSA tests share. */
#ifndef GPROF_TESTS_HSA_CHECKS_H
#define GPROF_TESTS_HSA_CHECKS_H

#include "../core/core.h"
#include "hsa/fixture/gpu.h"

#define HSA_SUITE(name) CORE_SUITE(name)

#define WORK (GPROF_PROFILING_DEVICE | GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE)

#define COMPANION GPROF_BUILD_DIR "/lib/gprof/libgprof_hsa.so"

static inline size_t count_timed(const records *all, gprof_record_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += all->items[i].kind == kind && all->items[i].flags & GPROF_FLAG_TIMED;
    }
    return count;
}

static inline uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline ran run_well(const char *command)
{
    const ran result = run("%s", command);
    cr_assert_eq(result.status, 0, "%s gave %d:\n%s", command, result.status, result.err);
    return result;
}

#endif
