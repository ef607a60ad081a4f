/* The timeline in Perfetto's protobuf format. */
#ifndef GPROF_EXPORT_PERFETTO_H
#define GPROF_EXPORT_PERFETTO_H

#include <gprof/sink.h>
#include <stdio.h>

/* As the sinks in sinks/formats.h. It spools to a temporary file, and a failure of that is as in
 * output.h. Errors: LIMIT. */
gprof_status gprof_perfetto_sink(FILE *out, gprof_sink *sink);

#endif
