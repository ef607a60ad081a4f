/* The sinks of a running process. Each has a queue of blocks, a decoder and a thread of its own. */
#ifndef GPROF_SINKS_LIVE_H
#define GPROF_SINKS_LIVE_H

#include "core/base/common.h"

#include <gprof/sink.h>
#include <limits.h>

/* The public functions, once gprof runs. */
gprof_status gprof_sinks_add(const gprof_sink *sink, uint64_t *id);
gprof_status gprof_sinks_add_file(gprof_file_format format, const char *pattern, uint64_t *id);

/* Waits until each sink has taken what is in its queue, or has made no progress for so long.
 * Errors: TIMEOUT, IO (a file sink could not write), and a sink's own. */
gprof_status gprof_sinks_flush(uint64_t patience_ns);

/* Removes every sink, with the same patience. */
gprof_status gprof_sinks_remove_all(uint64_t patience_ns);

/* The same for the host's own, leaving those that write files. */
void gprof_sinks_remove_callbacks(uint64_t patience_ns);

/* The path of that sink's file, or "". */
void gprof_sinks_path(uint64_t id, char path[PATH_MAX]);

void gprof_sinks_set_queue_limit(size_t bytes);
void gprof_sinks_forked(void);

/* For the built-in sinks. One that has an `output` takes blocks itself, and has no thread. */
typedef struct gprof_sink_parts {
    gprof_sink sink;
    struct gprof_output *output;
    const char *path;
    gprof_status (*check)(void *user); /* IO if a write has failed. Runs under a lock */
    void (*release)(void *user); /* after `close` and the last `check`, if the sink was added */
    void (*abandon)(void *user); /* in a forked child, in place of `close` */
} gprof_sink_parts;

gprof_status gprof_sinks_add_parts(const gprof_sink_parts *parts, uint64_t *id);

#endif
