/* A timeline of bounded size, for the page to draw.
 *
 * While the slices fit, it holds them all. After that it holds the long ones, and all of those in
 * evenly spaced windows of time; each track's buckets give the load everywhere else. */
#ifndef GPROF_ANALYSIS_HTML_OVERVIEW_H
#define GPROF_ANALYSIS_HTML_OVERVIEW_H

#include "core/base/json.h"
#include "offline/source.h"

#include <gprof/sink.h>

typedef struct gprof_overview gprof_overview;

/* `source` is read at each `process` record, and must outlast the replay. One thread at a time may
 * use the result. If memory runs out, the program ends with a message. */
gprof_overview *gprof_overview_create(const gprof_source *source);

/* Give this sink what the report's sink gets. It has no `close`. */
gprof_sink gprof_overview_sink(gprof_overview *self);

/* Writes the members of the JSON object that timeline.js reads. */
void gprof_overview_write(const gprof_overview *self, gprof_json_writer *out);
void gprof_overview_free(gprof_overview *self);

#endif
