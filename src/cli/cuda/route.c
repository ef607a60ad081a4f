/* How `run` gets into a CUDA program: the driver loads the companion that a variable names. */
#include "backends/cuda/attach/injection.h"
#include "backends/cuda/objects/context.h"
#include "cli/routes.h"
#include "core/base/error.h"
#include "core/base/escape.h"

#include <dlfcn.h>
#include <gprof/gprof.h>
#include <stdlib.h>
#include <unistd.h>

/* What the companion has said of being loaded. It outlives the scratch folder. */
static FILE *load_log;

static gprof_status name_companion(const char *shims)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" GPROF_CU_COMPANION, shims);
    if (gprof_cu_other_injection()) {
        return gprof_fail(GPROF_ERROR_CONFLICT,
                          GPROF_CU_INJECTION
                          " names another tool, %s, and the driver loads only one",
                          gprof_cu_other_injection());
    }
    if (access(path, R_OK) != 0 || setenv(GPROF_CU_INJECTION, path, 1) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot use %s: %m", path);
    }
    return GPROF_OK;
}

static gprof_status prepare(const char *shims, const char *scratch)
{
    load_log = gprof_route_open_log(scratch, "cuda", GPROF_CU_LOAD_LOG);
    return load_log ? name_companion(shims) : GPROF_ERROR_IO;
}

static void print_line(FILE *out, const char *text)
{
    fputs("  ", out);
    gprof_put_terminal(out, text);
    fputc('\n', out);
}

static bool explain(FILE *out, char **command)
{
    (void)command;
    char outcome[1024] = "";
    if (load_log && pread(fileno(load_log), outcome, sizeof outcome - 1, 0) > 0) {
        outcome[strcspn(outcome, "\n")] = '\0';
        print_line(out, outcome);
        return true;
    }
    if (gprof_cu_has_device_file() && !gprof_cu_other_injection()) {
        print_line(out, "CUDA never loaded gprof. If the program uses it, then whatever starts the "
                        "program must pass on " GPROF_CU_INJECTION " and GPROF_*.");
    }
    return false;
}

static void print_library(FILE *out, const char *label, const void *function, unsigned version)
{
    Dl_info library;
    if (dladdr(function, &library)) {
        fprintf(out, "  %s: %s (version %u)\n", label, library.dli_fname, version);
    }
}

static void print_devices(FILE *out)
{
    int count = 0;
    GPROF_CU(cuDeviceGetCount, &count);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        const gprof_device_entry *device = gprof_tables_find(
            &gprof_registry, gprof_cu_device(ordinal), GPROF_ENTRY_DEVICE, sizeof *device, NULL);
        if (device && device->name && device->version) {
            fprintf(out, "  gpu: %s (%s)\n", gprof_tables_text(&gprof_registry, device->name),
                    gprof_tables_text(&gprof_registry, device->version));
        }
    }
}

static bool start_driver(FILE *out)
{
    if (!dlopen(GPROF_CU_DRIVER, RTLD_NOW)) {
        print_line(out, GPROF_CU_DRIVER " was not found. On a machine with an NVIDIA GPU, install "
                                        "its driver, or give the container the GPU.");
        return false;
    }
    if (gprof_cu_driver_open() != GPROF_OK) {
        print_line(out, gprof_last_error());
        return false;
    }
    int version = 0;
    GPROF_CU(cuDriverGetVersion, &version);
    print_library(out, "driver", (const void *)gprof_cu_driver.cuInit, (unsigned)version);
    const int status = GPROF_CU(cuInit, 0);
    if (status != 0) {
        fprintf(out, "  cuInit gave %s. Check %s.\n", gprof_cu_error_name(status),
                status == GPROF_CU_NO_DEVICE
                    ? "CUDA_VISIBLE_DEVICES, and that nvidia-smi lists a GPU"
                    : "that nvidia-smi works");
    }
    return status == 0;
}

/* It attaches to this very process, as it would to a program. */
static bool diagnose(FILE *out, const char *shims, const char *scratch)
{
    (void)scratch;
    const gprof_options options = {.size = sizeof options, .config_json = "{\"output\": null}"};
    if (name_companion(shims) != GPROF_OK || gprof_init(&options) < GPROF_OK) {
        print_line(out, gprof_last_error());
        return false;
    }
    if (!start_driver(out)) {
        return false;
    }
    print_devices(out);
    if (gprof_enable_profiling(GPROF_PROFILING_TASK_TIME) != GPROF_OK) {
        print_line(out, gprof_last_error());
        return false;
    }
    if (!gprof_cupti.subscriber) {
        print_line(out, "The config sets cuda.attach to false.");
        return false;
    }
    uint32_t version = 0;
    GPROF_CUPTI(cuptiGetVersion, &version);
    print_library(out, "CUPTI", (const void *)gprof_cupti.cuptiGetVersion, version);
    fprintf(out,
            "  attaches through " GPROF_CU_INJECTION "; %s. A program that has a CUPTI of its own "
            "uses that one.\n",
            gprof_cupti.is_shared ? "other tools may share this CUPTI"
                                  : "this CUPTI serves one tool at a time");
    return true;
}

const gprof_route gprof_cuda_route = {
    .name = "CUDA", .prepare = prepare, .diagnose = diagnose, .explain = explain};
