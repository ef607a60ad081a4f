/* faults_plugins FIRST SECOND: runs each plugin on a thread that outlives the first one's
 * unloading, and prints their statuses. It knows nothing of gprof. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static int run_plugin(void *plugin, const char *name)
{
    int (*run)(const char *) = (int (*)(const char *))dlsym(plugin, "plugin_run");
    return run(name);
}

static void *use_plugins(void *argument)
{
    char **paths = argument;
    void *first = dlopen(paths[0], RTLD_NOW);
    void *second = dlopen(paths[1], RTLD_NOW);
    if (!first || !second) {
        return "a plugin cannot be loaded";
    }
    printf("%d ", run_plugin(first, "first"));
    printf("%d ", run_plugin(second, "second"));
    dlclose(first);
    printf("%d\n", run_plugin(second, "again"));
    dlclose(second);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    void *failure = NULL;
    if (argc != 3 || pthread_create(&thread, NULL, use_plugins, argv + 1) != 0) {
        return 2;
    }
    pthread_join(thread, &failure);
    return failure ? 1 : 0;
}
