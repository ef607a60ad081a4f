/* Compares two reports: what got slower or faster, set against the noise within the runs.
 *
 * docs/report.md describes the document. */
#ifndef GPROF_ANALYSIS_DIFF_H
#define GPROF_ANALYSIS_DIFF_H

#include "analysis/document.h"

/* X(kind) */
#define GPROF_DIFF_KINDS(X) \
    X(step)                 \
    X(kernel)               \
    X(op)                   \
    X(memory)

typedef enum gprof_diff_kind {
#define GPROF_DIFF_CONSTANT(kind) gprof_diff_##kind,
    GPROF_DIFF_KINDS(GPROF_DIFF_CONSTANT)
#undef GPROF_DIFF_CONSTANT
    GPROF_DIFF_KIND_COUNT
} gprof_diff_kind;

extern const char *const gprof_diff_kind_names[GPROF_DIFF_KIND_COUNT];

typedef struct gprof_diff_options {
    double threshold; /* the least change that counts, as a share of the first run's value */
    uint32_t judged;  /* a bit for each kind that can be a regression */
} gprof_diff_options;

/* The caller frees the document with cJSON_Delete(). */
cJSON *gprof_diff(const cJSON *a, const cJSON *b, const gprof_diff_options *options);

/* Without `all`, rows that did not change are only counted. */
void gprof_print_diff(FILE *out, const cJSON *document, bool all);

#endif
