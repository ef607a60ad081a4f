/* A backend's worker, which looks for finished commands while the host does not.
 *
 * This decides when a round runs; what a round does is the backend's affair. The worker starts with
 * the first command, naps between rounds while there is work, and otherwise sleeps until it is
 * notified. */
#ifndef GPROF_CORE_DEVICE_HARVESTER_H
#define GPROF_CORE_DEVICE_HARVESTER_H

#include "core/base/worker.h"

/* What a round says of when the next should run, from the latest to the soonest. */
typedef enum gprof_pace {
    GPROF_PACE_IDLE,    /* nothing is pending */
    GPROF_PACE_WAITING, /* commands are pending and none has ended, so the naps grow */
    GPROF_PACE_ACTIVE,  /* after the shortest nap */
    GPROF_PACE_HURRIED, /* a thread is blocked until a round finds something */
    GPROF_PACE_AT_ONCE
} gprof_pace;

typedef enum gprof_harvester_state {
    GPROF_HARVESTER_ASLEEP,  /* or not running: a submitter must wake it */
    GPROF_HARVESTER_AWAKE,   /* it is in a round, or will begin one by itself */
    GPROF_HARVESTER_NOTIFIED /* the same, and work has arrived since the last round began */
} gprof_harvester_state;

/* Set the members above the gap, the first with GPROF_HARVESTER_WORKER, and zero the rest. */
typedef struct gprof_harvester {
    gprof_worker worker;
    gprof_pace (*round)(void);
    uint64_t shortest_nap_ns;
    uint64_t longest_nap_ns;
    bool (*may_start)(void); /* optional */
    /* Optional. It runs once inside exit(), before the drivers' own exit handlers and after the
     * worker has stopped for good. It is left behind if it hangs. */
    void (*last_round)(void);

    _Atomic gprof_harvester_state state;
    _Atomic bool is_in_round;
    _Atomic bool is_urgent;
    _Atomic bool is_exiting;       /* drivers may now be called only inside a host's call */
    _Atomic bool is_in_last_round; /* true after that round only if it was left behind */
    _Atomic bool awaits_exit;
    _Atomic uint64_t nap_ns;
    struct gprof_harvester *next;
} gprof_harvester;

uint64_t gprof_harvester_run(void *context);

#define GPROF_HARVESTER_WORKER(harvester, thread_name)                             \
    {                                                                              \
        .name = (thread_name), .run = gprof_harvester_run, .context = &(harvester) \
    }

/* Starts the worker unless it runs. False if it may not start, or there is no thread to be had. */
bool gprof_harvester_start(gprof_harvester *harvester);

void gprof_harvester_wake(gprof_harvester *harvester);

/* Call it after pushing a command. A round then follows, at the latest after one nap. */
GPROF_INLINE void gprof_harvester_notify(gprof_harvester *harvester)
{
    if (GPROF_UNLIKELY(harvester->state != GPROF_HARVESTER_NOTIFIED)) {
        gprof_harvester_wake(harvester);
    }
}

/* The same, but the round follows at once. */
void gprof_harvester_hurry(gprof_harvester *harvester);

/* Ends the worker until the next notification. A command that was pushed meanwhile may not restart
 * it, so a backend that cannot leave commands pending runs a round afterwards. False if the worker
 * was left behind inside a round. Also for a forked child, which has no worker. */
bool gprof_harvester_rest(gprof_harvester *harvester, uint64_t patience_ns);

/* Runs `last_round` now, unless that has been done. It is also called by an exit handler. */
void gprof_harvester_exit(gprof_harvester *harvester);

/* What harvesting one command has lately cost, which the overhead budget must pay for too. It is 0
 * unless a backend measures it. Threads may lose each other's updates. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_harvest_ns;
void gprof_harvest_took(uint64_t ns, uint64_t commands);

#endif
