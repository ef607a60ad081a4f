/* A door in front of the host's calls that submit a command or may load a module. It is shut for
 * the moment in which CUPTI's records go on or off.
 *
 * A command that is on its way to the driver would otherwise lose its records. And the switch holds
 * a lock of CUPTI's while it waits for the driver's, whereas a load takes the two the other way
 * round, so both threads could hang for good. Any launch may load its kernel's module. */
#ifndef GPROF_CUDA_DOOR_H
#define GPROF_CUDA_DOOR_H

#include "core/base/lock.h"

/* The sum of the weights of the calls that are inside, and this bit. */
typedef _Atomic uint32_t gprof_cu_door;
#define GPROF_CU_DOOR_SHUT (UINT32_C(1) << 31)

/* The weights keep two counts apart. */
enum {
    GPROF_CU_LOADER = 1,     /* a call that may load a module */
    GPROF_CU_MOVER = 1 << 15 /* a copy or a fill */
};

typedef struct gprof_cu_entrant {
    gprof_cu_door *door;
    uint32_t weight;
} gprof_cu_entrant;

extern GPROF_HIDDEN gprof_cu_door *_Atomic gprof_cu_the_door;

/* For a new subscription, which never hears of the end of the last one's calls. Those must not
 * leave after this. */
void gprof_cu_door_renew(void);

void gprof_cu_door_await(gprof_cu_entrant who);

GPROF_INLINE void gprof_cu_door_enter(gprof_cu_entrant who)
{
    if (GPROF_UNLIKELY(atomic_fetch_add(who.door, who.weight) & GPROF_CU_DOOR_SHUT)) {
        gprof_cu_door_await(who);
    }
}

GPROF_INLINE void gprof_cu_door_leave(gprof_cu_entrant who)
{
    if (GPROF_UNLIKELY(atomic_fetch_sub(who.door, who.weight) & GPROF_CU_DOOR_SHUT)) {
        gprof_nudge(who.door);
    }
}

/* Shuts it, and waits for the calls inside to leave, so the caller must be outside. False if they
 * do not in time. Either way the second must follow. For one thread at a time. */
bool gprof_cu_door_shut(bool awaits_movers, uint64_t patience_ns);
void gprof_cu_door_open(void);

#endif
