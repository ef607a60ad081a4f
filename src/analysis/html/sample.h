/* The slices that a page draws one by one. */
#ifndef GPROF_ANALYSIS_HTML_SAMPLE_H
#define GPROF_ANALYSIS_HTML_SAMPLE_H

#include "core/base/common.h"

#define GPROF_SAMPLE_CAPACITY 60000

typedef struct gprof_drawn {
    int64_t start; /* from the page's zero */
    int64_t duration;
    int64_t step;   /* -1 if it has none */
    int64_t amount; /* a range's depth, a copy's bytes or a counter's value */
    uint32_t track;
    uint32_t name;
    uint32_t op;
} gprof_drawn;

/* Zero is an empty sample. It holds every slice that lasts `long_ns` or more, or that overlaps the
 * first `window_ns` of a period. Both limits only ever get stricter, so no slice that meets today's
 * limits was dropped earlier. */
typedef struct gprof_sample {
    int64_t long_ns;   /* 0 while it holds all */
    int64_t period_ns; /* a power of two, as is the window */
    int64_t window_ns;
    size_t count;
    gprof_drawn slices[GPROF_SAMPLE_CAPACITY];
} gprof_sample;

bool gprof_sample_wants(const gprof_sample *sample, int64_t start, int64_t duration);

/* Adds a slice that meets the sample's limits. `span_ns` is how long the timeline is so far. */
void gprof_sample_add(gprof_sample *sample, const gprof_drawn *slice, int64_t span_ns);

#endif
