/* Comparisons with a word that another thread may change, for the hot path. Each is a relaxed load
 * and a comparison that is expected to hold. GCC never makes one x86 instruction of those two, so
 * these do. */
#ifndef GPROF_CORE_BASE_COMPARE_H
#define GPROF_CORE_BASE_COMPARE_H

#include "core/base/common.h"

#if defined(__x86_64__) && !defined(__clang__)
#define GPROF_RETURN_COMPARISON(word, relation, value, jump_unless) \
    __asm__ goto("cmp %1, %0; " jump_unless " %l2"                  \
                 : /* no output */                                  \
                 : "m"(*(const uint64_t *)(word)), "r"(value)       \
                 : "cc"                                             \
                 : otherwise);                                      \
    return true;                                                    \
    otherwise:                                                      \
    __attribute__((cold));                                          \
    return false
#else
#define GPROF_RETURN_COMPARISON(word, relation, value, jump_unless) \
    return GPROF_LIKELY(GPROF_LOAD(*(word)) relation(value))
#endif

GPROF_INLINE bool gprof_equals(const volatile _Atomic uint64_t *word, uint64_t value)
{
    GPROF_RETURN_COMPARISON(word, ==, value, "jne");
}

GPROF_INLINE bool gprof_exceeds(const volatile _Atomic uint64_t *word, uint64_t value)
{
    GPROF_RETURN_COMPARISON(word, >, value, "jbe");
}

#endif
