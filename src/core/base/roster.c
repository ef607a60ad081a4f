#include "core/base/roster.h"

#include <signal.h>
#include <utlist.h>

struct gprof_roster gprof_roster;

bool gprof_spawn(pthread_t *thread, const char *name, void *(*run)(void *), void *context)
{
    GPROF_KEEP_ERRNO;
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const bool started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started) {
        pthread_setname_np(*thread, name);
    }
    return started;
}

bool gprof_roster_is_settled(void)
{
    return gprof_roster.starting == 0;
}

size_t gprof_roster_count(void)
{
    size_t count = 0;
    const gprof_living *thread = NULL;
    LL_COUNT(gprof_roster.living, thread, count);
    return count;
}

bool gprof_roster_includes(pid_t thread)
{
    const gprof_living *found = NULL;
    LL_SEARCH_SCALAR(gprof_roster.living, found, id, thread);
    return found != NULL;
}
