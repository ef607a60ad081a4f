/* One round of the harvest, over one lane. harvest.c decides when, and on which thread. */
#ifndef GPROF_HSA_ROUND_H
#define GPROF_HSA_ROUND_H

#include "backends/hsa/lane.h"

#define GPROF_HSA_WATCH_LIMIT 64

/* What a round leaves behind. Zero it first. */
typedef struct gprof_hsa_outlook {
    bool progressed;
    bool pending;
    bool must_poll; /* a host's signal depends on one that is not among `watched` */
    bool forwarding;
    uint32_t watched_count;
    hsa_signal_t watched[GPROF_HSA_WATCH_LIMIT + 1]; /* with room for the thread's own */
} gprof_hsa_outlook;

/* `thread` is NULL if no events can be raised. */
void gprof_hsa_round(gprof_thread *thread, gprof_hsa_lane *lane, gprof_hsa_outlook *outlook);

#endif
