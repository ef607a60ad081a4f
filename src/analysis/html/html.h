/* The report as one self-contained page. One thread at a time may use a gprof_html. */
#ifndef GPROF_ANALYSIS_HTML_HTML_H
#define GPROF_ANALYSIS_HTML_HTML_H

#include <gprof/sink.h>
#include <stdio.h>

typedef struct gprof_html gprof_html;

/* Makes an empty page, which the caller frees, and the sink that draws its timeline. Give the sink
 * the records that the report gets, on the same clock; it has no `flush` or `close`. Its memory is
 * bounded, however many records come. Errors: LIMIT. */
gprof_status gprof_html_new(gprof_html **html, gprof_sink *sink);

/* Writes the page. `report_json` is the text that `report --json` prints. `out` stays the
 * caller's, who checks ferror(). Errors: LIMIT. */
gprof_status gprof_html_write(gprof_html *html, const char *report_json, FILE *out);

/* Ignores NULL. */
void gprof_html_free(gprof_html *html);

#endif
