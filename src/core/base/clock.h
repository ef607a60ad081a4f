/* Ticks, which are cheap to read, and anchors, which tie them to CLOCK_MONOTONIC. */
#ifndef GPROF_CORE_BASE_CLOCK_H
#define GPROF_CORE_BASE_CLOCK_H

#include "core/base/common.h"

#include <time.h>

#define GPROF_US UINT64_C(1000)
#define GPROF_MS (1000 * GPROF_US)
#define GPROF_SECOND (1000 * GPROF_MS)

typedef struct gprof_anchor {
    uint64_t ticks;
    uint64_t ns;
} gprof_anchor;

/* Set once, before the first gprof_thread exists: the kernel itself keeps time by the counter. */
extern GPROF_HIDDEN bool gprof_clock_uses_counter;

void gprof_clock_setup(void);

/* CLOCK_MONOTONIC. Async-signal-safe. */
uint64_t gprof_now_ns(void);

/* CLOCK_REALTIME. */
uint64_t gprof_wall_ns(void);

struct timespec gprof_timespec(uint64_t ns);

GPROF_INLINE uint64_t gprof_cycle_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
#error "gprof supports x86-64 and aarch64"
#endif
}

GPROF_INLINE uint64_t gprof_ticks(void)
{
    return GPROF_LIKELY(gprof_clock_uses_counter) ? gprof_cycle_counter() : gprof_now_ns();
}

/* The processor may read its counter ahead of earlier instructions, such as the taking of a lock.
 * This does not, for records whose order across threads matters to the nanosecond. */
GPROF_INLINE uint64_t gprof_ticks_in_order(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#else
    __asm__ volatile("isb" ::: "memory");
#endif
    return gprof_ticks();
}

gprof_anchor gprof_clock_anchor(void);

/* The anchor taken at set-up, before any tick that a record holds. */
gprof_anchor gprof_clock_origin(void);

/* The time from one reading of gprof_ticks() to a later one. Cheap. */
uint64_t gprof_ticks_between_ns(uint64_t from, uint64_t to);

/* Converts recent ticks at run time. It takes an anchor, so it is not for the hot path. */
uint64_t gprof_ticks_to_ns(uint64_t ticks);

#endif
