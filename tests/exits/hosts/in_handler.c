/* A signal handler calls exit(7). The arguments say where the signal finds the thread. */
#include "core/base/lock.h"

#include <gprof/gprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t foreign_lock = PTHREAD_MUTEX_INITIALIZER;
static gprof_lock_id lock;

static void leave(int number)
{
    (void)number;
    exit(7); /* NOLINT(bugprone-signal-handler,cert-sig30-c): this is what hosts do */
}

static void use_the_lock_again(void)
{
    gprof_lock(lock);
    gprof_unlock(lock);
    gprof_mark("in an exit handler", NULL);
}

/* It stands for malloc() or a driver: our exit runs into a lock that we know nothing of. */
static void wait_for_foreign_lock(gprof_log_level level, const char *message, void *user)
{
    (void)level;
    (void)message;
    (void)user;
    pthread_mutex_lock(&foreign_lock);
    pthread_mutex_unlock(&foreign_lock);
}

static void *allocate_for_ever(void *unused)
{
    for (;;) {
        void *volatile block = malloc(100000);
        free(block);
    }
    return unused;
}

int main(int argc, char **argv)
{
    const char *scene = argc == 3 ? argv[1] : "";
    const unsigned number = (unsigned)strtoul(argv[argc - 1], NULL, 10);
    signal(SIGALRM, leave);
    if (gprof_init(NULL) < GPROF_OK) {
        return 1;
    }
    gprof_mark("before", NULL);
    if (strcmp(scene, "lock") == 0) {
        lock = number;
        atexit(use_the_lock_again);
        gprof_lock(lock);
        raise(SIGALRM);
        gprof_unlock(lock);
    } else if (strcmp(scene, "foreign") == 0) {
        /* A window that never opened is logged as the modules stop. */
        gprof_set_log_callback(wait_for_foreign_lock, NULL);
        pthread_mutex_lock(&foreign_lock);
        raise(SIGALRM);
    } else if (strcmp(scene, "malloc") == 0) {
        ualarm(number, 0);
        allocate_for_ever(NULL);
    } else if (strcmp(scene, "names") == 0) {
        ualarm(number, 0);
        for (unsigned long i = 0;; i++) {
            char name[32];
            snprintf(name, sizeof name, "name %lu", i);
            gprof_range_end(gprof_range_begin(name));
        }
    } else if (strcmp(scene, "calls") == 0) {
        ualarm(number, 0);
        for (;;) {
            gprof_configure_json("{\"profiling\": \"host,memory\"}");
            gprof_disable_profiling(GPROF_PROFILING_MEMORY);
            gprof_flush();
        }
    }
    return 1;
}
