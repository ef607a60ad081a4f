/* A layer for the OpenCL loader that calls a CPU an Intel GPU, so that OpenVINO's GPU plugin takes
 * it. The results may be wrong; the launches are real. */
#include <CL/cl_layer.h>

#define IP_VERSION_QUERY 0x4250
#define GENERATION_12 (12u << 22)
#define INTEL 0x8086

static const cl_icd_dispatch *beneath;

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *true_size)
{
    /* The vendor's id is as large as the version. */
    const cl_int status = beneath->clGetDeviceInfo(
        device, name == IP_VERSION_QUERY ? CL_DEVICE_VENDOR_ID : name, size, value, true_size);
    if (status != CL_SUCCESS || !value) {
        return status;
    }
    if (name == CL_DEVICE_TYPE) {
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    } else if (name == CL_DEVICE_VENDOR_ID || name == IP_VERSION_QUERY) {
        *(cl_uint *)value = name == IP_VERSION_QUERY ? GENERATION_12 : INTEL;
    }
    return status;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    (void)param_value_size_ret;
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version)) {
        return CL_INVALID_VALUE;
    }
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch ours = {.clGetDeviceInfo = get_device_info};
    (void)num_entries;
    beneath = target_dispatch;
    *num_entries_ret = sizeof ours / sizeof(void *);
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}
