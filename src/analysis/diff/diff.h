/* Compares runs: what got slower or faster, set against the error of that estimate.
 *
 * docs/diff.md gives the rules, and describes the document. */
#ifndef GPROF_ANALYSIS_DIFF_DIFF_H
#define GPROF_ANALYSIS_DIFF_DIFF_H

#include "analysis/diff/given.h"

extern const char *const gprof_diff_kind_names[GPROF_DIFF_KIND_COUNT];

/* The caller frees the document with cJSON_Delete(). */
cJSON *gprof_diff(const gprof_diff_runs *runs, const gprof_diff_options *options);

/* Whether the runs were compared, and nothing was found. */
bool gprof_diff_passes(const cJSON *document);

/* Without `all`, rows that did not change are only counted. */
void gprof_print_diff(FILE *out, const cJSON *document, bool all);

#endif
