/* An ICD, for loaders that know no layers. When a loader asks for its platforms, it attaches to the
 * real vendors and reports none, so the program sees the platforms that it always did. */
#include "backends/opencl/loader.h"
#include "backends/opencl/shim/entry.h"

#include "core/environment.h"
#include "core/error.h"

#include <dlfcn.h>

/* By this the library tells us from the vendors. */
GPROF_API const char gprof_icd = 1;

static bool is_loaded(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    return handle && dlclose(handle) == 0;
}

static bool will_load_our_layer(const gprof_cl_loader *loader)
{
    const char *layers = gprof_getenv(GPROF_CL_LAYERS);
    return loader->reads_layers && layers && strstr(layers, GPROF_CL_LAYER_FILE);
}

static cl_int list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    (void)capacity;
    (void)platforms;
    GPROF_KEEP_ERRNO;
    const void *caller = __builtin_return_address(0);
    const gprof_cl_loader loader = gprof_cl_loader_at(caller);
    gprof_cl_mend_list(GPROF_CL_FILENAMES);
    const gprof_cl_entry_points *gprof = will_load_our_layer(&loader) ? NULL : gprof_cl_join();
    if (gprof) {
        gprof->attach_vendors(caller);
    }
    if (count) {
        *count = 0;
    }
    return CL_PLATFORM_NOT_FOUND_KHR;
}

/* ocl-icd skips a vendor that lacks this. */
static cl_int ask_platform(void)
{
    return CL_INVALID_PLATFORM;
}

/* ocl-icd 2.3.5 opens the path of an .icd file in OCL_ICD_VENDORS only if nothing else has been
 * loaded, so our being in OCL_ICD_FILENAMES would cost the program that vendor. A program may set
 * the variable itself, so `run` cannot avoid this. We stand in for the vendor instead: the loader
 * gets the vendor's own functions from us. */
typedef struct stand_in {
    gprof_cl_loader loader;
    bool others_are_listed; /* then the loader skips the file without us, too */
    void *vendor;
} stand_in;

static void note_listed(const char *library, const char *file, void *context)
{
    (void)file;
    ((stand_in *)context)->others_are_listed |= is_loaded(library);
}

static void load_if_skipped(const char *library, const char *file, void *context)
{
    stand_in *search = context;
    const char *chosen = gprof_getenv(GPROF_CL_VENDORS);
    /* A later release may have mended this, and has then loaded the vendor by now. */
    if (file && chosen && strcmp(file, chosen) == 0 &&
        (search->loader.is_2_3_5 || !is_loaded(library))) {
        search->vendor = dlopen(library, RTLD_LAZY);
    }
}

static void *skipped_vendor(const void *caller)
{
    stand_in search = {.loader = gprof_cl_loader_at(caller)};
    const char *listed = gprof_getenv(GPROF_CL_FILENAMES);
    if (search.loader.is_ocl_icd && search.loader.reads_filenames && listed &&
        strstr(listed, GPROF_CL_ICD_FILE)) {
        gprof_cl_each_listed_vendor(&search.loader, note_listed, &search);
        if (!search.others_are_listed) {
            gprof_cl_each_chosen_vendor(&search.loader, load_if_skipped, &search);
        }
    }
    return search.vendor;
}

GPROF_API void *clGetExtensionFunctionAddress(const char *func_name)
{
    GPROF_KEEP_ERRNO;
    static void *_Atomic vendor;
    /* This is the first thing that each loader asks for. */
    const bool wants_platforms = strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0;
    void *standing_for = wants_platforms ? skipped_vendor(__builtin_return_address(0)) : vendor;
    if (standing_for) {
        vendor = standing_for;
        void *(*find)(const char *) = dlsym(standing_for, "clGetExtensionFunctionAddress");
        void *function = find ? find(func_name) : NULL;
        const bool may_be_exported = wants_platforms || strcmp(func_name, "clGetPlatformInfo") == 0;
        return function || !may_be_exported ? function : dlsym(standing_for, func_name);
    }
    if (wants_platforms) {
        return (void *)list_platforms;
    }
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)ask_platform : NULL;
}
