#include "analysis/stats.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OCTAVE_MEMORY (40 * GPROF_MIB)

typedef gprof_bucket bucket;

void gprof_octaves_free(gprof_octaves *octaves)
{
    while (octaves->first) {
        gprof_octave *next = octaves->first->next;
        free(octaves->first);
        octaves->first = next;
    }
}

gprof_octave *gprof_octave_new(gprof_octaves *octaves)
{
    if (octaves->count >= OCTAVE_MEMORY / sizeof(gprof_octave)) {
        octaves->exhausted = true;
        return NULL;
    }
    gprof_octave *octave = xcalloc(1, sizeof *octave);
    octave->next = octaves->first;
    octaves->first = octave;
    octaves->count++;
    return octave;
}

void gprof_histogram_merge(gprof_histogram *histogram, gprof_octaves *octaves,
                           const gprof_histogram *more)
{
    if (more->count == 0) {
        return;
    }
    histogram->min = histogram->count ? GPROF_MIN(histogram->min, more->min) : more->min;
    histogram->max = GPROF_MAX(histogram->max, more->max);
    histogram->count += more->count;
    histogram->incomplete |= more->incomplete;
    for (size_t i = 0; i < GPROF_OCTAVES; i++) {
        gprof_octave **octave = &histogram->octaves[i];
        if (!more->octaves[i]) {
            continue;
        }
        *octave = *octave ? *octave : gprof_octave_new(octaves);
        histogram->incomplete |= !*octave;
        for (size_t j = 0; *octave && j < GPROF_OCTAVE_BUCKETS; j++) {
            (*octave)->buckets[j].count += more->octaves[i]->buckets[j].count;
            (*octave)->buckets[j].sum += more->octaves[i]->buckets[j].sum;
        }
    }
}

gprof_histogram gprof_histogram_merged(const gprof_histogram *a, const gprof_histogram *b,
                                       gprof_octaves *octaves)
{
    if (a->count == 0 || b->count == 0) {
        return a->count ? *a : *b;
    }
    gprof_histogram sum = {0};
    gprof_histogram_merge(&sum, octaves, a);
    gprof_histogram_merge(&sum, octaves, b);
    return sum;
}

/* The next bucket that holds anything, from `*index` on, or NULL. */
static const bucket *next_bucket(const gprof_histogram *histogram, size_t *index)
{
    while (*index < GPROF_OCTAVES * GPROF_OCTAVE_BUCKETS) {
        const gprof_octave *octave = histogram->octaves[*index / GPROF_OCTAVE_BUCKETS];
        const bucket *place = octave ? &octave->buckets[*index % GPROF_OCTAVE_BUCKETS] : NULL;
        *index += octave ? 1 : GPROF_OCTAVE_BUCKETS;
        if (place && place->count) {
            return place;
        }
    }
    return NULL;
}

double gprof_histogram_at(const gprof_histogram *histogram, double fraction)
{
    const double rank = fraction * (double)histogram->count;
    uint64_t seen = 0;
    size_t index = 0;
    for (const bucket *place; !histogram->incomplete && (place = next_bucket(histogram, &index));) {
        seen += place->count;
        if ((double)seen >= rank) {
            return (double)place->sum / (double)place->count;
        }
    }
    return NAN;
}

uint64_t gprof_histogram_above(const gprof_histogram *histogram, double value)
{
    uint64_t count = 0;
    size_t index = 0;
    for (const bucket *place; (place = next_bucket(histogram, &index));) {
        count += (double)place->sum / (double)place->count > value ? place->count : 0;
    }
    return count;
}

double gprof_histogram_sum_above(const gprof_histogram *histogram, double value)
{
    double sum = 0;
    size_t index = 0;
    for (const bucket *place; (place = next_bucket(histogram, &index));) {
        sum += (double)place->sum > value * (double)place->count ? (double)place->sum : 0;
    }
    return sum;
}

static void write_quartiles(const gprof_histogram *histogram, cJSON *object)
{
    gprof_json_add_whole(object, "p25_ns", gprof_histogram_at(histogram, 0.25));
    gprof_json_add_whole(object, "p50_ns", gprof_histogram_at(histogram, 0.50));
    gprof_json_add_whole(object, "p75_ns", gprof_histogram_at(histogram, 0.75));
}

void gprof_histogram_write(const gprof_histogram *histogram, cJSON *object)
{
    gprof_json_add_whole(object, "min_ns", histogram->count ? (double)histogram->min : NAN);
    write_quartiles(histogram, object);
    gprof_json_add_whole(object, "p99_ns", gprof_histogram_at(histogram, 0.99));
    gprof_json_add_whole(object, "max_ns", histogram->count ? (double)histogram->max : NAN);
}

void gprof_times_merge(gprof_times *times, gprof_octaves *octaves, const gprof_times *more)
{
    times->total_ns += more->total_ns;
    gprof_histogram_merge(&times->histogram, octaves, &more->histogram);
}

gprof_times gprof_times_merged(const gprof_times *a, const gprof_times *b, gprof_octaves *octaves)
{
    return (gprof_times){a->total_ns + b->total_ns,
                         gprof_histogram_merged(&a->histogram, &b->histogram, octaves)};
}

void gprof_times_write(const gprof_times *times, double whole_ns, cJSON *object)
{
    const double total = (double)times->total_ns;
    gprof_json_add_count(object, "count", times->histogram.count);
    gprof_json_add_count(object, "total_ns", times->total_ns);
    gprof_json_add_real(object, "share", total / whole_ns);
    gprof_json_add_whole(object, "mean_ns", total / (double)times->histogram.count);
    gprof_histogram_write(&times->histogram, object);
}

/* `step` is the command's plus one, and so 0 outside any. */
void gprof_tally_draw(gprof_tally *tally, uint64_t step, double weight, double ns)
{
    if (step == 0 || step != tally->last_draw.step || weight != tally->last_draw.weight) {
        tally->drawn++;
        tally->last_draw.step = step;
        tally->last_draw.weight = weight;
        tally->last_draw.count = 0;
        tally->last_draw.ns = 0;
    }
    const double factor = weight * (weight - 1);
    const double count_before = tally->last_draw.count++;
    const double ns_before = tally->last_draw.ns;
    tally->last_draw.ns += ns;
    tally->stood_for += weight - 1;
    tally->stood_ns += (weight - 1) * ns;
    tally->variance[0] += factor * (2 * count_before + 1);
    tally->variance[1] += factor * (count_before * ns + ns_before + ns);
    tally->variance[2] += factor * (2 * ns_before + ns) * ns;
}

static double mean_left_out(const gprof_tally *tally)
{
    return tally->drawn ? tally->stood_ns / tally->stood_for
                        : (double)tally->measured_ns / (double)GPROF_MAX(tally->timed, 1);
}

uint64_t gprof_tally_left_out_ns(const gprof_tally *tally)
{
    return (uint64_t)llround(mean_left_out(tally));
}

void gprof_tally_merge(gprof_tally *tally, const gprof_tally *other)
{
    tally->count += other->count;
    tally->timed += other->timed;
    tally->sampled_out += other->sampled_out;
    tally->measured_ns += other->measured_ns;
    tally->drawn += other->drawn;
    tally->stood_for += other->stood_for;
    tally->stood_ns += other->stood_ns;
    for (size_t i = 0; i < GPROF_COUNT(tally->variance); i++) {
        tally->variance[i] += other->variance[i];
    }
}

uint64_t gprof_tally_total(const gprof_tally *tally)
{
    if (tally->sampled_out == 0 || tally->timed == 0) {
        return tally->measured_ns;
    }
    return tally->measured_ns +
           (uint64_t)llround(mean_left_out(tally) * (double)tally->sampled_out);
}

double gprof_tally_error(const gprof_tally *tally)
{
    if (tally->sampled_out == 0) {
        return 0;
    }
    if (tally->drawn < 3) {
        return NAN;
    }
    const double mean = tally->stood_ns / tally->stood_for;
    const double *sums = tally->variance;
    const double variance = fmax(sums[2] - 2 * mean * sums[1] + mean * mean * sums[0], 0);
    const double freedom = (double)tally->drawn - 1;
    const double student = 1.96 + 2.4 / freedom + 4.6 / (freedom * freedom);
    return student * sqrt(variance * (freedom + 1) / freedom) * (double)tally->sampled_out /
           tally->stood_for;
}

void gprof_tally_write(const gprof_tally *tally, double whole_ns, cJSON *object)
{
    const uint64_t total = gprof_tally_total(tally);
    const double counted = (double)(tally->timed + tally->sampled_out);
    gprof_json_add_count(object, "count", tally->count);
    gprof_json_add_count(object, "timed", tally->timed);
    gprof_json_add_count(object, "total_ns", total);
    gprof_json_add_real(object, "share", tally->timed ? (double)total / whole_ns : NAN);
    gprof_json_add_whole(object, "mean_ns", tally->timed ? (double)total / counted : NAN);
    gprof_json_add_bool(object, "estimated", tally->sampled_out > 0);
    gprof_json_add_whole(object, "error_ns", gprof_tally_error(tally));
}

static void add_open_steps(gprof_series *to, gprof_octaves *octaves, gprof_series *from)
{
    for (size_t slot = 0; slot < GPROF_COUNT(from->open); slot++) {
        if (from->open[slot].serial) {
            gprof_histogram_add(&to->histogram, octaves, from->open[slot].ns, 1);
        }
        from->open[slot].serial = 0;
    }
}

void gprof_series_merge(gprof_series *series, gprof_octaves *octaves, gprof_series *later)
{
    gprof_histogram_merge(&series->histogram, octaves, &later->histogram);
    add_open_steps(series, octaves, later);
    later->in_total = series;
}

void gprof_series_write(gprof_series *series, gprof_octaves *octaves, cJSON *object,
                        const char *key)
{
    add_open_steps(series, octaves, series);
    if (series->histogram.count == 0 || series->is_unknown) {
        gprof_json_add_text(object, key, NULL);
        return;
    }
    cJSON *inner = gprof_json_add_object(object, key);
    gprof_json_add_count(inner, "count", series->histogram.count);
    write_quartiles(&series->histogram, inner);
}

static uint64_t *score_at(const gprof_top *top, size_t index)
{
    return (uint64_t *)(void *)(top->items + index * top->item_size);
}

void *gprof_top_admit(gprof_top *top, uint64_t score)
{
    if (!top->items) {
        top->items = xcalloc(top->limit, top->item_size);
    }
    uint64_t *item = score_at(top, top->count < top->limit ? top->count++ : top->least);
    *item = score;
    for (size_t i = 0; top->count == top->limit && i < top->count; i++) {
        top->least = *score_at(top, i) < *score_at(top, top->least) ? i : top->least;
    }
    top->least_score = *score_at(top, top->least);
    return item;
}

static int by_score(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

void *gprof_top_finish(gprof_top *top)
{
    if (top->count) {
        qsort(top->items, top->count, top->item_size, by_score);
    }
    return top->items;
}
