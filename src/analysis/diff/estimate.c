#include "analysis/diff/estimate.h"

#include <math.h>

/* Two values say next to nothing of their spread. */
#define FEWEST_BLOCKS 2.5

/* That so many blocks all lie on one side of the truth has a chance of 1 in 256. */
#define BOUNDING_BLOCKS 8

/* Blocks that follow each other more closely than this are a trend, whose error has no end. */
#define MOST_CORRELATION 0.8

size_t gprof_block_count(uint64_t steps)
{
    enum {
        STEPS_OF_A_BLOCK = 3
    };
    const uint64_t wanted = GPROF_MAX(steps / STEPS_OF_A_BLOCK, BOUNDING_BLOCKS);
    return (size_t)GPROF_MIN(GPROF_MIN(wanted, steps), GPROF_BLOCK_LIMIT);
}

/* The chance that Student's t lies within a bound whose angle, atan(t / sqrt(freedom)), is given.
 * For whole degrees of freedom that is a finite series in the angle's cosine. */
static double chance_within(double angle, unsigned freedom)
{
    const bool is_odd = freedom % 2;
    const double cosine = cos(angle);
    double term = is_odd ? cosine : 1;
    double sum = 0;
    for (unsigned power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double gprof_estimate_noise(const gprof_estimate *estimate, double chance)
{
    if (!(estimate->error > 0)) {
        return estimate->error;
    }
    double low = 0;
    double high = M_PI_2;
    for (int i = 0; i < 32; i++) {
        const double middle = (low + high) / 2;
        *(chance_within(middle, estimate->freedom) < 1 - 2 * chance ? &low : &high) = middle;
    }
    return estimate->error * sqrt(estimate->freedom) * tan(high);
}

/* By how much the variance of a mean grows because each residual resembles the one before it. */
static double inflation(const double *residuals, size_t count, double squares)
{
    double products = 0;
    for (size_t i = 1; i < count; i++) {
        products += residuals[i] * residuals[i - 1];
    }
    /* Residuals sum to 0, which lowers their correlation by 1 / count. */
    const double correlation = fmin(products / squares + 1 / (double)count, MOST_CORRELATION);
    return correlation > 0 ? (1 + correlation) / (1 - correlation) : 1;
}

/* The error of a ratio of sums, from the blocks' residuals. */
static void take_error_from_blocks(gprof_estimate *estimate, const gprof_blocks *given)
{
    const double *a = given->blocks[0];
    const double *b = given->blocks[1];
    double sums[2] = {0};
    double a_squares = 0;
    for (size_t i = 0; i < given->count; i++) {
        sums[0] += a[i];
        sums[1] += b[i];
        a_squares += a[i] * a[i];
    }
    /* What happens in only a few blocks is measured only so many times. */
    const double effective = sums[0] * sums[0] / a_squares;
    if (!(effective >= FEWEST_BLOCKS)) {
        return;
    }
    double residuals[GPROF_BLOCK_LIMIT];
    double squares = 0;
    double least = INFINITY;
    double most = -INFINITY;
    size_t filled = 0;
    for (size_t i = 0; i < given->count; i++) {
        residuals[i] = b[i] - sums[1] / sums[0] * a[i];
        squares += residuals[i] * residuals[i];
        filled += a[i] > 0;
        least = fmin(least, b[i] / a[i] - 1);
        most = fmax(most, b[i] / a[i] - 1);
    }
    const double variance = squares > 0 ? squares * effective / (effective - 1) *
                                              inflation(residuals, given->count, squares)
                                        : 0;
    const double sampling = hypot(given->sampling_error[0], given->sampling_error[1]);
    estimate->error = hypot(sqrt(variance) / sums[0], sampling * estimate->b / estimate->a);
    estimate->swing = effective * sqrt(squares / (effective - 1)) / sums[0];
    estimate->freedom = (unsigned)lround(effective) - 1;
    if (filled >= BOUNDING_BLOCKS && sampling == 0) {
        estimate->least = least;
        estimate->most = most;
    }
}

typedef struct side {
    double count;
    double mean;
    double squares; /* of the runs' distances from the mean, as shares of it */
} side;

/* A kernel that some runs lack took no time in those. */
static side sum_up(const double *figures, size_t count)
{
    side result = {.count = (double)count, .mean = NAN};
    for (size_t i = 0; i < count; i++) {
        if (!isnan(figures[i])) {
            result.mean = fmax(result.mean, 0) + figures[i] / result.count;
        }
    }
    for (size_t i = 0; i < count && result.mean > 0; i++) {
        result.squares += pow(fmax(figures[i], 0) / result.mean - 1, 2);
    }
    return result;
}

gprof_estimate gprof_estimate_from(const gprof_diff_runs *runs, const gprof_blocks *blocks)
{
    const side a = sum_up(blocks->figures, runs->first_of_b);
    const side b = sum_up(blocks->figures + runs->first_of_b, runs->count - runs->first_of_b);
    gprof_estimate estimate = {a.mean, b.mean, NAN, 0, -INFINITY, INFINITY, 0};
    if (!(a.mean > 0) || isnan(b.mean)) {
        return estimate;
    }
    if (runs->count == 2) {
        take_error_from_blocks(&estimate, blocks);
    } else {
        estimate.freedom = (unsigned)runs->count - 2;
        const double variance = (a.squares + b.squares) / estimate.freedom;
        estimate.error = b.mean / a.mean * sqrt(variance * (1 / a.count + 1 / b.count));
    }
    return estimate;
}
