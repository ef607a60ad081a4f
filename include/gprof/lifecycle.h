/* Start-up, configuration, flushing and shutdown. */
#ifndef GPROF_LIFECYCLE_H
#define GPROF_LIFECYCLE_H

#include "base.h"

GPROF_BEGIN_DECLS

/* Zero it, then set `size`. Later fields win over earlier ones, and the operator's environment
 * wins over all of them. */
typedef struct gprof_options {
    size_t size;             /* sizeof(gprof_options) */
    const char *config_file; /* a JSON config's path */
    const char *config_json; /* a JSON config's text */
    const char *output;      /* the trace's path; %p is the pid, %h the host, %r the rank */
    uint64_t profiling;      /* switches to turn on */
    uint64_t dump;
} gprof_options;

/* Attaches to the drivers. Call it before making queues, so that they can be timed. NULL means
 * the defaults. Calls are counted; only the first one's options apply, and not even those if the
 * application has already turned a switch on without an init.
 * Errors: ARGUMENT, CONFIG, IO (a switch is on and the output is unwritable), CONFLICT, STATE.
 * GPROF_PARTIAL as for gprof_enable_profiling(). */
GPROF_API gprof_status gprof_init(const gprof_options *options) GPROF_OR(GPROF_OK);

/* Delivers all that was recorded, and every command that has finished, to the trace file and
 * the sinks. It does not wait for the device. Inside a sink it does not wait for sinks.
 * Errors: IO (the trace could not be written), TIMEOUT (a sink is stuck), and a sink's own. */
GPROF_API gprof_status gprof_flush(void) GPROF_OR(GPROF_OK);

/* Copies the absolute path of the trace that is being written or, after a shutdown, of the last
 * one. It differs from `output` where that has a %p, or names a file that already existed. A
 * `capacity` of 4096 always suffices. After a failure the path is "".
 * Errors: ARGUMENT, STATE (there is no trace file), LIMIT (the path does not fit), TIMEOUT. */
GPROF_API gprof_status gprof_output_path(char *path, size_t capacity)
    GPROF_OR(GPROF_ERROR_UNSUPPORTED);

/* Has the flight recorder write out the last seconds, with a mark that gives the reason, which may
 * be NULL. Does nothing unless `flight.keep_ms` is set. Async-signal-safe; cannot fail. */
GPROF_API void gprof_trigger(const char *reason) GPROF_OR_NOTHING;

/* Undoes one gprof_init(). The last one turns every switch off, completes the trace, removes the
 * sinks and detaches. It also runs at exit, and does nothing if gprof is not running.
 * If the application started gprof without an init, or the caller is a shared library and somebody
 * else has turned a switch on, the last one only flushes and removes the callback sinks and
 * subscribers that came with its init; a further, unmatched one ends it all.
 * Errors: as gprof_flush(); gprof has shut down all the same. */
GPROF_API gprof_status gprof_shutdown(void) GPROF_OR(GPROF_OK);

/* Apply a JSON config, all of it or none; keys that it leaves out keep their values. They
 * initialise on first use. Errors: as gprof_init(). */
GPROF_API gprof_status gprof_configure_file(const char *path) GPROF_OR(GPROF_OK);
GPROF_API gprof_status gprof_configure_json(const char *text) GPROF_OR(GPROF_OK);

GPROF_END_DECLS

#endif
