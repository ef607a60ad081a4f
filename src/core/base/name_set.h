/* A set of names, by which steps that the host gave no kind are told apart: in the report, in the
 * metrics and by the flight recorder. */
#ifndef GPROF_CORE_BASE_NAME_SET_H
#define GPROF_CORE_BASE_NAME_SET_H

#include "core/base/common.h"

#define GPROF_NAME_SET_WORDS 16

/* Two steps are much alike from this likeness on. */
#define GPROF_ALIKE 0.5

/* It has a bit for each name, by a hash of the name's number. */
typedef struct gprof_name_set {
    uint64_t words[GPROF_NAME_SET_WORDS];
} gprof_name_set;

GPROF_INLINE unsigned gprof_name_set_bit(uint32_t name)
{
    return (unsigned)(name * UINT64_C(0x9e3779b97f4a7c15) /
                      (UINT64_MAX / (UINT64_C(64) * GPROF_NAME_SET_WORDS) + 1));
}

GPROF_INLINE void gprof_name_set_add(gprof_name_set *set, uint32_t name)
{
    const unsigned bit = gprof_name_set_bit(name);
    set->words[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* The share of their names that both sets have: 1 if they are equal, 0 if they have none in common.
 */
GPROF_INLINE double gprof_name_set_likeness(const gprof_name_set *one, const gprof_name_set *other)
{
    int both = 0;
    int all = 0;
    for (size_t i = 0; i < GPROF_NAME_SET_WORDS; i++) {
        both += 2 * __builtin_popcountll(one->words[i] & other->words[i]);
        all += __builtin_popcountll(one->words[i]) + __builtin_popcountll(other->words[i]);
    }
    return all ? (double)both / all : 1;
}

#endif
