#include "backends/opencl/attach/attach.h"

#include "backends/opencl/attach/dormant.h"
#include "core/base/error.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* In a table's first entry: under cl_khr_icd 2.0, a loader that knows the tag dispatches through
 * a table of its own, which each object's second word points at. */
#define ICD2_TAG UINT64_C(0x4F50454E434C3331)

typedef struct object_head {
    gprof_cl_function *vendor_table;
    gprof_cl_function *loader_table; /* only there with the tag, and NULL under an older loader */
} object_head;

static bool has_icd2_tag(cl_platform_id platform)
{
    const object_head *head = (const object_head *)platform;
    return (uintptr_t)__atomic_load_n(head->vendor_table, __ATOMIC_RELAXED) == ICD2_TAG;
}

static gprof_cl_function *loader_table_of(cl_platform_id platform)
{
    return has_icd2_tag(platform) ? ((const object_head *)platform)->loader_table : NULL;
}

/* OpenCL 3.1's one entry comes next, which older headers lack. */
#define END_OF_3_0 (offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void *))

/* A vendor's table may end with the last function of its own version. */
static size_t table_size(unsigned version)
{
    return version >= 31   ? END_OF_3_0 + sizeof(void *)
           : version >= 30 ? END_OF_3_0
           : version >= 22 ? offsetof(cl_icd_dispatch, clCreateBufferWithProperties)
           : version >= 21 ? offsetof(cl_icd_dispatch, clSetProgramReleaseCallback)
           : version >= 20 ? offsetof(cl_icd_dispatch, clGetKernelSubGroupInfoKHR)
           : version >= 12 ? offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D11KHR)
           : version >= 11 ? offsetof(cl_icd_dispatch, clCreateSubDevicesEXT)
                           : offsetof(cl_icd_dispatch, clGetGLContextInfoKHR);
}

static bool find_pages(gprof_cl_driver *draft, gprof_cl_function *table, size_t size)
{
    const int protection = gprof_cl_protection_at((uintptr_t)table);
    if (!(protection & PROT_WRITE)) {
        const size_t lead = (uintptr_t)table % (uintptr_t)sysconf(_SC_PAGESIZE);
        draft->pages.start = (char *)table - lead;
        draft->pages.size = lead + size;
        draft->pages.protection = protection;
    }
    return protection & PROT_READ;
}

unsigned gprof_cl_study_platform(gprof_cl_driver *draft, gprof_cl_ask_platform ask)
{
    char version[1024] = "";
    char name[256] = "";
    ask(draft->platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    ask(draft->platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    char *rest = version + strlen("OpenCL ");
    const unsigned major = (unsigned)strtoul(rest, &rest, 10);
    const unsigned number = 10 * major + (unsigned)strtoul(rest + 1, NULL, 10);
    if (number < 12) {
        draft->argument_info = GPROF_CL_ARGUMENT_INFO_UNSUPPORTED;
    } else if (strcmp(name, "NVIDIA CUDA") == 0) {
        draft->argument_info = GPROF_CL_ARGUMENT_INFO_NEVER;
    } else if (strcmp(name, "Portable Computing Language") == 0) {
        draft->argument_info = GPROF_CL_ARGUMENT_INFO_WITHOUT_OPTIONS;
    }
    draft->may_stage_writes = number < 30;
    draft->counts_host_only = strcmp(name, "Intel(R) OpenCL") == 0;
    gprof_cl_pin_library((const void *)ask);
    return number;
}

static void take_entry(gprof_cl_driver *draft, size_t index, gprof_cl_function *slot)
{
    if (*slot && (uintptr_t)*slot != ICD2_TAG) {
        draft->slots[index] = slot;
        GPROF_CL_ARRAY(&draft->real)[index] = *slot;
    }
}

static void take_entries(gprof_cl_driver *draft, gprof_cl_function *table, size_t size)
{
    static const struct {
        uint16_t index;
        uint16_t offset;
    } entries[] = {
#define ENTRY(name, ...) {GPROF_CL_INDEX(name), offsetof(cl_icd_dispatch, name)},
        GPROF_CL_CORE_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    for (size_t i = 0; i < GPROF_COUNT(entries); i++) {
        if (entries[i].offset < size) {
            take_entry(draft, entries[i].index, &table[entries[i].offset / sizeof *table]);
        }
    }
    if (size > END_OF_3_0) {
        take_entry(draft, GPROF_CL_INDEX(clGetKernelSuggestedLocalWorkSize),
                   &table[END_OF_3_0 / sizeof *table]);
    }
}

/* NULL, or the reason that it could not. */
static const char *hook_platform(cl_platform_id platform, const gprof_cl_loader *loader)
{
    gprof_cl_function *vendor_table = ((const object_head *)platform)->vendor_table;
    gprof_cl_function *loader_table = loader_table_of(platform);
    gprof_cl_function *table = loader_table ? loader_table : vendor_table;
    if (gprof_cl_driver_find(table)) {
        return NULL;
    }
    gprof_cl_driver draft = {.table = table,
                             .platform = platform,
                             .first_word = vendor_table,
                             .second_word = loader_table};
    const gprof_cl_ask_platform ask = ((cl_icd_dispatch *)vendor_table)->clGetPlatformInfo;
    const unsigned version = gprof_cl_study_platform(&draft, ask);
    const size_t size = table_size(loader->has_opencl_3_1 ? version : GPROF_MIN(version, 30));
    if (!find_pages(&draft, table, size)) {
        return "its dispatch table is not in the process's memory map";
    }
    /* The loader's layout is its own affair, so look before writing to it. */
    Dl_info found;
    if (!dladdr((const void *)((cl_icd_dispatch *)table)->clGetPlatformInfo, &found)) {
        return "the loader dispatches in a way that gprof does not know";
    }
    take_entries(&draft, table, size);
    return gprof_cl_driver_add(&draft) == GPROF_OK ? NULL : "there are too many drivers";
}

static void report_failure(gprof_cl_ask_platform ask, cl_platform_id platform, const char *reason)
{
    char name[256] = "";
    ask(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    gprof_cl_fail_to_attach(name, reason);
}

static cl_uint list_platforms(gprof_cl_list_platforms list, cl_platform_id *platforms)
{
    cl_uint count = 0;
    if (list(0, NULL, &count) != CL_SUCCESS || count == 0) {
        return 0;
    }
    count = GPROF_MIN(count, GPROF_CL_PLATFORM_LIMIT);
    return list(count, platforms, NULL) == CL_SUCCESS ? count : 0;
}

#define NO_LOADER                                                                            \
    "its calls do not go through a dispatch table, as those of a vendor's own library need " \
    "not. Use gprofctl run --opencl-library, or gprof_opencl_attach_table()"

/* Only an ICD promises that its handles point at a table. */
static bool is_icd(gprof_cl_ask_platform ask, cl_platform_id platform)
{
    size_t size = 0;
    char *extensions = GPROF_CL_ASK_ALL(ask, size, platform, CL_PLATFORM_EXTENSIONS);
    const bool says_so = extensions && strstr(extensions, "cl_khr_icd");
    free(extensions);
    return says_so && (gprof_cl_protection_at((uintptr_t)platform) & PROT_READ);
}

void gprof_cl_attach_loader(gprof_cl_list_platforms list, gprof_cl_ask_platform ask)
{
    GPROF_KEEP_ERRNO;
    gprof_cl_pin_library((const void *)list);
    const gprof_cl_loader loader = gprof_cl_loader_at((const void *)list);
    cl_platform_id platforms[GPROF_CL_PLATFORM_LIMIT];
    const cl_uint count = list_platforms(list, platforms);
    for (cl_uint i = 0; i < count; i++) {
        /* The forwarding library has handed its table over by now. */
        if (gprof_cl_driver_find(platforms[i]) && gprof_cl_probe(ask, platforms[i])) {
            continue;
        }
        const char *failure =
            is_icd(ask, platforms[i]) ? hook_platform(platforms[i], &loader) : NO_LOADER;
        if (!failure && !gprof_cl_probe(ask, platforms[i])) {
            failure = NO_LOADER;
        }
        if (failure) {
            report_failure(ask, platforms[i], failure);
        }
    }
}

void *gprof_cl_vendors_function(const char *library, const char *name)
{
    void *vendor = dlopen(library, RTLD_LAZY);
    if (!vendor || dlsym(vendor, "gprof_icd")) {
        return NULL;
    }
    void *(*find)(const char *) = dlsym(vendor, "clGetExtensionFunctionAddress");
    return find ? find(name) : NULL;
}

static cl_uint list_vendor(const char *library, cl_platform_id *platforms)
{
    const gprof_cl_list_platforms list =
        gprof_cl_vendors_function(library, "clIcdGetPlatformIDsKHR");
    return list ? list_platforms(list, platforms) : 0;
}

size_t gprof_cl_count_plain_platforms(const char *library)
{
    cl_platform_id platforms[GPROF_CL_PLATFORM_LIMIT];
    const cl_uint count = list_vendor(library, platforms);
    size_t plain = 0;
    for (cl_uint i = 0; i < count; i++) {
        plain += !has_icd2_tag(platforms[i]);
    }
    return plain;
}

static void attach_vendor(const char *library, const char *file, void *loader)
{
    (void)file;
    if (gprof_cl_has_dormant() && gprof_cl_should_stay_dormant(library)) {
        return;
    }
    cl_platform_id platforms[GPROF_CL_PLATFORM_LIMIT];
    const cl_uint count = list_vendor(library, platforms);
    for (cl_uint i = 0; i < count; i++) {
        const char *failure = hook_platform(platforms[i], loader);
        const cl_icd_dispatch *table = (void *)((const object_head *)platforms[i])->vendor_table;
        if (!failure && !loader_table_of(platforms[i]) &&
            !gprof_cl_probe(table->clGetPlatformInfo, platforms[i])) {
            failure = "its dispatch table cannot be written";
        }
        if (failure) {
            report_failure(table->clGetPlatformInfo, platforms[i], failure);
        }
    }
}

void gprof_cl_attach_vendors(const gprof_cl_loader *loader)
{
    GPROF_KEEP_ERRNO;
    gprof_cl_each_vendor(loader, attach_vendor, (void *)loader);
    dlerror();
}

void gprof_cl_attach_woken(const char *library, const void *inside_loader)
{
    if (gprof_cl.running && gprof_cl.may_attach && !gprof_cl_is_exiting()) {
        gprof_cl_loader loader = gprof_cl_loader_at(inside_loader);
        attach_vendor(library, NULL, &loader);
        dlerror();
    }
}

/* Whether a loader now sends this driver's calls through a table of its own that we lack. */
static bool is_bypassed(const gprof_cl_driver *driver)
{
    const bool is_icd = driver->table == driver->first_word || driver->second_word;
    const void *loader_table = is_icd ? loader_table_of(driver->platform) : NULL;
    return loader_table && !gprof_cl_driver_find(loader_table);
}

void gprof_cl_attach_new_tables(void)
{
    GPROF_KEEP_ERRNO;
    const gprof_cl_driver *driver;
    for (size_t place = 0; (driver = gprof_cl_driver_at(place)); place++) {
        const char *failure =
            is_bypassed(driver) ? hook_platform(driver->platform, &(gprof_cl_loader){0}) : NULL;
        if (failure) {
            report_failure(driver->real.clGetPlatformInfo, driver->platform, failure);
        }
    }
}

void gprof_cl_check_attached(void)
{
    const gprof_cl_driver *driver;
    for (size_t place = 0; (driver = gprof_cl_driver_at(place)); place++) {
        if (is_bypassed(driver)) {
            gprof_cl_fail_to_attach("a cl_khr_icd 2.0 platform",
                                    "another loader took it over after gprof_init(). Load that "
                                    "one first, or use gprofctl run");
        }
    }
}
