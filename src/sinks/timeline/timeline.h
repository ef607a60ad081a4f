/* Turns records into tracks, slices, arrows and counters, for a timeline format to write. */
#ifndef GPROF_SINKS_TIMELINE_TIMELINE_H
#define GPROF_SINKS_TIMELINE_TIMELINE_H

#include "sinks/timeline/format.h"

#include <gprof/sink.h>

/* Fills in a sink that calls the format while it holds `out` with flockfile(). If it fails, `user`
 * is still the caller's. Errors: LIMIT. */
gprof_status gprof_timeline_sink(const gprof_timeline_format *format, void *user, FILE *out,
                                 gprof_sink *sink);

#endif
