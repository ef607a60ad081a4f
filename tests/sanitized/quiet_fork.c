/* GCC 12's AddressSanitizer does not guard its allocator across fork(): if another thread is inside
 * malloc(), the child hangs on that thread's lock. In a program that is linked with this file,
 * fork() first waits for the other threads to sleep. Other builds fork without waiting. */
#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_MS 2000

/* A thread's `stat` reads "id (name) state …", and the name may hold brackets too. */
static int is_awake(const char *path)
{
    char line[128] = "";
    FILE *file = fopen(path, "re");
    if (!file) {
        return 0;
    }
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && (name_end[2] == 'R' || name_end[2] == 'D');
}

static int count_awake_threads(void)
{
    glob_t threads = {0};
    glob("/proc/self/task/*/stat", 0, NULL, &threads);
    int awake = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        awake += is_awake(threads.gl_pathv[i]);
    }
    globfree(&threads);
    return awake;
}

static void await_quiet(void)
{
    const int saved = errno;
    /* Twice running, since a thread may wake one that has been looked at, and then sleep. */
    for (int quiet = 0, waited = 0; quiet < 2 && waited < PATIENCE_MS;) {
        if (count_awake_threads() <= 1) {
            quiet++;
        } else {
            quiet = 0;
            waited++;
            usleep(1000);
        }
    }
    errno = saved;
}

__attribute__((constructor)) static void install(void)
{
#ifdef __SANITIZE_ADDRESS__
    pthread_atfork(await_quiet, NULL, NULL);
#else
    (void)await_quiet;
#endif
}
