/* A plugin whose constructor waits for a thread that annotates. The dynamic loader's lock is held
 * all that while. */
#include <gprof/gprof.h>
#include <pthread.h>

static void *warm_up(void *unused)
{
    GPROF_SCOPE("warm-up");
    gprof_step_begin(0);
    gprof_step_end();
    return unused;
}

__attribute__((constructor)) static void set_up(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, warm_up, NULL) == 0) {
        pthread_join(thread, NULL);
    }
}
