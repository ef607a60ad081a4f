/* One trace on its way to a verb: opened, surveyed for steps, and decoded ahead of its reader.
 *
 * The reader gets the same records in the same batches, whether or not a thread does that work. */
#ifndef GPROF_CLI_FEED_H
#define GPROF_CLI_FEED_H

#include "analysis/steps/survey.h"

typedef struct gprof_feed gprof_feed;

/* Valid until the next one is taken. */
typedef struct gprof_portion {
    const gprof_record *const *records;
    size_t count;
    double progress;        /* the share of the trace that has been read, from 0 to 1 */
    const gprof_plan *plan; /* empty unless the feed finds steps */
    const char *path;       /* the first segment that could be opened */
} gprof_portion;

/* `segments` must outlast the feed. Without a thread, each portion is decoded when it is taken. */
gprof_feed *gprof_feed_start(const char *const *segments, size_t count, bool finds_steps,
                             bool wants_thread);

/* False once there is no more. What the records point to beyond their batch, such as their paths,
 * lasts until gprof_feed_finish(). */
bool gprof_feed_take(gprof_feed *self, gprof_portion *portion);

/* Frees a feed that has no more. Returns NULL, or why the trace could not be read, to be freed. */
char *gprof_feed_finish(gprof_feed *self);

#endif
