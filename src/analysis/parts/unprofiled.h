/* Plays a trace again without gprof's costs, to learn which of them made the run longer.
 *
 * Each host thread and each device has a lead: how much earlier it would have come to the same
 * point without gprof. docs/own-cost.md gives the rules. */
#ifndef GPROF_ANALYSIS_PARTS_UNPROFILED_H
#define GPROF_ANALYSIS_PARTS_UNPROFILED_H

#include "core/base/common.h"

#include <gprof/record.h>

typedef struct gprof_unprofiled gprof_unprofiled;

/* What one command adds to the time that the run would have saved. */
typedef struct gprof_saving {
    uint64_t ns;
    uint64_t idle_ns; /* what its device would not have idled just before it */
    uint64_t wait_ns; /* of `ns`, gprof's work in the wait before it */
    uint64_t wait_tag;
} gprof_saving;

gprof_unprofiled *gprof_unprofiled_new(void);
void gprof_unprofiled_free(gprof_unprofiled *run);

/* Both take records in the reader's order: a stall in which the host waited for a device, with a
 * number that comes back as a `wait_tag`; and a timed command. */
void gprof_unprofiled_wait(gprof_unprofiled *run, const gprof_record *stall, uint64_t tag);
gprof_saving gprof_unprofiled_command(gprof_unprofiled *run, const gprof_record *command);

/* What comes after the last command. */
gprof_saving gprof_unprofiled_rest(const gprof_unprofiled *run);

#endif
