/* How `run` gets into an HSA program: ROCr loads the companion named in HSA_TOOLS_LIB. */
#include "backends/hsa/companion.h"
#include "backends/hsa/objects.h"
#include "cli/routes.h"
#include "core/error.h"

#include <dlfcn.h>
#include <gprof/gprof.h>
#include <limits.h>
#include <unistd.h>

static gprof_status prepare(const char *shims, const char *scratch)
{
    (void)scratch;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" GPROF_HSA_COMPANION, shims);
    if (access(path, R_OK) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    }
    return gprof_hsa_list_tool(path);
}

static hsa_status_t print_agent(hsa_agent_t handle, void *out)
{
    const gprof_hsa_agent *agent = gprof_hsa_agent_of(handle);
    const gprof_device_entry *device =
        agent ? gprof_tables_find(&gprof_registry, agent->device, GPROF_ENTRY_DEVICE,
                                  sizeof *device, NULL)
              : NULL;
    if (device && device->name && device->version) {
        fprintf(out, "  %s: %s (%s)\n", gprof_tables_text(&gprof_registry, device->type),
                gprof_tables_text(&gprof_registry, device->name),
                gprof_tables_text(&gprof_registry, device->version));
    }
    return HSA_STATUS_SUCCESS;
}

/* It attaches to this very process, as it would to a program. */
static bool diagnose(FILE *out, const char *shims, const char *scratch)
{
    void *runtime = dlopen(GPROF_HSA_RUNTIME, RTLD_NOW);
    hsa_status_t (*init)(void) = runtime ? (hsa_status_t(*)(void))dlsym(runtime, "hsa_init") : NULL;
    Dl_info library;
    if (!init || !dladdr((void *)init, &library)) {
        fprintf(out, "  " GPROF_HSA_RUNTIME " was not found. On a machine with an AMD GPU, install "
                     "ROCm or add it to LD_LIBRARY_PATH.\n");
        return false;
    }
    fprintf(out, "  runtime: %s\n", library.dli_fname);
    if (!gprof_hsa_has_driver()) {
        fprintf(out,
                "  There is no /dev/kfd: no AMD GPU, no amdgpu driver, or a container that was "
                "not given the device.\n");
        return false;
    }
    const gprof_options options = {.size = sizeof options, .config_json = "{\"output\": null}"};
    if (prepare(shims, scratch) != GPROF_OK || gprof_init(&options) < GPROF_OK) {
        fprintf(out, "  %s\n", gprof_last_error());
        return false;
    }
    const hsa_status_t status = init();
    if (status != HSA_STATUS_SUCCESS) {
        fprintf(out,
                "  hsa_init gave %s. Check that you may open /dev/kfd and /dev/dri/renderD*, as "
                "a rule through the group render.\n",
                gprof_hsa_status_name(status));
        return false;
    }
    if (gprof_enable_profiling(GPROF_PROFILING_TASK_TIME) != GPROF_OK) {
        fprintf(out, "  %s\n", gprof_last_error());
        return false;
    }
    if (!gprof_hsa_driver.hsa_iterate_agents) {
        fprintf(out, "  The config sets hsa.attach to false.\n");
        return false;
    }
    gprof_hsa_driver.hsa_iterate_agents(print_agent, out);
    fprintf(out, "  attaches through HSA_TOOLS_LIB; %zu AMD functions%s\n",
            gprof_hsa_runtime_amd_slots(),
            gprof_hsa_runtime_is_known() ? "" : ", of which those after ROCm 6.3's go unrecorded");
    return true;
}

const gprof_route gprof_hsa_route = {.name = "HSA", .prepare = prepare, .diagnose = diagnose};
