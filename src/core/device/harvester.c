#include "core/device/harvester.h"

#include "core/base/error.h"
#include "core/record/exit.h"

#include <stdlib.h>

#define HURRIED_NAP_NS (100 * GPROF_US)

static gprof_harvester *_Atomic awaiting_exit; /* only ever grows, at its head */
static gprof_harvester *_Atomic exiting;

/* A submitter pushes its command and then reads `state`, while the worker sets `state` and then
 * looks for commands. So either the round sees the command, or the worker stays awake for another.
 * It also stays awake for one round after any news, so that a busy host never has to wake it. */
uint64_t gprof_harvester_run(void *context)
{
    gprof_harvester *harvester = context;
    if (harvester->is_exiting) {
        return GPROF_NEVER;
    }
    harvester->is_in_round = true;
    harvester->is_urgent = false;
    const bool had_news =
        atomic_exchange(&harvester->state, GPROF_HARVESTER_AWAKE) == GPROF_HARVESTER_NOTIFIED;
    const gprof_pace pace = harvester->round();
    harvester->is_in_round = false;
    if (harvester->is_urgent || pace == GPROF_PACE_AT_ONCE) {
        return 0;
    }

    const uint64_t grown_ns = pace == GPROF_PACE_WAITING ? 2 * harvester->nap_ns : 0;
    harvester->nap_ns =
        GPROF_MIN(GPROF_MAX(grown_ns, harvester->shortest_nap_ns), harvester->longest_nap_ns);
    gprof_harvester_state awake = GPROF_HARVESTER_AWAKE;
    if (pace == GPROF_PACE_IDLE && !had_news &&
        atomic_compare_exchange_strong(&harvester->state, &awake, GPROF_HARVESTER_ASLEEP)) {
        return GPROF_NEVER;
    }
    return gprof_now_ns() + (pace == GPROF_PACE_HURRIED ? HURRIED_NAP_NS : harvester->nap_ns);
}

static void run_last_round(void)
{
    gprof_harvester *harvester = exiting;
    harvester->is_in_last_round = true;
    gprof_harvester_rest(harvester, GPROF_SECOND);
    harvester->last_round();
    harvester->is_in_last_round = false;
}

void gprof_harvester_exit(gprof_harvester *harvester)
{
    GPROF_KEEP_ERRNO;
    if (!atomic_exchange(&harvester->is_exiting, true) &&
        gprof_worker_is_running(&harvester->worker)) {
        exiting = harvester;
        gprof_exit_step(GPROF_EXIT_MODULES, run_last_round);
    }
}

static void exit_all(void)
{
    for (gprof_harvester *harvester = awaiting_exit; harvester; harvester = harvester->next) {
        gprof_harvester_exit(harvester);
    }
}

/* Drivers register their exit handlers lazily, some after gprof has registered its own. This one is
 * registered after the driver's first command, so it runs before them. */
static void await_exit(gprof_harvester *harvester)
{
    if (harvester->last_round && !atomic_exchange(&harvester->awaits_exit, true)) {
        harvester->next = awaiting_exit;
        while (!atomic_compare_exchange_weak(&awaiting_exit, &harvester->next, harvester)) {
        }
        atexit(exit_all);
    }
}

static bool may_start(const gprof_harvester *harvester)
{
    return !harvester->is_exiting && (!harvester->may_start || harvester->may_start());
}

bool gprof_harvester_start(gprof_harvester *harvester)
{
    if (GPROF_LIKELY(gprof_worker_is_running(&harvester->worker))) {
        return true;
    }
    if (!may_start(harvester)) {
        return false;
    }
    GPROF_KEEP_ERRNO;
    await_exit(harvester);
    return gprof_worker_start(&harvester->worker);
}

void gprof_harvester_wake(gprof_harvester *harvester)
{
    if (may_start(harvester) &&
        atomic_exchange(&harvester->state, GPROF_HARVESTER_NOTIFIED) == GPROF_HARVESTER_ASLEEP &&
        gprof_harvester_start(harvester)) {
        gprof_worker_wake(&harvester->worker);
    }
}

void gprof_harvester_hurry(gprof_harvester *harvester)
{
    harvester->is_urgent = true;
    gprof_harvester_notify(harvester);
    if (!atomic_exchange(&harvester->is_in_round, true)) {
        gprof_worker_wake(&harvester->worker);
    }
}

bool gprof_harvester_rest(gprof_harvester *harvester, uint64_t patience_ns)
{
    const bool has_ended = gprof_worker_stop(&harvester->worker, gprof_now_ns() + patience_ns);
    harvester->state = GPROF_HARVESTER_ASLEEP;
    return has_ended;
}

_Atomic uint64_t gprof_harvest_ns;

/* A running mean that one lost time slice barely moves. */
void gprof_harvest_took(uint64_t ns, uint64_t commands)
{
    const uint64_t old = GPROF_LOAD(gprof_harvest_ns);
    GPROF_STORE(gprof_harvest_ns, (7 * old + GPROF_MIN(ns / commands, 2 * old + GPROF_US)) / 8);
}
