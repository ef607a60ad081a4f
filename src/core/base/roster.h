/* Starting a thread of ours, and the list of the workers' threads that are alive. */
#ifndef GPROF_CORE_BASE_ROSTER_H
#define GPROF_CORE_BASE_ROSTER_H

#include "core/base/common.h"

#include <pthread.h>

/* The new thread blocks all signals. */
bool gprof_spawn(pthread_t *thread, const char *name, void *(*run)(void *), void *context);

/* An entry lies on its thread's stack. */
typedef struct gprof_living {
    struct gprof_living *next;
    struct gprof_worker *worker;
    pid_t id;
} gprof_living;

/* The rest is under the workers' lock. */
extern GPROF_HIDDEN struct gprof_roster {
    gprof_living *living;
    unsigned starting; /* threads that have been made and are not yet listed */
} gprof_roster;

/* The count and the ids leave out threads that are starting. It is settled when there is none. */
bool gprof_roster_is_settled(void);
size_t gprof_roster_count(void);
bool gprof_roster_includes(pid_t thread);

#endif
