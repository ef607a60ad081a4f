#include "cli/dump/compare.h"

#include "core/base/escape.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* These tolerances allow for another order of summation, and for another driver's exp() or fused
 * multiply-add. The rounding error of a sum follows the size of its terms and not of its result,
 * hence `scaled`. `absolute` is only what underflow takes: fp16's least step, and the subnormals
 * that a device may flush to zero. */
static const gprof_tolerance defaults[GPROF_DTYPE_COUNT] = {
    [GPROF_DTYPE_FLOAT16] = {0x1p-24, 4e-3, 1e-3},
    [GPROF_DTYPE_BFLOAT16] = {FLT_MIN, 2e-2, 1e-2},
    [GPROF_DTYPE_FLOAT32] = {FLT_MIN, 1e-5, 1e-5},
    [GPROF_DTYPE_FLOAT64] = {DBL_MIN, 1e-10, 1e-12},
    /* One step of fp8 is all that a rounding can change. */
    [GPROF_DTYPE_FLOAT8_E4M3] = {0x1p-9, 0.125, 0},
    [GPROF_DTYPE_FLOAT8_E5M2] = {0x1p-16, 0.25, 0},
    [GPROF_DTYPE_FLOAT8_E4M3_FNUZ] = {0x1p-10, 0.125, 0},
    [GPROF_DTYPE_FLOAT8_E5M2_FNUZ] = {0x1p-17, 0.25, 0},
};

gprof_tolerance gprof_tolerance_for(const gprof_dump_diff_options *options, gprof_dtype a,
                                    gprof_dtype b)
{
    if (!gprof_dtype_is_float(a) && !gprof_dtype_is_float(b)) {
        return (gprof_tolerance){0};
    }
    const gprof_tolerance usual = defaults[defaults[a].relative > defaults[b].relative ? a : b];
    return (gprof_tolerance){
        .absolute = options->absolute < 0 ? usual.absolute : options->absolute,
        .relative = options->relative < 0 ? usual.relative : options->relative,
        .scaled = options->absolute < 0 ? usual.scaled : 0,
    };
}

bool gprof_values_agree(gprof_tolerance tolerance, double a, double b)
{
    if (!isfinite(a) || !isfinite(b)) {
        return a == b || (isnan(a) && isnan(b));
    }
    return fabs(a - b) <= tolerance.absolute + tolerance.relative * fabs(a);
}

static bool is_unwritten(const gprof_values *values, uint64_t index)
{
    return values->before && gprof_element_bits(values->dtype, values->before, index) ==
                                 gprof_element_bits(values->dtype, values->after, index);
}

/* 0 for an element that says nothing of the tensor's scale. */
static double magnitude(const gprof_values *a, const gprof_values *b, uint64_t index)
{
    const double value = fabs(gprof_element_value(a->dtype, a->after, index));
    return isfinite(value) && !(is_unwritten(a, index) && is_unwritten(b, index)) ? value : 0;
}

/* The median of the written magnitudes, rounded up to a power of two, so that outliers cannot hide
 * an error in the rest. A mask's value may fill most of a tensor, so the largest counts once. */
static double typical_magnitude(const gprof_values *a, const gprof_values *b, uint64_t count)
{
    enum {
        LEAST = DBL_MIN_EXP - DBL_MANT_DIG
    };
    uint64_t bins[DBL_MAX_EXP - LEAST + 1] = {0};
    uint64_t total = 0;
    double largest = 0;
    for (uint64_t index = 0; index < count; index++) {
        largest = fmax(largest, magnitude(a, b, index));
    }
    for (uint64_t index = 0; index < count; index++) {
        const double value = magnitude(a, b, index);
        if (value > 0 && value < largest) {
            bins[ilogb(value) - LEAST]++;
            total++;
        }
    }
    uint64_t seen = 0;
    for (int bin = 0; total > 0 && bin < (int)GPROF_COUNT(bins); bin++) {
        seen += bins[bin];
        if (2 * seen > total) {
            return fmin(ldexp(2, bin + LEAST), largest);
        }
    }
    /* With one magnitude alone, which may be a mask's among zeros, `relative` is enough. */
    return 0;
}

gprof_difference gprof_compare_values(gprof_tolerance tolerance, const gprof_values *a,
                                      const gprof_values *b, uint64_t count)
{
    gprof_difference difference = {0};
    if (tolerance.scaled > 0) {
        tolerance.absolute += tolerance.scaled * typical_magnitude(a, b, count);
    }
    /* A double cannot tell large 64-bit integers apart. */
    const bool by_bits = a->dtype == b->dtype && !gprof_dtype_is_float(a->dtype);
    for (uint64_t index = 0; index < count; index++) {
        const double x = gprof_element_value(a->dtype, a->after, index);
        const double y = gprof_element_value(b->dtype, b->after, index);
        const bool agrees = by_bits ? gprof_element_bits(a->dtype, a->after, index) ==
                                          gprof_element_bits(b->dtype, b->after, index)
                                    : gprof_values_agree(tolerance, x, y);
        if (agrees || (is_unwritten(a, index) && is_unwritten(b, index))) {
            continue;
        }
        const double error = isfinite(x) && isfinite(y) ? fabs(x - y) : INFINITY;
        if (difference.count++ == 0 || error > difference.error) {
            difference = (gprof_difference){difference.count, index, error, x, y};
        }
    }
    return difference;
}

void gprof_print_subject(const gprof_subject *subject)
{
    gprof_put_terminal(stdout, subject->kernel);
    if (subject->op) {
        fputs(" (op ", stdout);
        gprof_put_terminal(stdout, subject->ranges ? subject->ranges : subject->op);
    }
    if (subject->step != GPROF_NO_STEP) {
        printf("%sstep %" PRIu64, subject->op ? ", " : " (", subject->step);
    }
    fputs(subject->op || subject->step != GPROF_NO_STEP ? ")" : "", stdout);
}

void gprof_print_difference(const char *name, const gprof_layout *layout,
                            const gprof_difference *difference)
{
    const int digits = gprof_dtypes[layout->dtype].bytes == 8 ? 17 : 10;
    fputs("  ", stdout);
    gprof_put_terminal(stdout, name);
    printf(": %" PRIu64 " of %" PRIu64 " values differ; largest error %.6g at index %" PRIu64,
           difference->count, layout->count, difference->error, difference->index);
    uint64_t position[GPROF_TENSOR_RANK_MAX];
    gprof_layout_position(layout, difference->index, position);
    for (uint32_t axis = 0; layout->rank > 1 && axis < layout->rank; axis++) {
        printf("%s%" PRIu64 "%s", axis == 0 ? " [" : ", ", position[axis],
               axis + 1 == layout->rank ? "]" : "");
    }
    printf(" (%.*g against %.*g)\n", digits, difference->a, digits, difference->b);
}
