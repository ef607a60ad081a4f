/* A loader layer, for OPENCL_LAYERS. A loader copies a layer's table once, so a layer's own entries
 * could never be taken out again. This one attaches as gprof_init() would, and has an entry only
 * for the one function that no driver's table sees. */
#include "backends/opencl/attach/loader.h"
#include "backends/opencl/shim/entry.h"

#include "core/base/error.h"

#include <CL/cl_layer.h>
#include <string.h>

/* A process may hold several loaders, such as the system's and the one in a Python wheel. */
#define LOADER_LIMIT 4

static const gprof_cl_entry_points *_Atomic joined;

static struct {
    cl_icd_dispatch entries; /* a loader fills in those that are NULL */
    void *(*next_get_address)(const char *name);
} layers[LOADER_LIMIT];

static void *get_address(size_t place, const char *name)
{
    return joined->wrap_function(name, layers[place].next_get_address(name));
}

#define EACH_LOADER(X) X(0) X(1) X(2) X(3)
#define DEFINE_ENTRY(place)                            \
    static void *get_address_##place(const char *name) \
    {                                                  \
        return get_address(place, name);               \
    }
#define LIST_ENTRY(place) get_address_##place,
EACH_LOADER(DEFINE_ENTRY)
static void *(*const get_address_entries[LOADER_LIMIT])(const char *) = {EACH_LOADER(LIST_ENTRY)};

GPROF_API cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "gprof";
    const bool wants_name = param_name == CL_LAYER_NAME;
    const size_t size = wants_name ? sizeof name : sizeof version;
    if ((!wants_name && param_name != CL_LAYER_API_VERSION) ||
        (param_value && param_value_size < size)) {
        return CL_INVALID_VALUE;
    }
    if (param_value) {
        memcpy(param_value, wants_name ? (const void *)name : &version, size);
    }
    if (param_value_size_ret) {
        *param_value_size_ret = size;
    }
    return CL_SUCCESS;
}

static cl_int start_layer(const void *loader, cl_uint count, const cl_icd_dispatch *next,
                          cl_uint *count_ret, const cl_icd_dispatch **entries_ret)
{
    static _Atomic size_t layers_used;
    const size_t needed = offsetof(cl_icd_dispatch, clGetExtensionFunctionAddress) / sizeof(void *);
    if (count <= needed || !next || !count_ret || !entries_ret) {
        return CL_INVALID_VALUE;
    }
    GPROF_KEEP_ERRNO;
    gprof_cl_mend_list(GPROF_CL_LAYERS);
    *count_ret = count;
    *entries_ret = next;
    const gprof_cl_entry_points *gprof = gprof_cl_join();
    if (!gprof) {
        return CL_SUCCESS;
    }
    joined = gprof;
    gprof_cl_pin_library(loader); /* so it ends its layers only when the process exits */
    gprof->attach_loader(next);

    const size_t place = layers_used++;
    if (place < LOADER_LIMIT && GPROF_CL_OFFERS(gprof, wrap_function)) {
        layers[place].next_get_address = next->clGetExtensionFunctionAddress;
        layers[place].entries.clGetExtensionFunctionAddress = get_address_entries[place];
        *count_ret = GPROF_MIN(count, sizeof(cl_icd_dispatch) / sizeof(void *));
        *entries_ret = &layers[place].entries;
    }
    return CL_SUCCESS;
}

GPROF_API cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                             cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    return start_layer(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                       layer_dispatch_ret);
}

/* Loaders with cl_loader_layers 1.0.1 call these two instead, and drop a layer that lacks the
 * first. No property is defined yet. */
GPROF_API cl_int clInitLayerWithProperties(cl_uint num_entries,
                                           const cl_icd_dispatch *target_dispatch,
                                           cl_uint *num_entries_ret,
                                           const cl_icd_dispatch **layer_dispatch_ret,
                                           const cl_properties *properties)
{
    (void)properties;
    return start_layer(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                       layer_dispatch_ret);
}

GPROF_API cl_int clDeinitLayer(void)
{
    GPROF_KEEP_ERRNO;
    const gprof_cl_entry_points *gprof = joined;
    if (GPROF_CL_OFFERS(gprof, leave_loader)) {
        gprof->leave_loader();
    }
    return CL_SUCCESS;
}
