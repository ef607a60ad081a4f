#include "backends/cuda/door.h"

#include "core/base/clock.h"

/* Whoever has shut it is in a call of CUPTI's that takes some 20 µs. */
#define PATIENCE_NS GPROF_SECOND

/* A call that is leaving at the very moment of a renewal still has its own door. */
static gprof_cu_door doors[2];
gprof_cu_door *_Atomic gprof_cu_the_door = doors;

void gprof_cu_door_renew(void)
{
    gprof_cu_door *next = &doors[gprof_cu_the_door == doors];
    *next = 0;
    gprof_cu_the_door = next;
}

GPROF_COLD void gprof_cu_door_await(gprof_cu_entrant who)
{
    gprof_cu_door *door = who.door;
    const uint64_t deadline = gprof_now_ns() + PATIENCE_NS;
    do {
        gprof_cu_door_leave(who);
        uint32_t seen = *door;
        while ((seen & GPROF_CU_DOOR_SHUT) && gprof_await(door, seen, deadline)) {
            seen = *door;
        }
    } while ((atomic_fetch_add(door, who.weight) & GPROF_CU_DOOR_SHUT) &&
             gprof_now_ns() < deadline);
}

bool gprof_cu_door_shut(bool awaits_movers, uint64_t patience_ns)
{
    gprof_cu_door *door = gprof_cu_the_door;
    const uint32_t awaited = awaits_movers ? ~GPROF_CU_DOOR_SHUT : GPROF_CU_MOVER - 1;
    const uint64_t deadline = gprof_now_ns() + patience_ns;
    *door |= GPROF_CU_DOOR_SHUT;
    for (uint32_t seen = *door; seen & awaited; seen = *door) {
        if (!gprof_await(door, seen, deadline)) {
            return false;
        }
    }
    return true;
}

void gprof_cu_door_open(void)
{
    gprof_cu_door *door = gprof_cu_the_door;
    *door &= ~GPROF_CU_DOOR_SHUT;
    gprof_nudge(door);
}
