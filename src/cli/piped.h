/* Finding a trace's steps and its warm-up may take a second reading, which a pipe does not give. */
#ifndef GPROF_CLI_PIPED_H
#define GPROF_CLI_PIPED_H

#include <gprof/trace.h>

/* As gprof_trace_open(), but it can be called again for a pipe: the first call copies all that the
 * pipe brings to a temporary file, which lasts until the program ends. */
gprof_status gprof_trace_open_repeatably(const char *path, gprof_trace **trace);

#endif
