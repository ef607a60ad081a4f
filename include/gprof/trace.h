/* Reading a trace file. Needs neither gprof_init() nor a driver. One thread at a time may use a
 * gprof_trace; different ones are independent. */
#ifndef GPROF_TRACE_H
#define GPROF_TRACE_H

#include "sink.h"

GPROF_BEGIN_DECLS

typedef struct gprof_trace gprof_trace;

/* Opens a trace, and the rings that a killed process left beside it. The caller closes it.
 * Errors: ARGUMENT, IO, FORMAT (no trace), UNSUPPORTED (a later version), LIMIT. */
GPROF_API gprof_status gprof_trace_open(const char *path, gprof_trace **trace)
    GPROF_OR(GPROF_ERROR_UNSUPPORTED);

/* Gives the next batch, valid until the next call; `*count` is 0 after the `end` record. Damage is
 * no error: it comes as a note, among all that is still readable. Errors: ARGUMENT, LIMIT. */
GPROF_API gprof_status gprof_trace_next(gprof_trace *trace, const gprof_record *const **records,
                                        size_t *count) GPROF_OR(GPROF_ERROR_UNSUPPORTED);

/* Writes the remaining records to a sink, on this thread. It does not close the sink, which can
 * so take several traces. If the sink's `check` stops it, it returns that status, and the trace
 * can be read on from the next batch. Errors: as gprof_trace_next(), and the sink's own. */
GPROF_API gprof_status gprof_trace_replay(gprof_trace *trace, const gprof_sink *sink)
    GPROF_OR(GPROF_ERROR_UNSUPPORTED);

/* How much of the file has been read, from 0 to 1. Cannot fail. */
GPROF_API double gprof_trace_progress(const gprof_trace *trace) GPROF_OR(1.0);

/* Frees the trace and its last batch. Ignores NULL. */
GPROF_API void gprof_trace_close(gprof_trace *trace) GPROF_OR_NOTHING;

GPROF_END_DECLS

#endif
