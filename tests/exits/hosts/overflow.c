/* Overflows the stack of the thread that the argument names, with lite_exception on. */
#include <gprof/gprof.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t barrier;
static volatile bool goes_on = true;

static int recurse(int depth)
{
    volatile char frame[512] = {(char)depth};
    return goes_on ? recurse(depth + 1) + frame[0] : 0;
}

static void *overflow(void *unused)
{
    GPROF_SCOPE("recursion");
    recurse(0);
    return unused;
}

static void *overflow_later(void *unused)
{
    gprof_step_begin(1);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return overflow(unused);
}

int main(int argc, char **argv)
{
    const char *which = argv[argc - 1];
    setrlimit(RLIMIT_STACK, &(struct rlimit){4 << 20, 4 << 20});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const bool is_old = strcmp(which, "old") == 0;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    gprof_init(NULL);
    if (is_old) {
        pthread_create(&thread, NULL, overflow_later, NULL);
        pthread_barrier_wait(&barrier);
    }
    gprof_enable_dump(GPROF_DUMP_LITE_EXCEPTION);
    if (is_old) {
        pthread_barrier_wait(&barrier);
        pthread_join(thread, NULL);
    } else if (strcmp(which, "new") == 0) {
        pthread_create(&thread, NULL, overflow, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(which, "child") == 0 && fork() != 0) {
        int status = 0;
        wait(&status);
        return 128 + WTERMSIG(status);
    } else {
        overflow(NULL);
    }
    return 0;
}
