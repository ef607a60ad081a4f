#include "analysis/html/sample.h"

#define WINDOWS_WANTED 6

bool gprof_sample_wants(const gprof_sample *sample, int64_t start, int64_t duration)
{
    if (duration >= sample->long_ns) {
        return true;
    }
    const int64_t into_period = (int64_t)((uint64_t)start & (uint64_t)(sample->period_ns - 1));
    return sample->window_ns > 0 &&
           (into_period < sample->window_ns || into_period + duration > sample->period_ns);
}

static void tighten(gprof_sample *sample, int64_t span_ns)
{
    if (sample->long_ns == 0) {
        sample->long_ns = 1;
        sample->period_ns = 1;
        while (sample->period_ns < span_ns / (2 * WINDOWS_WANTED)) {
            sample->period_ns *= 2;
        }
        sample->window_ns = sample->period_ns;
    }
    size_t long_count = 0;
    for (size_t i = 0; i < sample->count; i++) {
        long_count += sample->slices[i].duration >= sample->long_ns;
    }
    if (long_count > GPROF_SAMPLE_CAPACITY / 3) {
        sample->long_ns *= 2;
    } else if (span_ns / sample->period_ns > WINDOWS_WANTED && sample->window_ns > 0) {
        sample->period_ns *= 2;
    } else {
        sample->window_ns /= 2;
    }

    size_t kept = 0;
    for (size_t i = 0; i < sample->count; i++) {
        if (gprof_sample_wants(sample, sample->slices[i].start, sample->slices[i].duration)) {
            sample->slices[kept++] = sample->slices[i];
        }
    }
    sample->count = kept;
}

void gprof_sample_add(gprof_sample *sample, const gprof_drawn *slice, int64_t span_ns)
{
    sample->slices[sample->count++] = *slice;
    if (sample->count == GPROF_SAMPLE_CAPACITY) {
        while (sample->count > GPROF_SAMPLE_CAPACITY / 8 * 7) {
            tighten(sample, span_ns);
        }
    }
}
