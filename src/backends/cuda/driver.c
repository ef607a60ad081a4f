#include "backends/cuda/driver.h"

#include "core/base/environment.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#define OLDEST_MAJOR 12

/* The version that CUPTI 12.0 gives for itself. From 13.0 on, it gives 130000 and the like. */
#define OLDEST_CUPTI 18

struct gprof_cu_driver gprof_cu_driver;
struct gprof_cupti gprof_cupti;

#define FIND(table, name) ((table).name = (__typeof__((table).name))dlsym((table).library, #name))

/* The host must not find our failures in dlerror(), whose record a second call frees. */
static void forget_errors(void)
{
    while (dlerror()) {
    }
}

/* The others are those of WSL and of Jetson. */
bool gprof_cu_has_device_file(void)
{
    return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0 ||
           access("/dev/nvgpu", F_OK) == 0;
}

gprof_status gprof_cu_driver_open(void)
{
    if (gprof_cu_driver.library) {
        return GPROF_OK;
    }
    struct gprof_cu_driver found = {.library = dlopen(GPROF_CU_DRIVER, RTLD_LAZY | RTLD_NOLOAD)};
    if (!found.library) {
        forget_errors();
        return GPROF_ERROR_STATE;
    }
    const char *missing = NULL;
#define NEED(name, parameters) missing = FIND(found, name) ? missing : #name;
#define WANT(name, parameters) FIND(found, name);
    GPROF_CU_DRIVER_CALLS(NEED)
    GPROF_CU_NEWER_CALLS(WANT)
    forget_errors();
    if (missing) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED,
                          "NVIDIA's driver lacks %s. gprof needs one for CUDA 12 or later.",
                          missing);
    }
    gprof_cu_driver = found;
    return GPROF_OK;
}

typedef struct search {
    const char *prefix;
    char path[PATH_MAX];
} search;

static int match_library(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *wanted = context;
    return strncmp(basename(object->dlpi_name), wanted->prefix, strlen(wanted->prefix)) == 0 &&
           snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name) > 0;
}

static void *open_under(const char *folder, const char *const *places, int major)
{
    void *library = NULL;
    for (; folder && *places && !library; places++) {
        char path[PATH_MAX + 64];
        snprintf(path, sizeof path, "%s/%s/libcupti.so.%d", folder, *places, major);
        library = access(path, R_OK) == 0 ? dlopen(path, RTLD_NOW) : NULL;
    }
    return library;
}

/* The libraries of one toolkit, or of one set of wheels, lie near each other. */
static void *open_beside(const char *prefix, int major)
{
    static const char *const places[] = {".", "../../cuda_cupti/lib", "../extras/CUPTI/lib64",
                                         NULL};
    search neighbour = {.prefix = prefix};
    char *slash = dl_iterate_phdr(match_library, &neighbour) ? strrchr(neighbour.path, '/') : NULL;
    if (!slash) {
        return NULL;
    }
    *slash = '\0';
    return open_under(neighbour.path, places, major);
}

static void *open_installed(int major)
{
    static const char *const places[] = {"lib64", "lib", "extras/CUPTI/lib64", NULL};
    char name[32];
    snprintf(name, sizeof name, "libcupti.so.%d", major);
    void *library = open_under(gprof_getenv("CUDA_HOME"), places, major);
    library = library ? library : open_under(gprof_getenv("CUDA_PATH"), places, major);
    library = library ? library : dlopen(name, RTLD_NOW);
    return library ? library : open_under("/usr/local/cuda", places, major);
}

/* Two copies of CUPTI in one process shut each other out, so the one that is loaded comes first,
 * and then the one that the program would load itself. None may be newer than the driver. */
static void *find_cupti(int driver_major)
{
    search loaded = {.prefix = "libcupti.so"};
    void *library = dl_iterate_phdr(match_library, &loaded) ? dlopen(loaded.path, RTLD_NOW) : NULL;
    for (int major = driver_major; major >= OLDEST_MAJOR && !library; major--) {
        library = open_beside("libcudart.so", major);
        library = library ? library : open_beside("libnvrtc.so", major);
    }
    for (int major = driver_major; major >= OLDEST_MAJOR && !library; major--) {
        library = open_installed(major);
    }
    return library;
}

gprof_status gprof_cupti_open(void)
{
    if (gprof_cupti.library) {
        return GPROF_OK;
    }
    int driver_version = 0;
    GPROF_CU(cuDriverGetVersion, &driver_version);
    struct gprof_cupti found = {.library = find_cupti(driver_version / 1000)};
    if (!found.library) {
        forget_errors();
        return gprof_fail(GPROF_ERROR_UNSUPPORTED,
                          "NVIDIA's libcupti.so.%d was not found. It comes with the CUDA toolkit, "
                          "and with PyTorch: add its folder to LD_LIBRARY_PATH.",
                          driver_version / 1000);
    }
    const char *missing = NULL;
    GPROF_CUPTI_CALLS(NEED)
    GPROF_CUPTI_NEWER_CALLS(WANT)
    forget_errors();
    uint32_t version = 0;
    if (missing || found.cuptiGetVersion(&version) != 0 || version < OLDEST_CUPTI) {
        return gprof_fail(
            GPROF_ERROR_UNSUPPORTED,
            "the program's libcupti is too old. gprof needs that of CUDA 12 or later.");
    }
    gprof_cupti = found;
    return GPROF_OK;
}

const char *gprof_cu_error_name(int status)
{
    const char *name = NULL;
    return GPROF_CU(cuGetErrorName, status, &name) == 0 && name ? name : "CUDA_ERROR_UNKNOWN";
}

const char *gprof_cupti_error_name(int result)
{
    const char *name = NULL;
    return GPROF_CUPTI(cuptiGetResultString, result, &name) == 0 && name ? name
                                                                         : "CUPTI_ERROR_UNKNOWN";
}
