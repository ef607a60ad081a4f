/* Contexts; and sub-devices and samplers, of which little is kept but an id. */
#include "backends/opencl/objects/queue.h"

#include "core/device/drivers.h"

static bool describe_context(gprof_cl_object *context)
{
    cl_device_id devices[64];
    size_t size = 0;
    if (context->real->clGetContextInfo(context->handle, CL_CONTEXT_DEVICES, sizeof devices,
                                        devices, &size) == CL_INVALID_CONTEXT) {
        return false;
    }
    if (size == sizeof(cl_device_id)) {
        const gprof_cl_device *device = gprof_cl_device_of(context->real, devices[0]);
        context->device = device ? device->entry : 0;
    }
    /* A host's own table may hold a loader's functions, but its objects are the vendor's. */
    gprof_driver_claim((const void *)context->real->clCreateContext);
    gprof_driver_claim(gprof_cl_driver_of(context->handle)->first_word);
    if (context->adopted) {
        gprof_cl_miss_memory();
    }
    return true;
}

GPROF_CL_COUNTER(clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT)

/* Events that we hold may hold the context. */
static void abandon_context(gprof_cl_object *context)
{
    (void)context;
    gprof_cl_release_finished(NULL);
}

gprof_cl_type gprof_cl_context_type = {
    .name.text = "context",
    .size = sizeof(gprof_cl_context),
    .describe = describe_context,
    .count_references = count_references,
    .abandon = abandon_context,
};

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, gprof_cl_context_callback notify,
                                 void *user, cl_int *error)
{
    cl_context context = gprof_cl_real(count && devices ? devices[0] : NULL)
                             ->clCreateContext(properties, count, devices, notify, user, error);
    gprof_cl_object *made = gprof_cl_created(&gprof_cl_context_type, context);
    /* Asked for the devices of a context of sub-devices, PoCL gives their root. */
    if (made && count && devices) {
        const gprof_cl_device *device =
            count == 1 ? gprof_cl_device_of(made->real, *devices) : NULL;
        made->device = device ? device->entry : 0;
    }
    return context;
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, gprof_cl_context_callback notify,
                                           void *user, cl_int *error)
{
    /* PoCL answers CL_DEVICE_NOT_FOUND with a context that is none. */
    cl_int status = CL_SUCCESS;
    cl_context context =
        gprof_cl_real(NULL)->clCreateContextFromType(properties, type, notify, user, &status);
    gprof_cl_created(&gprof_cl_context_type, status == CL_SUCCESS ? context : NULL);
    if (error) {
        *error = status;
    }
    return context;
}

static cl_int get_context_info(cl_context context, cl_context_info name, size_t capacity,
                               void *value, size_t *size_ret)
{
    if (name == CL_CONTEXT_REFERENCE_COUNT) {
        gprof_cl_release_finished(NULL);
    }
    return gprof_cl_real(context)->clGetContextInfo(context, name, capacity, value, size_ret);
}

static cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property *how,
                                 cl_uint capacity, cl_device_id *parts, cl_uint *count_ret)
{
    const gprof_cl_table *real = gprof_cl_real(device);
    cl_uint own_count = 0;
    cl_uint *count = count_ret || !parts ? count_ret : &own_count;
    const cl_int status = real->clCreateSubDevices(device, how, capacity, parts, count);
    if (status == CL_SUCCESS && parts) {
        gprof_cl_devices_partitioned(real, parts, GPROF_MIN(*count, capacity));
    }
    return status;
}

static bool describe_sampler(gprof_cl_object *sampler)
{
    cl_context context = NULL;
    return GPROF_CL_ASK(sampler->real->clGetSamplerInfo, &context, sampler->handle,
                        CL_SAMPLER_CONTEXT) &&
           gprof_cl_set_parent(sampler, &gprof_cl_context_type, context);
}

gprof_cl_type gprof_cl_sampler_type = {
    .name.text = "sampler",
    .size = sizeof(gprof_cl_object),
    .describe = describe_sampler,
};

static cl_sampler create_sampler(cl_context context, cl_bool normalised,
                                 cl_addressing_mode addressing, cl_filter_mode filter,
                                 cl_int *error)
{
    cl_sampler sampler =
        gprof_cl_real(context)->clCreateSampler(context, normalised, addressing, filter, error);
    gprof_cl_created(&gprof_cl_sampler_type, sampler);
    return sampler;
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *properties,
                                      cl_int *error)
{
    cl_sampler sampler =
        gprof_cl_real(context)->clCreateSamplerWithProperties(context, properties, error);
    gprof_cl_created(&gprof_cl_sampler_type, sampler);
    return sampler;
}

const gprof_cl_hook gprof_cl_context_hooks[] = {
    GPROF_CL_HOOK(clCreateContext, create_context, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateContextFromType, create_context_from_type, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clGetContextInfo, get_context_info, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateSubDevices, create_sub_devices, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateSampler, create_sampler, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clCreateSamplerWithProperties, create_sampler_with, GPROF_CL_ALWAYS),
    {0},
};
