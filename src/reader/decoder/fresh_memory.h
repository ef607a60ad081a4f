/* Getting memory ready for a record, in less time than the plain calls take. */
#ifndef GPROF_READER_DECODER_FRESH_MEMORY_H
#define GPROF_READER_DECODER_FRESH_MEMORY_H

#include "core/base/common.h"

#include <string.h>

/* A large memset() compiles to a string instruction, which is slow. Of small ones, the compiler
 * also leaves out those that are then overwritten. */
GPROF_INLINE void gprof_zero(void *bytes, size_t size)
{
#pragma GCC unroll 32
    for (size_t at = 0; at < size; at += 16) {
        memset((char *)bytes + at, 0, GPROF_MIN(size - at, 16));
    }
}

/* Asks for cache lines that will soon be written. Another core has read them, and it takes as long
 * as several records do for that one to give them up. */
GPROF_INLINE void gprof_claim_lines(const char *bytes, size_t size)
{
#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += 64) {
#if defined(__x86_64__)
        __asm__("prefetchw %0" : : "m"(bytes[at])); /* the builtin would only ask to read them */
#else
        __builtin_prefetch(bytes + at, 1);
#endif
    }
}

#endif
