/* How `run` gets into an OpenCL program, and what `doctor` says of it.
 *
 * Which loader a program will use is not known beforehand, so every one that may be there is asked
 * to load a small library of ours. A process that never uses OpenCL loads nothing. */
#include "cli/routes.h"

#include "backends/opencl/attach.h"
#include "core/error.h"
#include "core/escape.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOADER "libOpenCL.so.1"
#define LAYER "libgprof_opencl_layer.so"
#define ICD "libgprof_opencl_icd.so"

typedef enum loader_route {
    BY_LAYER,
    BY_FILENAMES,
    BY_VENDORS,
    BY_NOTHING /* it is a vendor's own library, or there is none */
} loader_route;

static const struct {
    const char *variable;
    const char *description;
} routes[] = {
    [BY_LAYER] = {"OPENCL_LAYERS", "a loader layer"},
    [BY_FILENAMES] = {"OCL_ICD_FILENAMES", "an ICD that adds no platform"},
    [BY_VENDORS] = {"OCL_ICD_VENDORS", "an ICD that adds no platform"},
};

static const char *path_of(void *library)
{
    struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : NULL;
}

/* Asking a loader would start its drivers, so this looks for the variables that it reads. */
static loader_route route_of(const char *path)
{
    const int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct stat file = {0};
    void *bytes = fd >= 0 && fstat(fd, &file) == 0
                      ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : MAP_FAILED;
    loader_route route = bytes == MAP_FAILED ? BY_NOTHING : BY_LAYER;
    while (route != BY_NOTHING && !memmem(bytes, (size_t)file.st_size, routes[route].variable,
                                          strlen(routes[route].variable) + 1)) {
        route++;
    }
    if (bytes != MAP_FAILED) {
        munmap(bytes, (size_t)file.st_size);
    }
    if (fd >= 0) {
        close(fd);
    }
    return route;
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

/* First in the list, our layer is the nearest to the drivers. */
static gprof_status prepend(const char *variable, const char *path)
{
    const char *old = getenv(variable);
    if (old && strstr(old, path)) {
        return GPROF_OK;
    }
    char *list = NULL;
    const bool has_old = old && *old;
    if (asprintf(&list, "%s%s%s", path, has_old ? ":" : "", has_old ? old : "") < 0) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    const int failed = setenv(variable, list, 1);
    free(list);
    return failed ? gprof_fail(GPROF_ERROR_LIMIT, "cannot set %s: %m", variable) : GPROF_OK;
}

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
static gprof_status replace_vendors(const char *icd, const char *scratch)
{
    vendor_folder folder = {0};
    snprintf(folder.path, sizeof folder.path, "%s/opencl-vendors/", scratch);
    folder.failed = mkdir(folder.path, 0700) != 0;
    unsetenv(routes[BY_FILENAMES].variable);
    write_vendor(icd, NULL, &folder);
    gprof_cl_each_vendor(write_vendor, &folder);
    if (folder.failed || setenv(routes[BY_VENDORS].variable, folder.path, 1) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write to %s: %m", folder.path);
    }
    return GPROF_OK;
}

static gprof_status prepare(const char *shims, const char *scratch)
{
    char layer[PATH_MAX];
    char icd[PATH_MAX];
    gprof_status status = find_shim(shims, LAYER, layer);
    status = status != GPROF_OK ? status : find_shim(shims, ICD, icd);
    if (status != GPROF_OK) {
        return status;
    }
    void *loader = dlopen(LOADER, RTLD_LAZY);
    if (route_of(path_of(loader)) == BY_VENDORS) {
        const char *listed = getenv(routes[BY_FILENAMES].variable);
        char *kept = listed ? strdup(listed) : NULL;
        status = replace_vendors(icd, scratch);
        if (kept) {
            setenv(routes[BY_FILENAMES].variable, kept, 1);
        }
        free(kept);
    }
    if (loader) {
        dlclose(loader);
    }
    status = status != GPROF_OK ? status : prepend(routes[BY_LAYER].variable, layer);
    status = status != GPROF_OK ? status : prepend(routes[BY_FILENAMES].variable, icd);
    const char *list = getenv(routes[BY_FILENAMES].variable);
    if (status == GPROF_OK && list && setenv(GPROF_CL_WHOLE_LIST, list, 1) != 0) {
        return gprof_fail(GPROF_ERROR_LIMIT, "cannot set " GPROF_CL_WHOLE_LIST ": %m");
    }
    return status;
}

static void print_line(FILE *out, const char *format, ...) GPROF_PRINTF(2, 3);

static void print_line(FILE *out, const char *format, ...)
{
    char line[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputs("  ", out);
    gprof_put_terminal(out, line);
    fputc('\n', out);
}

static void print_broken_vendor(const char *library, const char *file, void *out)
{
    if (!dlopen(library, RTLD_LAZY)) {
        print_line(out, "driver    %s cannot be loaded: %s", file ? file : library, dlerror());
    }
}

static void print_devices(FILE *out, void *loader, cl_platform_id platform)
{
    const GPROF_CL_TYPE(clGetDeviceIDs) list = dlsym(loader, "clGetDeviceIDs");
    const GPROF_CL_TYPE(clGetDeviceInfo) ask = dlsym(loader, "clGetDeviceInfo");
    cl_device_id devices[64];
    cl_uint count = 0;
    if (list(platform, CL_DEVICE_TYPE_ALL, GPROF_COUNT(devices), devices, &count) != CL_SUCCESS) {
        print_line(out, "            no devices");
        return;
    }
    for (cl_uint i = 0; i < GPROF_MIN(count, GPROF_COUNT(devices)); i++) {
        char name[256] = "";
        ask(devices[i], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
        print_line(out, "            device: %s", name);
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
        print_line(out,
                   "platform  none. Install your device's driver, or pocl-opencl-icd for the CPU");
        return false;
    }
    bool any = false;
    for (cl_uint i = 0; i < GPROF_MIN(count, GPROF_COUNT(platforms)); i++) {
        char name[256] = "";
        char version[256] = "";
        ask(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        ask(platforms[i], CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
        const bool reached = gprof_cl_probe(ask, platforms[i]);
        print_line(out, "platform  %s (%.40s): %s", name, version,
                   reached ? "a test call reached gprof" : "a test call did NOT reach gprof");
        print_devices(out, loader, platforms[i]);
        any |= reached;
    }
    if (!any) {
        print_line(out, "Use ocl-icd 2.3 or later as the loader, or link gprof and call "
                        "gprof_opencl_attach_table()");
    }
    return any;
}

static bool diagnose(FILE *out, const char *shims, const char *scratch)
{
    void *loader = dlopen(LOADER, RTLD_LAZY);
    if (!loader) {
        print_line(out, "loader    none: %s", dlerror());
        print_line(out, "Install ocl-icd-libopencl1, and your device's driver or pocl-opencl-icd");
        return false;
    }
    const loader_route route = route_of(path_of(loader));
    print_line(out, "loader    %s", path_of(loader));
    if (route == BY_NOTHING) {
        print_line(out, "route     none: this is a vendor's own library, not an ICD loader");
    } else {
        print_line(out, "route     %s, through %s", routes[route].description,
                   routes[route].variable);
    }
    gprof_cl_each_vendor(print_broken_vendor, out);
    if (prepare(shims, scratch) != GPROF_OK) {
        print_line(out, "%s", gprof_last_error());
        return false;
    }
    setenv("GPROF_OUTPUT", "null", 1);
    return print_platforms(out, loader);
}

const gprof_route gprof_opencl_route = {.name = "OpenCL", .prepare = prepare, .diagnose = diagnose};
