/* One trace on its way to a verb: opened, surveyed, decoded, and given its inferred steps.
 *
 * The reader gets the same records in the same batches, however many threads do that work.
 * Feeds share nothing, so each may be read on a thread of its own. */
#ifndef GPROF_CLI_FEED_H
#define GPROF_CLI_FEED_H

#include "core/base/common.h"

#include <gprof/record.h>

typedef struct gprof_feed gprof_feed;

/* Valid until the next one is taken. */
typedef struct gprof_portion {
    const gprof_record *const *records;
    size_t count;
    double progress;  /* the share of the trace that has been read, from 0 to 1 */
    const char *path; /* the first segment that could be opened */
} gprof_portion;

/* `segments` must outlast the feed. It starts up to `threads` threads, and has use for five.
 * Without any, each portion is decoded when it is taken. What the survey for steps has looked at is
 * kept, up to `keep_bytes`. Past that, the trace is decoded from its start again. */
gprof_feed *gprof_feed_start(const char *const *segments, size_t count, bool finds_steps,
                             size_t threads, size_t keep_bytes);

/* False once there is no more. What the records point to beyond their batch, such as their paths,
 * lasts until gprof_feed_finish(). */
bool gprof_feed_take(gprof_feed *self, gprof_portion *portion);

/* Frees a feed that has no more. Returns NULL, or why the trace could not be read, to be freed. */
char *gprof_feed_finish(gprof_feed *self);

#endif
