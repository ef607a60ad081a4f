/* plugin_first PLUGIN: loads and unloads the plugin, and only then starts gprof for one range. */
#include <dlfcn.h>
#include <gprof/gprof.h>

int main(int argc, char **argv)
{
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin || dlclose(plugin) != 0 || gprof_init(NULL) < GPROF_OK) {
        return 1;
    }
    GPROF_SCOPE("op");
    return 0;
}
