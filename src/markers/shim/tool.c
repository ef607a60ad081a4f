/* libgprof_markers.so. Each library that uses NVTX or ITT calls it once, at its first marker. */
#include "markers/tool.h"
#include "core/base/environment.h"
#include "core/base/instance.h"
#include "markers/roctx_abi.h"

#include <dlfcn.h>

/* A copy that the host has not started yet will do: its annotations wait for a switch. */
static const gprof_markers_entry_points *join(void)
{
    const bool starts = gprof_getenv(GPROF_MARKERS_START) != NULL;
    const gprof_instance *instance = starts ? gprof_load_instance() : gprof_find_instance();
    if (!instance || (starts && !instance->running && instance->start_from_driver() < GPROF_OK)) {
        return NULL;
    }
    return instance->entry_points("markers");
}

GPROF_API int InitializeInjectionNvtx2(gprof_nvtx_get_table get_table)
{
    GPROF_KEEP_ERRNO;
    /* NVTX would have called a preloaded tool, had our variable not come first. */
    int (*preloaded)(gprof_nvtx_get_table) =
        (int (*)(gprof_nvtx_get_table))dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2Preinject");
    if (preloaded) {
        return preloaded(get_table);
    }
    dlerror();
    const gprof_markers_entry_points *gprof = join();
    return gprof && gprof->attach_nvtx(get_table);
}

GPROF_API void start_itt(const gprof_itt_client *client, int groups) __asm__("__itt_api_init");
GPROF_API void start_itt(const gprof_itt_client *client, int groups)
{
    GPROF_KEEP_ERRNO;
    for (const gprof_itt_function *function = client->functions; function->name; function++) {
        *function->slot = function->without_tool;
    }
    const gprof_markers_entry_points *gprof = join();
    if (gprof) {
        gprof->attach_itt(client, groups);
    }
}

/* ROCTX loads no tool, so `run` preloads this one into a program that links it. */
__attribute__((constructor)) static void start_for_roctx(void)
{
    GPROF_KEEP_ERRNO;
    if (gprof_getenv(GPROF_MARKERS_START) && dlsym(RTLD_DEFAULT, GPROF_ROCTX_REGISTER)) {
        join();
    }
    dlerror();
}
