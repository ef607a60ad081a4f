/* Pairs commands with the calls that made them, which may come before, after or never. */
#ifndef GPROF_SINKS_TIMELINE_ARROWS_H
#define GPROF_SINKS_TIMELINE_ARROWS_H

#include "core/base/map.h"

#include <gprof/record.h>

/* Zero it, then set `no_call` and `user`. */
typedef struct gprof_arrows {
    /* Gets each command whose call is not in the trace, so that its arrow can have a tail. */
    void (*no_call)(void *user, uint64_t correlation, uint32_t tid, uint64_t enqueue_ns);
    void *user;
    gprof_map loose;
    uint64_t forgotten_ns; /* calls that began before this may have been forgotten */
} gprof_arrows;

void gprof_arrows_add_call(gprof_arrows *arrows, const gprof_record *call);
void gprof_arrows_add_command(gprof_arrows *arrows, const gprof_record *command);

/* Gives up on every call that has not come, and frees all that it holds. */
void gprof_arrows_finish(gprof_arrows *arrows);

#endif
