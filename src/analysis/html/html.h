/* The report as one self-contained page. */
#ifndef GPROF_ANALYSIS_HTML_HTML_H
#define GPROF_ANALYSIS_HTML_HTML_H

#include "analysis/html/overview.h"

#include <cjson/cJSON.h>

/* Writes the page round the report's document. The caller checks ferror(). */
void gprof_html_write(const gprof_overview *timeline, FILE *out, const cJSON *report);

#endif
