/* A table of function pointers that the host hands over. */
#include "backends/opencl/attach.h"

#include "core/error.h"

#include <dlfcn.h>
#include <gprof/opencl.h>

/* What the hooks call without looking first. All are in OpenCL 1.0. */
static const char *const needed[] = {"clGetPlatformIDs",
                                     "clGetPlatformInfo",
                                     "clGetDeviceInfo",
                                     "clGetContextInfo",
                                     "clGetCommandQueueInfo",
                                     "clGetMemObjectInfo",
                                     "clGetImageInfo",
                                     "clGetSamplerInfo",
                                     "clGetProgramInfo",
                                     "clGetKernelInfo",
                                     "clGetProgramBuildInfo",
                                     "clGetKernelWorkGroupInfo",
                                     "clGetEventInfo",
                                     "clRetainEvent",
                                     "clGetEventProfilingInfo",
                                     "clReleaseEvent",
                                     "clWaitForEvents",
                                     "clFlush",
                                     "clFinish",
                                     "clCreateBuffer",
                                     "clReleaseMemObject",
                                     "clEnqueueMarker",
                                     "clEnqueueReadBuffer",
                                     "clEnqueueCopyBuffer",
                                     "clEnqueueReadImage",
                                     "clEnqueueCopyImageToBuffer",
                                     "clRetainCommandQueue",
                                     "clReleaseCommandQueue"};

static gprof_status copy_table(gprof_opencl_table *ours, const gprof_opencl_table *theirs)
{
    if (!theirs) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the OpenCL table is NULL");
    }
    const gprof_status status = gprof_copy_sized(ours, sizeof *ours, theirs, "gprof_opencl_table");
    if (status != GPROF_OK) {
        return status;
    }
    for (size_t i = 0; i < ours->count; i++) {
        if (!ours->functions || !ours->functions[i].name || !ours->functions[i].slot) {
            return gprof_fail(GPROF_ERROR_ARGUMENT,
                              "function %zu of the OpenCL table has no name or no slot", i);
        }
    }
    return GPROF_OK;
}

static gprof_status fill_draft(gprof_cl_driver *draft, const gprof_opencl_table *table)
{
    gprof_cl_function *real = GPROF_CL_ARRAY(&draft->real);
    for (size_t i = 0; i < table->count; i++) {
        const size_t index = gprof_cl_function_index(table->functions[i].name);
        gprof_cl_function *slot = table->functions[i].slot;
        if (index < GPROF_CL_FUNCTION_COUNT && *slot) {
            draft->slots[index] = slot;
            real[index] = *slot;
        }
    }
    for (size_t index = 0; table->library && index < GPROF_CL_FUNCTION_COUNT; index++) {
        if (!real[index]) {
            real[index] = dlsym(table->library, gprof_cl_function_names[index]);
        }
    }
    dlerror();
    for (size_t i = 0; i < GPROF_COUNT(needed); i++) {
        if (!real[gprof_cl_function_index(needed[i])]) {
            return gprof_fail(GPROF_ERROR_ARGUMENT,
                              "the OpenCL table lacks %s: add it, or set `library`", needed[i]);
        }
    }
    return GPROF_OK;
}

/* Whether a slot is hooked already, as when the host hands a table over twice. */
static bool is_attached(const gprof_cl_driver *draft)
{
    const gprof_cl_driver *known = gprof_cl_driver_find(draft->table);
    for (size_t index = 0; known && index < GPROF_CL_FUNCTION_COUNT; index++) {
        if (draft->slots[index] && draft->slots[index] == known->slots[index]) {
            return true;
        }
    }
    return false;
}

gprof_status gprof_opencl_attach_table(const gprof_opencl_table *given)
{
    GPROF_KEEP_ERRNO;
    gprof_opencl_table table = {0};
    gprof_cl_driver draft = {0};
    gprof_status status = copy_table(&table, given);
    if (status != GPROF_OK || (status = fill_draft(&draft, &table)) != GPROF_OK) {
        return status;
    }
    if (!gprof_cl.running) {
        return gprof_fail(GPROF_ERROR_STATE, "call gprof_init() before handing over a table");
    }
    cl_uint count = 0;
    if (!draft.real.clGetPlatformIDs ||
        draft.real.clGetPlatformIDs(1, &draft.platform, &count) != CL_SUCCESS || count == 0) {
        return gprof_fail(GPROF_ERROR_DRIVER, "the OpenCL table's library has no platform");
    }
    draft.table = draft.platform;
    if (is_attached(&draft) || gprof_cl_probe(draft.real.clGetPlatformInfo, draft.platform)) {
        return GPROF_OK;
    }
    const gprof_cl_driver *known = gprof_cl_driver_find(draft.table);
    for (size_t index = 0; known && index < GPROF_CL_FUNCTION_COUNT; index++) {
        if (known->slots[index]) {
            return gprof_fail(GPROF_ERROR_LIMIT,
                              "another table of this OpenCL library is attached: detach it first");
        }
    }
    gprof_cl_study_platform(&draft, draft.real.clGetPlatformInfo);
    return gprof_cl_driver_add(&draft);
}

gprof_status gprof_opencl_detach_table(const gprof_opencl_table *given)
{
    gprof_opencl_table table = {0};
    const gprof_status status = copy_table(&table, given);
    for (size_t i = 0; status == GPROF_OK && i < table.count; i++) {
        gprof_cl_release_slot(table.functions[i].slot);
    }
    return status;
}
