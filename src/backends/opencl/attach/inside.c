/* The route of gprof_init(): finding the host's loader, and starting no more than is harmless. */
#include "backends/opencl/attach/attach.h"

#include "backends/opencl/attach/dormant.h"
#include "core/base/environment.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

static unsigned long long libraries_ever_loaded(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(read_load_count, &count);
    return count;
}

typedef struct survey {
    size_t vendors;
    size_t plain_platforms; /* whose calls every loader sends through the vendor's table */
    bool is_in_use;
    bool has_one_to_leave; /* dormant */
    bool has_icd2;
} survey;

static void count_vendor(const char *library, const char *file, void *context)
{
    (void)file;
    survey *found = context;
    found->vendors++;
    found->has_one_to_leave |= gprof_cl_should_stay_dormant(library);
    found->is_in_use |= dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

static void count_plain_platforms(const char *library, const char *file, void *context)
{
    (void)file;
    ((survey *)context)->plain_platforms += gprof_cl_count_plain_platforms(library);
}

static bool sorts_platforms(const gprof_cl_loader *loader)
{
    const char *order = gprof_getenv("OCL_ICD_PLATFORM_SORT");
    return loader->is_ocl_icd && !(order && strcmp(order, "none") == 0);
}

/* Under cl_khr_icd 2.0 the table that counts is the loader's, which it makes only as it starts. */
static bool has_icd2(const char *library)
{
    return gprof_cl_vendors_function(library, "clIcdGetFunctionAddressForPlatformKHR");
}

static void find_icd2(const char *library, const char *file, void *context)
{
    (void)file;
    ((survey *)context)->has_icd2 |= has_icd2(library);
}

static void leave_dormant(const char *library, const char *file, void *unused)
{
    (void)file;
    (void)unused;
    if (!gprof_cl_has_dormant() && gprof_cl_should_stay_dormant(library) && !has_icd2(library)) {
        gprof_cl_leave_dormant(library, gprof_cl_attach_woken);
    }
}

/* True if a vendor is left dormant, and so the loader too. Other vendors' tables under cl_khr_icd
 * 2.0 are then found only if the loader sorts its platforms, as the next function explains. */
static bool try_dormancy(const gprof_cl_loader *loader)
{
    survey found = {0};
    gprof_cl_each_vendor(loader, count_vendor, &found);
    if (found.has_one_to_leave && !found.is_in_use) {
        if (!sorts_platforms(loader)) {
            gprof_cl_each_vendor(loader, find_icd2, &found);
        }
        if (!found.has_icd2) {
            gprof_cl_each_vendor(loader, leave_dormant, NULL);
        }
    }
    return gprof_cl_has_dormant();
}

/* To sort several platforms, ocl-icd asks each for its devices as it starts. After that, OpenCL
 * hangs in a child that the host forks, so the loader is left for the host to start. The same
 * question, put to a plain platform, then tells us that the loader has made its tables for the
 * others: see gprof_cl_attach_new_tables(). */
static bool should_spare(const gprof_cl_loader *loader)
{
    static bool was_spared;
    if (!sorts_platforms(loader)) {
        return false;
    }
    survey found = {0};
    gprof_cl_each_vendor(loader, count_vendor, &found);
    /* A vendor that is in use already has had its loader started, by the host or by us. */
    if (found.vendors > 1 && !found.is_in_use) {
        gprof_cl_each_vendor(loader, count_plain_platforms, &found);
        was_spared = found.plain_platforms > 0;
    }
    return was_spared;
}

/* NULL, or the reason that it could not. */
static const char *attach_library(const char *name)
{
    const unsigned long long loaded = libraries_ever_loaded();
    void *library = dlopen(name, RTLD_LAZY | RTLD_NODELETE);
    const gprof_cl_list_platforms list = library ? dlsym(library, "clGetPlatformIDs") : NULL;
    const gprof_cl_ask_platform ask = library ? dlsym(library, "clGetPlatformInfo") : NULL;
    if (!list || !ask) {
        const char *why = dlerror();
        return why ? why : "it is no OpenCL loader";
    }
    const gprof_cl_loader loader = gprof_cl_loader_at((const void *)list);
    const bool was_attached = gprof_cl_driver_at(0);
    if (try_dormancy(&loader) || should_spare(&loader)) {
        gprof_cl_attach_vendors(&loader);
    } else {
        gprof_cl_attach_loader(list, ask);
    }
    /* A loader loads its vendors on first use. If we made it load none, the host was there first.
     */
    const gprof_cl_driver *first = gprof_cl_driver_at(0);
    if (!was_attached && first && !first->is_table && libraries_ever_loaded() == loaded) {
        gprof_cl.late = true;
        gprof_cl_miss_memory();
    }
    dlclose(library);
    return NULL;
}

/* A Python wheel brings its own loader, under a name such as libOpenCL-a5a9c2e2.so.1.0.0. */
static int find_wheels_loader(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    return fnmatch("*/libOpenCL-*.so*", library->dlpi_name, 0) == 0 &&
           snprintf(path, PATH_MAX, "%s", library->dlpi_name) > 0;
}

void gprof_cl_attach_inside(const char *library)
{
    GPROF_KEEP_ERRNO;
    if (*library) {
        const char *failure = attach_library(library);
        if (failure) {
            gprof_cl_fail_to_attach(library, failure);
        }
        return;
    }
    char loader[PATH_MAX] = "libOpenCL.so.1";
    dl_iterate_phdr(find_wheels_loader, loader);
    attach_library(loader);
}
