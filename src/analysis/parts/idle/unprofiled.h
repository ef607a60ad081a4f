/* Plays a trace again without gprof's costs, to learn which of them made the run longer.
 *
 * Each host thread and each device has a lead: how much earlier it would have come to the same
 * point without gprof. docs/own-cost.md gives the rules. */
#ifndef GPROF_ANALYSIS_PARTS_IDLE_UNPROFILED_H
#define GPROF_ANALYSIS_PARTS_IDLE_UNPROFILED_H

#include "analysis/parts/idle/message.h"

typedef struct gprof_unprofiled gprof_unprofiled;

/* What one command adds to the time that the run would have saved. */
typedef struct gprof_saving {
    uint64_t ns;
    uint64_t idle_ns;   /* what its device would not have idled just before it */
    uint64_t wait_ns;   /* of `ns`, gprof's work in the wait before it */
    uint64_t wait_step; /* the serial of that wait's step */
} gprof_saving;

gprof_unprofiled *gprof_unprofiled_new(void);
void gprof_unprofiled_free(gprof_unprofiled *run);

/* Both take messages in the reader's order: a stall in which the host waited for a device, and a
 * timed command. */
void gprof_unprofiled_wait(gprof_unprofiled *run, const gprof_idle_message *stall);
gprof_saving gprof_unprofiled_command(gprof_unprofiled *run, const gprof_idle_message *command);

/* What comes after the last command. */
gprof_saving gprof_unprofiled_rest(const gprof_unprofiled *run);

#endif
