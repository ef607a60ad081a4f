/* How `run` gets into an OpenCL program, and what `doctor` says of it.
 *
 * Which loader a program will use is not known beforehand, so every one that may be there is asked
 * to load a small library of ours. A process that never uses OpenCL loads nothing. */
#include "cli/routes.h"

#include "backends/opencl/attach/attach.h"
#include "backends/opencl/shim/entry.h"
#include "cli/opencl/causes.h"
#include "cli/opencl/forwarder.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOADER "libOpenCL.so.1"

/* What the small libraries have said of joining gprof. It outlives the scratch folder. */
static FILE *join_log;

static const char *path_of(void *library)
{
    struct link_map *map = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : LOADER;
}

static gprof_cl_loader study(void *library)
{
    return gprof_cl_loader_at(library ? dlsym(library, "clGetPlatformIDs") : NULL);
}

/* NULL for a vendor's own library. */
static const char *route_of(const gprof_cl_loader *loader)
{
    return loader->reads_layers      ? "a loader layer, through " GPROF_CL_LAYERS
           : loader->reads_filenames ? "an ICD that adds no platform, through " GPROF_CL_FILENAMES
           : loader->reads_vendors   ? "an ICD that adds no platform, through " GPROF_CL_VENDORS
                                     : NULL;
}

static gprof_status find_shim(const char *shims, const char *name, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%s", shims, name) >= PATH_MAX || access(path, R_OK) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "%s/%s is missing: install gprof again", shims, name);
    }
    if (strchr(path, ':')) {
        return gprof_fail(GPROF_ERROR_IO, "loaders cannot load %s: its path has a colon", path);
    }
    return GPROF_OK;
}

/* First in the list, our layer is the nearest to the drivers. gprof_cl_mend_list() needs the copy.
 */
static gprof_status prepend(const char *variable, const char *copy, const char *path)
{
    const gprof_status status = gprof_route_prepend(variable, path);
    const char *list = getenv(variable);
    return status == GPROF_OK && list && setenv(copy, list, 1) != 0
               ? gprof_fail(GPROF_ERROR_LIMIT, "cannot set %s: %m", copy)
               : status;
}

#define PREPEND(variable, path) prepend(variable, GPROF_CL_COPY_PREFIX variable, path)

typedef struct vendor_folder {
    char path[PATH_MAX];
    unsigned count;
    bool failed;
} vendor_folder;

static void write_vendor(const char *library, const char *file, void *context)
{
    (void)file;
    vendor_folder *folder = context;
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s%03u.icd", folder->path, folder->count++);
    FILE *out = fopen(path, "wxe");
    folder->failed |= !out || fprintf(out, "%s\n", library) < 0;
    folder->failed |= out && fclose(out) != 0;
}

/* ocl-icd before 2.3 knows neither list, so it gets a folder with its vendors and ours. */
static gprof_status replace_vendors(const gprof_cl_loader *loader, const char *icd,
                                    const char *scratch)
{
    vendor_folder folder = {0};
    snprintf(folder.path, sizeof folder.path, "%s/opencl-vendors/", scratch);
    folder.failed = mkdir(folder.path, 0700) != 0;
    write_vendor(icd, NULL, &folder);
    gprof_cl_each_vendor(loader, write_vendor, &folder);
    if (folder.failed || setenv(GPROF_CL_VENDORS, folder.path, 1) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write to %s: %m", folder.path);
    }
    return GPROF_OK;
}

static gprof_status open_join_log(const char *scratch)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/opencl-log", scratch);
    join_log = fopen(path, "w+e");
    if (!join_log || setenv(GPROF_CL_JOIN_LOG, path, 1) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write in %s: %m", scratch);
    }
    return GPROF_OK;
}

static gprof_status prepare(const char *shims, const char *scratch)
{
    if (gprof_forwarder_is_in_use()) {
        return open_join_log(scratch);
    }
    char layer[PATH_MAX];
    char icd[PATH_MAX];
    gprof_status status = find_shim(shims, GPROF_CL_LAYER_FILE, layer);
    status = status != GPROF_OK ? status : find_shim(shims, GPROF_CL_ICD_FILE, icd);
    if (status != GPROF_OK) {
        return status;
    }
    void *library = dlopen(LOADER, RTLD_LAZY);
    const gprof_cl_loader loader = study(library);
    if (loader.reads_vendors && !loader.reads_layers && !loader.reads_filenames) {
        status = replace_vendors(&loader, icd, scratch);
    }
    if (library) {
        dlclose(library);
    }
    status = status != GPROF_OK ? status : PREPEND(GPROF_CL_LAYERS, layer);
    /* With such a path and no list, only a loader that takes layers finds a driver, and our ICD
     * would trip one of those up: see shim/icd.c. */
    const char *listed = getenv(GPROF_CL_FILENAMES);
    if (status == GPROF_OK && ((listed && *listed) || !gprof_cl_chooses_by_path())) {
        status = PREPEND(GPROF_CL_FILENAMES, icd);
    }
    return status != GPROF_OK ? status : open_join_log(scratch);
}

typedef enum joining {
    NEVER_LOADED,
    JOINED,
    FAILED
} joining;

static joining print_join_failure(FILE *out)
{
    joining result = NEVER_LOADED;
    char line[PATH_MAX];
    while (result != FAILED && join_log && fgets(line, sizeof line, join_log)) {
        line[strcspn(line, "\n")] = '\0';
        result = *line ? FAILED : JOINED;
    }
    if (result == FAILED) {
        gprof_cl_print_line(out, "OpenCL's loader called gprof, which could not start: %s", line);
    }
    return result;
}

static void print_devices(FILE *out, void *loader, cl_platform_id platform)
{
    const GPROF_CL_TYPE(clGetDeviceIDs) list = dlsym(loader, "clGetDeviceIDs");
    const GPROF_CL_TYPE(clGetDeviceInfo) ask = dlsym(loader, "clGetDeviceInfo");
    cl_device_id devices[64];
    cl_uint count = 0;
    if (list(platform, CL_DEVICE_TYPE_ALL, GPROF_COUNT(devices), devices, &count) != CL_SUCCESS) {
        gprof_cl_print_line(out, "            no devices");
        return;
    }
    for (cl_uint i = 0; i < GPROF_MIN(count, GPROF_COUNT(devices)); i++) {
        char name[256] = "";
        ask(devices[i], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
        gprof_cl_print_line(out, "            device: %s", name);
    }
}

/* Whether any platform's calls reach the hooks. The loader has loaded our small library by now,
 * which has joined this program's own gprof. */
static bool print_platforms(FILE *out, void *loader)
{
    const gprof_cl_list_platforms list = dlsym(loader, "clGetPlatformIDs");
    const gprof_cl_ask_platform ask = dlsym(loader, "clGetPlatformInfo");
    cl_platform_id platforms[GPROF_CL_PLATFORM_LIMIT];
    cl_uint count = 0;
    if (!list || !ask || list(GPROF_COUNT(platforms), platforms, &count) != CL_SUCCESS || !count) {
        gprof_cl_print_line(out,
                            "platform  none. Install or repair your device's driver, or install "
                            "pocl-opencl-icd for the CPU");
        return false;
    }
    bool any = false;
    for (cl_uint i = 0; i < GPROF_MIN(count, GPROF_COUNT(platforms)); i++) {
        char name[256] = "";
        char version[256] = "";
        ask(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        ask(platforms[i], CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
        const bool reached = gprof_cl_probe(ask, platforms[i]);
        gprof_cl_print_line(out, "platform  %s (%.40s): %s", name, version,
                            reached ? "a test call reached gprof"
                                    : "a test call did NOT reach gprof");
        print_devices(out, loader, platforms[i]);
        any |= reached;
    }
    if (!any && print_join_failure(out) != FAILED) {
        gprof_cl_print_line(out, "Use ocl-icd 2.3 or later as the loader, or link gprof and call "
                                 "gprof_opencl_attach_table()");
    }
    return any;
}

static bool diagnose_loader(FILE *out, const char *shims, const char *scratch)
{
    void *library = dlopen(LOADER, RTLD_LAZY);
    if (!library) {
        gprof_cl_print_line(out, "loader    none: %s", dlerror());
        gprof_cl_print_line(
            out, "Install ocl-icd-libopencl1, and your device's driver or pocl-opencl-icd");
        return false;
    }
    const gprof_cl_loader loader = study(library);
    const char *route = route_of(&loader);
    gprof_cl_print_line(out, "loader    %s", path_of(library));
    gprof_cl_print_line(out, "route     %s",
                        route ? route : "none: this is a vendor's own library, not an ICD loader");
    if (!route) {
        return false;
    }
    gprof_cl_print_vendor_faults(out, &loader);
    if (prepare(shims, scratch) != GPROF_OK) {
        gprof_cl_print_line(out, "%s", gprof_last_error());
        return false;
    }
    return print_platforms(out, library);
}

static bool diagnose(FILE *out, const char *shims, const char *scratch)
{
    setenv("GPROF_OUTPUT", "null", 1);
    const bool loader_works = diagnose_loader(out, shims, scratch);
    void *forwarder = gprof_forwarder_try(out, shims, scratch);
    return (forwarder && print_platforms(out, forwarder)) || loader_works;
}

/* Whether the loader finds no driver. Only then does it print anything. */
static bool print_missing_drivers(FILE *out, void *library, const gprof_cl_loader *loader)
{
    char *faults = NULL;
    size_t size = 0;
    FILE *text = route_of(loader) ? open_memstream(&faults, &size) : NULL;
    const bool has_none = text && !gprof_cl_print_vendor_faults(text, loader);
    if (text && fclose(text) == 0 && has_none) {
        gprof_cl_print_line(out,
                            "If the program uses OpenCL, %s finds no driver:", path_of(library));
        fputs(faults, out);
    }
    free(faults);
    return has_none;
}

static bool explain(FILE *out, char **command)
{
    const joining joined = print_join_failure(out);
    if (joined == FAILED || (joined == NEVER_LOADED && gprof_forwarder_explain(out, command))) {
        return joined == FAILED;
    }
    /* A loader loads our layer only once it has a driver, but our ICD in any case. */
    void *library = dlopen(LOADER, RTLD_LAZY);
    const gprof_cl_loader loader = study(library);
    const bool may_lack_drivers = joined == NEVER_LOADED || !loader.reads_layers;
    if (!(may_lack_drivers && print_missing_drivers(out, library, &loader)) && joined == JOINED) {
        gprof_cl_print_line(
            out, "gprof was attached to OpenCL, but the program did nothing there that the "
                 "switches record, inside the window if you set one.");
    }
    return joined == JOINED;
}

const gprof_route gprof_opencl_route = {
    .name = "OpenCL", .prepare = prepare, .diagnose = diagnose, .explain = explain};
