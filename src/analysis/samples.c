#include "analysis/samples.h"

#include <libiberty/libiberty.h>

#define MEASURE_LIMIT 32768
#define SPAN_LIMIT 256
#define SAMPLE_LIMIT 16384

void gprof_course_add(gprof_course *course, uint64_t position, double amount)
{
    for (; position >> course->shift >= GPROF_COURSE_BINS; course->shift++) {
        for (size_t i = 0; i < GPROF_COURSE_BINS; i++) {
            const bool is_kept = 2 * i < GPROF_COURSE_BINS;
            course->bins[i] = is_kept ? course->bins[2 * i] + course->bins[2 * i + 1] : 0;
        }
    }
    course->bins[position >> course->shift] += amount;
}

double gprof_course_sum(const gprof_course *course, uint64_t length, gprof_stretch stretch)
{
    if (!course || stretch.from >= GPROF_MIN(stretch.to, length)) {
        return 0;
    }
    double sum = 0;
    for (uint64_t bin = stretch.from >> course->shift; bin < GPROF_COURSE_BINS; bin++) {
        const uint64_t first = bin << course->shift;
        const uint64_t end = GPROF_MIN((bin + 1) << course->shift, length);
        if (first >= GPROF_MIN(stretch.to, length)) {
            break;
        }
        const uint64_t covered = GPROF_MIN(end, stretch.to) - GPROF_MAX(first, stretch.from);
        sum += course->bins[bin] * (double)covered / (double)(end - first);
    }
    return sum;
}

/* By hash, since every nth one would alias with whatever a program does every so often. */
static bool is_drawn(const gprof_sequence *sequence, uint64_t position)
{
    const uint64_t mask = (UINT64_C(1) << sequence->thinning) - 1;
    return (gprof_hash(&position, sizeof position, 0) & mask) == 0;
}

static void thin(gprof_sequence *sequence)
{
    sequence->thinning++;
    size_t kept = 0;
    for (size_t i = 0; i < sequence->sample_count; i++) {
        sequence->samples[kept] = sequence->samples[i];
        kept += is_drawn(sequence, sequence->samples[i].position);
    }
    sequence->sample_count = kept;
}

void gprof_sequence_add(gprof_sequence *sequence, uint64_t position, double time_ns,
                        double inside_ns)
{
    gprof_course_add(&sequence->time, position, time_ns);
    gprof_course_add(&sequence->inside, position, inside_ns);
    gprof_course_add(&sequence->rest, position, time_ns - inside_ns);
    if (!sequence->samples) {
        sequence->samples = xcalloc(SAMPLE_LIMIT, sizeof *sequence->samples);
    }
    while (sequence->sample_count == SAMPLE_LIMIT) {
        thin(sequence);
    }
    if (is_drawn(sequence, position)) {
        sequence->samples[sequence->sample_count++] = (gprof_sample){position, inside_ns};
    }
}

static void begin(gprof_samples *samples)
{
    *samples = (gprof_samples){0};
    samples->measures = GPROF_TABLE(gprof_measure, MEASURE_LIMIT);
    samples->spans = GPROF_TABLE(gprof_sequence, SPAN_LIMIT);
    samples->kinds = GPROF_TABLE(gprof_sequence, GPROF_STRATUM_LIMIT);
    samples->stratum_names = GPROF_TABLE(gprof_sequence, GPROF_STRATUM_LIMIT - 1);
}

gprof_samples *gprof_samples_create(void)
{
    gprof_samples *samples = xmalloc(sizeof *samples);
    begin(samples);
    return samples;
}

static void clear_sequences(gprof_table *table)
{
    GPROF_TABLE_EACH (gprof_sequence, sequence, table) {
        free(sequence->samples);
    }
    gprof_table_clear(table);
}

void gprof_samples_empty(gprof_samples *samples)
{
    GPROF_TABLE_EACH (gprof_measure, measure, &samples->measures) {
        cJSON_Delete(measure->names);
        for (size_t i = 0; i < GPROF_STRATUM_LIMIT; i++) {
            free(measure->by_step[i]);
        }
    }
    gprof_table_clear(&samples->measures);
    clear_sequences(&samples->spans);
    clear_sequences(&samples->kinds);
    clear_sequences(&samples->stratum_names);
    begin(samples);
}

void gprof_samples_free(gprof_samples *samples)
{
    gprof_samples_empty(samples);
    free(samples);
}

void *gprof_samples_find(const gprof_table *table, const char *name)
{
    void *row = gprof_map_find(&table->rows, name, strlen(name));
    return row || !table->other || strcmp(name, table->other->name) != 0 ? row : table->other;
}
