/* The analysis of one trace: it hands each record to the parts that want it. */
#ifndef GPROF_ANALYSIS_ANALYSIS_H
#define GPROF_ANALYSIS_ANALYSIS_H

#include "analysis/parts.h"

typedef struct gprof_analysis_setup {
    gprof_source source;
    size_t spare_threads;
    struct gprof_symbols *symbols;
    struct gprof_samples *samples; /* to fill, or NULL */
    const gprof_late_steps *late;  /* to set apart; if there are none, it looks for them */
} gprof_analysis_setup;

gprof_analysis *gprof_analysis_create(const gprof_analysis_setup *setup);

/* Takes records, the first of all being the trace's `process`. It stops after the `end`, when
 * `trace` becomes NULL, or before another trace's `process`. Returns how many it took. */
size_t gprof_analysis_take(gprof_analysis *analysis, const gprof_record *const *records,
                           size_t count);

/* Adds a later trace's analysis, which is then good for nothing but to be freed. Both have had
 * their `end`. */
void gprof_analysis_merge(gprof_analysis *analysis, gprof_analysis *from);

/* Returns the document, which the caller frees. */
cJSON *gprof_analysis_finish(gprof_analysis *analysis);

void gprof_analysis_free(gprof_analysis *analysis);

#endif
