/* The report as one self-contained page. One thread at a time may use a gprof_html. */
#ifndef GPROF_ANALYSIS_HTML_HTML_H
#define GPROF_ANALYSIS_HTML_HTML_H

#include "offline/source.h"

#include <cjson/cJSON.h>
#include <gprof/sink.h>
#include <stdio.h>

/* Its memory is bounded, however many records come. If memory runs out, the program ends with a
 * message. */
typedef struct gprof_overview gprof_html;

/* `source` is read at each `process` record, and must outlast the replay. */
gprof_html *gprof_html_create(const gprof_source *source);

/* The sink that draws the timeline: give it what the report's sink gets. It has no `close`. */
gprof_sink gprof_html_sink(gprof_html *html);

/* Writes the page round the report's document. The caller checks ferror(). */
void gprof_html_write(const gprof_html *html, FILE *out, const cJSON *report);

/* Ignores NULL. */
void gprof_html_free(gprof_html *html);

#endif
