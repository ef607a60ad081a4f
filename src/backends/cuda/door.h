/* A door in front of the host's calls that submit a command or may load a module. It is shut for
 * the moment in which CUPTI's records go on or off.
 *
 * A command that is on its way to the driver would otherwise lose its records. And the switch holds
 * a lock of CUPTI's while it waits for the driver's, whereas a load takes the two the other way
 * round, so both threads could hang for good. Any launch may load its kernel's module. */
#ifndef GPROF_CUDA_DOOR_H
#define GPROF_CUDA_DOOR_H

#include "core/base/lock.h"

/* How many calls are inside, and this bit. */
typedef _Atomic uint32_t gprof_cu_door;
#define GPROF_CU_DOOR_SHUT (UINT32_C(1) << 31)

extern GPROF_HIDDEN gprof_cu_door *_Atomic gprof_cu_the_door;

/* For a new subscription, which never hears of the end of the last one's calls. Those must not
 * leave after this. */
void gprof_cu_door_renew(void);

void gprof_cu_door_await(gprof_cu_door *door);

GPROF_INLINE void gprof_cu_door_enter(gprof_cu_door *door)
{
    if (GPROF_UNLIKELY(atomic_fetch_add(door, 1) & GPROF_CU_DOOR_SHUT)) {
        gprof_cu_door_await(door);
    }
}

GPROF_INLINE void gprof_cu_door_leave(gprof_cu_door *door)
{
    if (GPROF_UNLIKELY(atomic_fetch_sub(door, 1) & GPROF_CU_DOOR_SHUT)) {
        gprof_nudge(door);
    }
}

/* Shuts it, and waits for the other threads to leave. False if they do not in time. Either way the
 * second must follow. For one thread at a time. */
bool gprof_cu_door_shut(bool is_inside, uint64_t patience_ns);
void gprof_cu_door_open(void);

#endif
