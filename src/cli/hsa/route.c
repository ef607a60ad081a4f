/* How `run` gets into an HSA program: ROCr loads the companion named in HSA_TOOLS_LIB. */
#include "backends/hsa/attach/companion.h"
#include "backends/hsa/attach/device_file.h"
#include "backends/hsa/objects/object.h"
#include "cli/hsa/openers.h"
#include "cli/routes.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <gprof/gprof.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define NO_DRIVER               \
    "no " GPROF_HSA_DEVICE_FILE \
    ": no AMD GPU, no amdgpu driver, or a container that was not given the device.\n"
#define BYPASS_CURE                                                                               \
    "Use its HIP or OpenCL backend instead (for tinygrad, DEV=HIP or DEV=CL), or link ROCr as a " \
    "shared library.\n"
#define LIST_CURE                                                                \
    "Whatever starts it must pass on " GPROF_HSA_TOOLS ", " GPROF_HSA_ALSO_TOOLS \
    " and GPROF_*, and may only add to the first.\n"

/* What the companion has said of being loaded. It outlives the scratch folder. */
static FILE *load_log;

static gprof_status list_companion(const char *shims)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" GPROF_HSA_COMPANION, shims);
    if (access(path, R_OK) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    }
    return gprof_hsa_list_tool(path);
}

static gprof_status prepare(const char *shims, const char *scratch)
{
    load_log = gprof_route_open_log(scratch, "hsa", GPROF_HSA_LOAD_LOG);
    if (!load_log) {
        return GPROF_ERROR_IO;
    }
    gprof_hsa_watch_openers();
    return list_companion(shims);
}

static bool print_access_fault(FILE *out)
{
    const bool is_denied = access(GPROF_HSA_DEVICE_FILE, R_OK | W_OK) != 0 && errno != ENOENT;
    if (is_denied) {
        fprintf(out, "  You may not open " GPROF_HSA_DEVICE_FILE
                     ". Join the group that owns it, as a rule render, and log in again.\n");
    }
    return is_denied;
}

static bool print_load(FILE *out)
{
    char outcomes[256] = "";
    if (!load_log || pread(fileno(load_log), outcomes, sizeof outcomes - 1, 0) <= 0) {
        return false;
    }
    if (strchr(outcomes, GPROF_HSA_NOT_STARTED)) {
        fputs("  ROCr loaded " GPROF_HSA_COMPANION
              ", but gprof did not start. With GPROF_LOG=1 it says why.\n",
              out);
    } else if (strchr(outcomes, GPROF_HSA_NO_BACKEND)) {
        fputs("  The program has its own copy of gprof, built without HSA. Build that with "
              "-DGPROF_HSA=ON.\n",
              out);
    } else {
        fputs("  gprof was attached to ROCr, but the program did nothing there that the switches "
              "record, inside the window if you set one.\n",
              out);
    }
    return true;
}

static bool explain(FILE *out, char **command)
{
    (void)command;
    if (print_load(out)) {
        return true;
    }
    switch (gprof_hsa_opener_seen()) {
    case GPROF_HSA_OPENER_BYPASSES:
        fputs("  The program opened " GPROF_HSA_DEVICE_FILE " without " GPROF_HSA_RUNTIME
              ", so no tool of ROCr's can see its work. " BYPASS_CURE,
              out);
        return true;
    case GPROF_HSA_OPENER_LOST_LIST:
        fputs("  A process started ROCr without gprof's variables. " LIST_CURE, out);
        return true;
    case GPROF_HSA_OPENER_LOST_PERMISSION:
        fputs("  Beside rocprofiler-sdk, ROCr loads no other tool. Set " GPROF_HSA_ALSO_TOOLS
              "=1.\n",
              out);
        return true;
    case GPROF_HSA_OPENER_UNCLEAR:
        fputs("  ROCr never loaded gprof. If the program used an AMD GPU, then either:\n"
              "  - it opens " GPROF_HSA_DEVICE_FILE " itself. " BYPASS_CURE
              "  - it changes its environment. " LIST_CURE
              "  - hsa_init failed, which 'gprofctl doctor' tests.\n",
              out);
        return false;
    case GPROF_HSA_OPENER_NONE:
        break;
    }
    if (gprof_hsa_has_driver()) {
        print_access_fault(out);
    } else if (dlopen(GPROF_HSA_RUNTIME, RTLD_LAZY)) {
        fputs("  If the program uses HIP or HSA, there is " NO_DRIVER, out);
    }
    return false;
}

static hsa_status_t find_gpu(hsa_agent_t handle, void *context)
{
    (void)context;
    const gprof_hsa_agent *agent = gprof_hsa_agent_of(handle);
    return agent && !agent->is_cpu ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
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
    (void)scratch;
    if (gprof_hsa_has_driver()) {
        fputs("  A program that opens " GPROF_HSA_DEVICE_FILE
              " itself, as tinygrad's AMD backend does, cannot be profiled. " BYPASS_CURE,
              out);
    }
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
        fputs("  There is " NO_DRIVER, out);
        return false;
    }
    if (print_access_fault(out)) {
        return false;
    }
    const gprof_options options = {.size = sizeof options, .config_json = "{\"output\": null}"};
    if (list_companion(shims) != GPROF_OK || gprof_init(&options) < GPROF_OK) {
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
    if (gprof_hsa_driver.hsa_iterate_agents(find_gpu, NULL) != HSA_STATUS_INFO_BREAK) {
        fputs("  ROCr sees no GPU. Check ROCR_VISIBLE_DEVICES, and that you may open "
              "/dev/dri/renderD*.\n",
              out);
        return false;
    }
    fprintf(out, "  attaches through " GPROF_HSA_TOOLS "; %zu AMD functions%s\n",
            gprof_hsa_runtime_amd_slots(),
            gprof_hsa_runtime_is_known()
                ? ""
                : ", of which some are newer than gprof: their work may be missing");
    return true;
}

const gprof_route gprof_hsa_route = {.name = "HSA",
                                     .prepare = prepare,
                                     .finish = gprof_hsa_stop_watching_openers,
                                     .diagnose = diagnose,
                                     .explain = explain};
