/* An ICD, for loaders that know no layers. When a loader asks for its platforms, it attaches to the
 * real vendors and reports none, so the program sees the platforms that it always did. */
#include "backends/opencl/attach/loader.h"
#include "backends/opencl/shim/entry.h"

#include "core/base/environment.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* By this the library tells us from the vendors. */
GPROF_API const char gprof_icd = 1;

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

/* ocl-icd 2.3.5 gives up, with no platform at all, if OCL_ICD_VENDORS is the path of an .icd file
 * and a library in OCL_ICD_FILENAMES has loaded. `run` leaves us out when it sees such a path, but
 * a program may set one later. All that we can do then happens while the loader loads us: we hide
 * the path's last letter, so that it goes on. When it asks for our functions, a moment later, we
 * put the letter back and hand it those of the vendor that the file names. */
static char *_Atomic hidden_letter;

static void try_listed(const char *library, const char *file, void *any_loads)
{
    (void)file;
    *(bool *)any_loads |= dlopen(library, RTLD_LAZY) != NULL;
}

__attribute__((constructor)) static void hide_chosen_file(void)
{
    GPROF_KEEP_ERRNO;
    const char *listed = gprof_getenv(GPROF_CL_FILENAMES);
    if (!listed || !strstr(listed, GPROF_CL_ICD_FILE) || !gprof_cl_chooses_by_path()) {
        return;
    }
    bool gives_up_without_us = false;
    gprof_cl_each_listed_vendor(&(gprof_cl_loader){.reads_filenames = true}, try_listed,
                                &gives_up_without_us);
    if (!gives_up_without_us) {
        hidden_letter = strchr(gprof_getenv(GPROF_CL_VENDORS), '\0') - 1;
        *hidden_letter = '\0';
    }
}

static void load_vendor(const char *library, const char *file, void *vendor)
{
    (void)file;
    *(void **)vendor = dlopen(library, RTLD_LAZY);
}

/* The vendor that we hid from this loader, or NULL. */
static void *reveal_chosen_file(const void *caller)
{
    char *letter = atomic_exchange(&hidden_letter, NULL);
    void *vendor = NULL;
    if (letter) {
        *letter = 'd';
        const gprof_cl_loader loader = gprof_cl_loader_at(caller);
        gprof_cl_each_chosen_vendor(&loader, load_vendor, &vendor);
    }
    return vendor;
}

GPROF_API void *clGetExtensionFunctionAddress(const char *func_name)
{
    GPROF_KEEP_ERRNO;
    static void *_Atomic vendor;
    /* This is the first thing that each loader asks for. */
    const bool wants_platforms = strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0;
    void *standing_for = wants_platforms ? reveal_chosen_file(__builtin_return_address(0)) : vendor;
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
