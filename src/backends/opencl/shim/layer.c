/* A loader layer, for OPENCL_LAYERS. A loader copies a layer's table once, so a layer's own entries
 * could never be taken out again. This one has none: it attaches as gprof_init() would. */
#include "backends/opencl/shim/entry.h"

#include "core/error.h"

#include <CL/cl_layer.h>
#include <string.h>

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

GPROF_API cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                             cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    if (num_entries < 2 || !target_dispatch || !num_entries_ret || !layer_dispatch_ret) {
        return CL_INVALID_VALUE;
    }
    GPROF_KEEP_ERRNO;
    const gprof_cl_entry_points *gprof = gprof_cl_join();
    if (gprof) {
        gprof->attach_loader(target_dispatch);
    }
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = target_dispatch;
    return CL_SUCCESS;
}
