#include "subscribers/dump/format/scan.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

#define BLOCK_BYTES 1024

/* The width that both SSE2 and NEON have. The scan is bound by memory, so more gains nothing. */
typedef uint64_t vector __attribute__((vector_size(16)));

unsigned gprof_bad_kinds(const gprof_bad_values *bad)
{
    unsigned kinds = 0;
    for (unsigned kind = 0; kind < GPROF_BAD_KINDS; kind++) {
        kinds |= bad->count[kind] ? 1u << kind : 0;
    }
    return kinds;
}

uint64_t gprof_bad_count(const gprof_bad_values *bad, unsigned kinds)
{
    uint64_t count = 0;
    for (unsigned kind = 0; kind < GPROF_BAD_KINDS; kind++) {
        count += kinds >> kind & 1 ? bad->count[kind] : 0;
    }
    return count;
}

uint64_t gprof_bad_first(const gprof_bad_values *bad, unsigned kinds)
{
    uint64_t first = UINT64_MAX;
    for (unsigned kind = 0; kind < GPROF_BAD_KINDS; kind++) {
        if (kinds >> kind & 1 && bad->count[kind]) {
            first = GPROF_MIN(first, bad->first[kind]);
        }
    }
    return first;
}

unsigned gprof_bad_kind_at(gprof_dtype dtype, const void *data, uint64_t index)
{
    const uint64_t bits = gprof_element_bits(dtype, data, index);
    const uint64_t exponent = gprof_dtypes[dtype].exponent;
    const uint64_t sign = UINT64_C(1) << (8 * gprof_dtypes[dtype].bytes - 1);
    if (dtype == GPROF_DTYPE_FLOAT8_E4M3) {
        return (bits | sign) == UINT8_MAX ? 1u << GPROF_BAD_NAN : 0;
    }
    if (dtype == GPROF_DTYPE_FLOAT8_E4M3_FNUZ || dtype == GPROF_DTYPE_FLOAT8_E5M2_FNUZ) {
        return bits == sign ? 1u << GPROF_BAD_NAN : 0;
    }
    if (exponent == 0 || (bits & exponent) != exponent) {
        return 0;
    }
    const gprof_bad_kind infinity = bits & sign ? GPROF_BAD_NEGATIVE : GPROF_BAD_POSITIVE;
    return 1u << ((bits & ~sign) == exponent ? infinity : GPROF_BAD_NAN);
}

/* Most fp8 types do not mark bad values by their exponent, so these go one by one. */
static gprof_bad_values scan_fp8(gprof_dtype dtype, const uint8_t *data, const uint8_t *other,
                                 uint64_t count)
{
    gprof_bad_values bad = {0};
    for (uint64_t index = 0; index < count; index++) {
        const unsigned bit = gprof_bad_kind_at(dtype, data, index);
        if (bit && !(other && other[index] == data[index]) &&
            bad.count[__builtin_ctz(bit)]++ == 0) {
            bad.first[__builtin_ctz(bit)] = index;
        }
    }
    return bad;
}

static uint64_t in_every_lane(uint64_t bits, uint32_t bytes)
{
    for (uint32_t width = 8 * bytes; width < 64; width *= 2) {
        bits |= bits << width;
    }
    return bits;
}

/* Adding 1 to an exponent of all ones carries into the sign bit, and no further. So one loop of
 * integer operations serves every type, and raises no floating-point exception in the host. */
static bool block_has_bad(const uint8_t *block, uint64_t exponents, uint64_t ones)
{
    vector carries = {0};
#pragma GCC unroll 8
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(vector)) {
        vector lanes;
        memcpy(&lanes, block + at, sizeof lanes);
        carries |= (lanes & exponents) + ones;
    }
    return ((carries[0] | carries[1]) & (exponents + ones)) != 0;
}

/* Inlined with a constant `bytes`, so that each width gets plain loads. */
GPROF_INLINE void count_bad(gprof_bad_values *bad, const uint8_t *data, const uint8_t *other,
                            uint64_t from, uint64_t to, uint64_t exponent, size_t bytes)
{
    const uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
    for (uint64_t index = from; index < to; index++) {
        uint64_t bits = 0;
        memcpy(&bits, data + index * bytes, bytes);
        if ((bits & exponent) != exponent ||
            (other && memcmp(&bits, other + index * bytes, bytes) == 0)) {
            continue;
        }
        const gprof_bad_kind infinity = bits & sign ? GPROF_BAD_NEGATIVE : GPROF_BAD_POSITIVE;
        const gprof_bad_kind kind = (bits & ~sign) == exponent ? infinity : GPROF_BAD_NAN;
        if (bad->count[kind]++ == 0) {
            bad->first[kind] = index;
        }
    }
}

gprof_bad_values gprof_scan(gprof_dtype dtype, const void *data, const void *other, uint64_t count)
{
    gprof_bad_values bad = {0};
    const uint64_t exponent = gprof_dtypes[dtype].exponent;
    const uint32_t bytes = gprof_dtypes[dtype].bytes;
    if (exponent && bytes == 1) {
        return scan_fp8(dtype, data, other, count);
    }
    const uint64_t exponents = in_every_lane(exponent, bytes);
    const uint64_t ones = in_every_lane(exponent & (0 - exponent), bytes);
    const uint64_t per_block = BLOCK_BYTES / bytes;

    for (uint64_t from = 0; exponent && from < count; from += per_block) {
        const uint64_t to = GPROF_MIN(from + per_block, count);
        const uint8_t *block = (const uint8_t *)data + from * bytes;
        if (to - from == per_block && !block_has_bad(block, exponents, ones)) {
            continue;
        }
        if (bytes == 2) {
            count_bad(&bad, data, other, from, to, exponent, 2);
        } else if (bytes == 4) {
            count_bad(&bad, data, other, from, to, exponent, 4);
        } else {
            count_bad(&bad, data, other, from, to, exponent, 8);
        }
    }
    return bad;
}

gprof_statistics gprof_statistics_of(const gprof_layout *layout, const void *data)
{
    gprof_statistics statistics = {
        .min = INFINITY,
        .max = -INFINITY,
        .bad = gprof_scan(layout->dtype, data, NULL, layout->count),
        .hash = gprof_hash(data, layout->bytes, 0),
    };
    /* The squares of doubles need the wider exponent. */
    long double sum = 0;
    long double squares = 0;
    uint64_t finite = 0;
    for (uint64_t index = 0; index < layout->count; index++) {
        const double value = gprof_element_value(layout->dtype, data, index);
        if (isfinite(value)) {
            statistics.min = GPROF_MIN(statistics.min, value);
            statistics.max = GPROF_MAX(statistics.max, value);
            sum += value;
            squares += (long double)value * value;
            finite++;
        }
    }
    if (finite == 0) {
        statistics.min = statistics.max = statistics.mean = statistics.norm = NAN;
    } else {
        statistics.mean = (double)(sum / finite);
        statistics.norm = (double)sqrtl(squares);
    }
    return statistics;
}
