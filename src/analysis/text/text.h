/* The report's document, as text for a page of 100 columns. */
#ifndef GPROF_ANALYSIS_TEXT_TEXT_H
#define GPROF_ANALYSIS_TEXT_TEXT_H

#include "analysis/document.h"

typedef struct gprof_text_options {
    uint32_t sections; /* a bit for each one asked for by name; 0 gives the short report */
    size_t rows;       /* of a table; 0 for the default */
} gprof_text_options;

/* The name of the section with this bit, or NULL past the last. */
const char *gprof_section_name(size_t bit);

/* Doubts come first, whatever the sections. The document gains a few keys for display. */
void gprof_print_report(FILE *out, cJSON *document, const gprof_text_options *options);

/* The report in a few lines. */
void gprof_print_brief(FILE *out, cJSON *document);

#endif
