/* One round of the harvest, over one lane. harvest.c decides when, and on which thread. */
#ifndef GPROF_HSA_COMMANDS_ROUND_H
#define GPROF_HSA_COMMANDS_ROUND_H

#include "backends/hsa/commands/command.h"

/* What a round leaves behind. Zero it first. */
typedef struct gprof_hsa_outlook {
    bool progressed;
    bool pending;
    bool forwarding; /* a host's signal depends on a later round */
} gprof_hsa_outlook;

/* `thread` is NULL if no events can be raised. */
void gprof_hsa_round(gprof_thread *thread, gprof_hsa_lane *lane, gprof_hsa_outlook *outlook);

#endif
