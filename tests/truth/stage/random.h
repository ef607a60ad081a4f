/* Numbers from a seed, the same on every machine. */
#ifndef GPROF_TESTS_TRUTH_RANDOM_H
#define GPROF_TESTS_TRUTH_RANDOM_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* From 0 up to, but not including, 1. Any value of `state` is a seed. The method is SplitMix64. */
static inline double truth_uniform(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static inline unsigned truth_between(uint64_t *state, unsigned least, unsigned most)
{
    return least + (unsigned)(truth_uniform(state) * (most - least + 1));
}

static inline bool truth_chance(uint64_t *state, double chance)
{
    return truth_uniform(state) < chance;
}

/* With a mean of 0 and a standard deviation of 1. */
static inline double truth_normal(uint64_t *state)
{
    const double radius = sqrt(-2 * log(1 - truth_uniform(state)));
    return radius * cos(2 * M_PI * truth_uniform(state));
}

#endif
