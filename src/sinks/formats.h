/* The formats that can be written live as well as from a trace. */
#ifndef GPROF_SINKS_FORMATS_H
#define GPROF_SINKS_FORMATS_H

#include <gprof/sink.h>
#include <stdio.h>

/* Each fills in a sink that writes to `out`, which stays the caller's: after the sink's `close` it
 * checks ferror() and closes it. A sink may be given several traces in a row. Errors: LIMIT. */
gprof_status gprof_jsonl_sink(FILE *out, gprof_sink *sink);
gprof_status gprof_chrome_sink(FILE *out, gprof_sink *sink);

#endif
