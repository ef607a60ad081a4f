/* Small macros that every folder uses. */
#ifndef GPROF_CORE_BASE_COMMON_H
#define GPROF_CORE_BASE_COMMON_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPROF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GPROF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GPROF_MAX(a, b) ((a) > (b) ? (a) : (b))

#define GPROF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GPROF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GPROF_INLINE static inline __attribute__((always_inline))
#define GPROF_COLD __attribute__((cold, noinline))
#define GPROF_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* On a declaration, this lets hot paths reach a global without going through the GOT. */
#define GPROF_HIDDEN __attribute__((visibility("hidden")))

#define GPROF_LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define GPROF_STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

#define GPROF_KIB ((size_t)1024)
#define GPROF_MIB (1024 * GPROF_KIB)

static inline void gprof_restore_errno(const int *saved)
{
    errno = *saved;
}

/* Restores errno when the block ends. */
#define GPROF_KEEP_ERRNO \
    const int gprof_saved_errno __attribute__((cleanup(gprof_restore_errno), unused)) = errno

/* A number that only this thread has, read in one instruction. Async-signal-safe. */
GPROF_INLINE uintptr_t gprof_thread_pointer(void)
{
    uintptr_t pointer;
#if defined(__x86_64__)
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
#else
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer;
}

#endif
