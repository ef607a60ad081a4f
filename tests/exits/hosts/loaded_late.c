/* A thread loads gprof, as a driver's layer is loaded, and ends. main() never calls it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *load(void *path)
{
    void *library = dlopen(path, RTLD_NOW);
    int (*init)(const void *options) = library ? dlsym(library, "gprof_init") : NULL;
    void (*mark)(const char *, const char *) = library ? dlsym(library, "gprof_mark") : NULL;
    if (!init || !mark || init(NULL) < 0) {
        exit(1);
    }
    mark("loaded", NULL);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, NULL, load, argv[argc - 1]);
    pthread_join(thread, NULL);
    usleep(200 * 1000);
    puts("main lived on");
    pthread_exit(NULL);
}
