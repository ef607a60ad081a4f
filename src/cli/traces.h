/* Replays the traces that a verb was given. */
#ifndef GPROF_CLI_TRACES_H
#define GPROF_CLI_TRACES_H

#include "cli/scope.h"
#include "offline/source.h"

#include <gprof/sink.h>

/* Writes each trace to the sink, from its `process` record to its `end`, and does not close the
 * sink. `*source` describes the trace whose records the sink is getting, and is filled before the
 * first of them; it may be NULL. Times are left as they were recorded.
 *
 * A file that cannot be read gets one line on stderr, and the others are still replayed. A file
 * that is named twice is read once. The segments of one recording are one trace. If stderr is a
 * terminal, long work shows progress there. Returns GPROF_EXIT_OK, or GPROF_EXIT_FINDING if any
 * file was bad. */
int gprof_replay_traces(const char *const *paths, size_t count, const gprof_sink *sink,
                        gprof_source *source);

/* The same, as a report sees them: with steps inferred where none are marked, with notes that say
 * so and when start-up ends, and narrowed to the scope, which may be NULL. Records that went this
 * way once come out the same a second time. A scope that holds nothing is explained like a bad
 * file. */
int gprof_replay_within(const char *const *paths, size_t count, const gprof_scope *scope,
                        const gprof_sink *sink, gprof_source *source);

/* The same into a report, which can take several traces side by side. */
struct gprof_report;
int gprof_replay_into(const char *const *paths, size_t count, const gprof_scope *scope,
                      struct gprof_report *report);

/* How many threads a replay may use in all. Until this is called, it is one for each processor that
 * the process may run on. */
void gprof_replay_limit_threads(size_t count);

#endif
