/* The Radeon Compute Profiler's .atp format, version 3.2. */
#ifndef GPROF_EXPORT_ATP_H
#define GPROF_EXPORT_ATP_H

#include <gprof/sink.h>
#include <stdio.h>

/* Fills in a sink that writes to `out` when it is closed; until then it spools to temporary files.
 * `out` stays the caller's, who checks ferror() after `close`. Errors: LIMIT. */
gprof_status gprof_atp_sink(FILE *out, gprof_sink *sink);

#endif
