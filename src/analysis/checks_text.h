/* The report's `checks`, for people. */
#ifndef GPROF_ANALYSIS_CHECKS_TEXT_H
#define GPROF_ANALYSIS_CHECKS_TEXT_H

#include "analysis/document.h"

/* How many launches were checked, and why the others were not, for the first `rows` reasons. */
void gprof_print_coverage(FILE *out, const cJSON *checks, const char *lead, size_t rows);

/* The likeliest cause alone, as `run` gives it. */
void gprof_print_likeliest_cause(FILE *out, const cJSON *checks);

/* The first `rows` chains, each from its cause to its last victim, and the masks. */
void gprof_print_chains(FILE *out, const cJSON *checks, size_t rows);

#endif
