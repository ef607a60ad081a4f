/* Sums, estimates and percentiles of durations, in bounded memory. */
#ifndef GPROF_ANALYSIS_STATS_H
#define GPROF_ANALYSIS_STATS_H

#include "analysis/document.h"

#include <gprof/record.h>

#define GPROF_OCTAVES 40
#define GPROF_OCTAVE_BITS 5
#define GPROF_OCTAVE_BUCKETS (1 << GPROF_OCTAVE_BITS)

typedef struct gprof_bucket {
    uint64_t count;
    uint64_t sum;
} gprof_bucket;

typedef struct gprof_octave {
    gprof_bucket buckets[GPROF_OCTAVE_BUCKETS];
    struct gprof_octave *next;
} gprof_octave;

/* The memory that many histograms share. Zero it to begin. */
typedef struct gprof_octaves {
    gprof_octave *first;
    size_t count;
    bool exhausted;
} gprof_octaves;

/* NULL once that memory is used up. */
gprof_octave *gprof_octave_new(gprof_octaves *octaves);

void gprof_octaves_free(gprof_octaves *octaves);

/* A percentile is the mean of the values in its bucket, so within 3.2% of the true one. */
typedef struct gprof_histogram {
    uint64_t count;
    uint64_t min;
    uint64_t max;
    bool incomplete; /* the shared memory ran out, so it has no percentiles */
    gprof_octave *octaves[GPROF_OCTAVES];
} gprof_histogram;

GPROF_INLINE void gprof_histogram_add(gprof_histogram *histogram, gprof_octaves *octaves,
                                      uint64_t value, uint64_t weight)
{
    if (GPROF_UNLIKELY(value < histogram->min || histogram->count == 0)) {
        histogram->min = value;
    }
    if (GPROF_UNLIKELY(value > histogram->max)) {
        histogram->max = value;
    }
    histogram->count += weight;

    /* Octave 0 has a bucket for each small value, and the last bucket takes all beyond 4 hours. */
    const uint64_t largest = (UINT64_C(1) << (GPROF_OCTAVES + GPROF_OCTAVE_BITS - 1)) - 1;
    const uint64_t capped = GPROF_MIN(value, largest);
    const unsigned shift =
        (63 ^ (unsigned)__builtin_clzll(capped | GPROF_OCTAVE_BUCKETS)) - GPROF_OCTAVE_BITS;
    const uint64_t leading = capped >> shift;
    gprof_octave **octave = &histogram->octaves[shift + leading / GPROF_OCTAVE_BUCKETS];
    if (GPROF_UNLIKELY(!*octave) && !(*octave = gprof_octave_new(octaves))) {
        histogram->incomplete = true;
        return;
    }
    gprof_bucket *place = &(*octave)->buckets[leading % GPROF_OCTAVE_BUCKETS];
    place->count += weight;
    place->sum += value * weight;
}

void gprof_histogram_merge(gprof_histogram *histogram, gprof_octaves *octaves,
                           const gprof_histogram *more);

/* The values of both. The result may share their buckets, so it is only to be read. */
gprof_histogram gprof_histogram_merged(const gprof_histogram *a, const gprof_histogram *b,
                                       gprof_octaves *octaves);

/* By nearest rank. NAN if it is empty or incomplete. */
double gprof_histogram_at(const gprof_histogram *histogram, double fraction);

/* How many values lie in buckets whose mean is above `value`, and their sum. */
uint64_t gprof_histogram_above(const gprof_histogram *histogram, double value);
double gprof_histogram_sum_above(const gprof_histogram *histogram, double value);

/* Adds min_ns, p25_ns, p50_ns, p75_ns, p99_ns and max_ns. */
void gprof_histogram_write(const gprof_histogram *histogram, cJSON *object);

/* Durations that were all measured. */
typedef struct gprof_times {
    uint64_t total_ns;
    gprof_histogram histogram;
} gprof_times;

/* Adds `count` durations that took `ns` together. */
GPROF_INLINE void gprof_times_add(gprof_times *times, gprof_octaves *octaves, uint64_t ns,
                                  uint64_t count)
{
    times->total_ns += ns;
    gprof_histogram_add(&times->histogram, octaves, count > 1 ? ns / count : ns, count);
}

void gprof_times_merge(gprof_times *times, gprof_octaves *octaves, const gprof_times *more);

gprof_times gprof_times_merged(const gprof_times *a, const gprof_times *b, gprof_octaves *octaves);

/* Adds count, total_ns, its share of `whole_ns`, mean_ns and the percentiles. */
void gprof_times_write(const gprof_times *times, double whole_ns, cJSON *object);

/* Commands, of which an overhead budget may have timed only some. One that was timed with chance
 * 1/w stands for w - 1 of those left out, whose number is known: that gives a ratio estimate.
 * Those of a step that was timed whole were drawn together, and are one draw to the error. */
typedef struct gprof_tally {
    uint64_t count;
    uint64_t timed;
    uint64_t sampled_out;
    uint64_t measured_ns;
    uint64_t drawn;     /* how many draws timed any by chance */
    double stood_for;   /* the sum of w - 1 */
    double stood_ns;    /* the sum of (w - 1) d */
    double variance[3]; /* the sums of w (w - 1) times n n, n d and d d, for draws of n */
    struct {
        uint64_t step; /* plus one */
        double weight;
        double count;
        double ns;
    } last_draw;
} gprof_tally;

/* What a tally needs to know of a command. */
typedef struct gprof_timing {
    uint64_t ns;
    uint64_t weight;
    uint64_t step;
    uint32_t flags;
} gprof_timing;

GPROF_INLINE gprof_timing gprof_timing_of(const gprof_record *command)
{
    return (gprof_timing){command->end_ns - command->start_ns, command->command.weight,
                          command->step, command->flags};
}

void gprof_tally_draw(gprof_tally *tally, uint64_t step, double weight, double ns);

GPROF_INLINE void gprof_tally_count(gprof_tally *tally, gprof_timing command)
{
    tally->count++;
    if (GPROF_LIKELY(command.flags & GPROF_FLAG_TIMED)) {
        tally->timed++;
        tally->measured_ns += command.ns;
        if (GPROF_UNLIKELY(command.weight > 1)) {
            gprof_tally_draw(tally, command.step + 1, (double)command.weight, (double)command.ns);
        }
    } else if (command.flags & GPROF_FLAG_SAMPLED_OUT) {
        tally->sampled_out++;
        /* A step that has one left out was not timed whole. */
        if (tally->last_draw.step == command.step + 1) {
            tally->last_draw.step = 0;
        }
    }
}

GPROF_INLINE void gprof_tally_add(gprof_tally *tally, const gprof_record *command)
{
    gprof_tally_count(tally, gprof_timing_of(command));
}

/* The mean, so far, of the commands that stand for those which the budget left out. */
uint64_t gprof_tally_left_out_ns(const gprof_tally *tally);

/* A command's time or, if the budget left it out, that mean. */
GPROF_INLINE uint64_t gprof_tally_estimate(const gprof_tally *tally, const gprof_record *command)
{
    if (GPROF_LIKELY(command->flags & GPROF_FLAG_TIMED)) {
        return command->end_ns - command->start_ns;
    }
    return command->flags & GPROF_FLAG_SAMPLED_OUT ? gprof_tally_left_out_ns(tally) : 0;
}

void gprof_tally_merge(gprof_tally *tally, const gprof_tally *other);

/* The measured time, plus the estimate for those that were sampled out. */
uint64_t gprof_tally_total(const gprof_tally *tally);

/* Half the width of the total's 95% interval: 0 if it is exact, NAN if too few were timed. */
double gprof_tally_error(const gprof_tally *tally);

/* Adds count, timed, total_ns, share, mean_ns, estimated and error_ns. */
void gprof_tally_write(const gprof_tally *tally, double whole_ns, cJSON *object);

/* The time that one kernel or op takes in each step. Two steps are summed at once, since the end
 * of one's work can mingle with the beginning of the next's. */
typedef struct gprof_series {
    struct {
        uint64_t serial;
        uint64_t ns;
    } open[2];
    gprof_histogram histogram;
    const struct gprof_series *in_total; /* that it was merged into */
    bool is_unknown; /* it took in several of one trace's, whose sums for each step are not kept */
} gprof_series;

/* Returns the sum so far of the step with this serial number, which is not 0. */
GPROF_INLINE uint64_t gprof_series_add(gprof_series *series, gprof_octaves *octaves,
                                       uint64_t serial, uint64_t ns)
{
    const __auto_type open = &series->open[serial % 2];
    if (open->serial != serial) {
        if (open->serial) {
            gprof_histogram_add(&series->histogram, octaves, open->ns, 1);
        }
        open->serial = serial;
        open->ns = 0;
    }
    return open->ns += ns;
}

void gprof_series_merge(gprof_series *series, gprof_octaves *octaves, gprof_series *later);

/* Ends it, and adds an object of count and quartiles, or null if it was in no step. */
void gprof_series_write(gprof_series *series, gprof_octaves *octaves, cJSON *object,
                        const char *key);

/* Keeps the `limit` items with the largest scores. Zero it, then set the first two. */
typedef struct gprof_top {
    size_t item_size; /* an item begins with its uint64_t score */
    size_t limit;
    size_t count;
    size_t least; /* once it is full: which item has the lowest score */
    uint64_t least_score;
    char *items;
} gprof_top;

void *gprof_top_admit(gprof_top *top, uint64_t score);

/* Room for an item with this score, to be filled at once, or NULL if the score is too low. */
GPROF_INLINE void *gprof_top_offer(gprof_top *top, uint64_t score)
{
    return score <= top->least_score && top->count == top->limit ? NULL
                                                                 : gprof_top_admit(top, score);
}

/* Sorts the items, highest first, and returns them. The caller frees them, and offers no more. */
void *gprof_top_finish(gprof_top *top);

#endif
