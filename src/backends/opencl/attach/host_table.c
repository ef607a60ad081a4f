/* A table of function pointers that the host, or the forwarding library, hands over. Its handles
 * need not be pointers, so nothing here looks inside one. */
#include "backends/opencl/attach/host_table.h"

#include "backends/opencl/attach/entrance.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <string.h>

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

/* The core functions come first, and last those whose parameters depend on the driver's version,
 * which a name alone does not tell. */
#define FIRST_EXTENSION GPROF_CL_INDEX(clCreateCommandBufferKHR)
#define FIRST_OF_TWO_FORMS GPROF_CL_INDEX(clCommandBarrierWithWaitListKHR)

static gprof_status lacks(const char *function)
{
    return gprof_fail(GPROF_ERROR_ARGUMENT, "the OpenCL table and its `library` lack %s", function);
}

static gprof_status fill_draft(gprof_cl_driver *draft, const gprof_opencl_table *table)
{
    gprof_cl_function *real = GPROF_CL_ARRAY(&draft->real);
    for (size_t i = 0; i < table->count; i++) {
        const size_t index = gprof_cl_function_index(table->functions[i].name);
        gprof_cl_function *slot = table->functions[i].slot;
        if (index < FIRST_OF_TWO_FORMS && *slot && !gprof_cl_is_entrance(index, *slot)) {
            draft->slots[index] = slot;
            real[index] = *slot;
        }
    }
    for (size_t index = 0; table->library && index < FIRST_OF_TWO_FORMS; index++) {
        if (!real[index]) {
            real[index] = dlsym(table->library, gprof_cl_function_names[index]);
        }
    }
    dlerror();
    for (size_t i = 0; i < GPROF_COUNT(needed); i++) {
        if (!real[gprof_cl_function_index(needed[i])]) {
            return lacks(needed[i]);
        }
    }
    const bool can_mark = draft->real.clEnqueueMarker || draft->real.clEnqueueMarkerWithWaitList;
    return can_mark ? GPROF_OK : lacks("clEnqueueMarker");
}

/* Whether a slot is hooked already, as when the host hands a table over twice. */
static bool is_attached(const gprof_opencl_table *table)
{
    const gprof_cl_driver *known;
    for (size_t i = 0; i < table->count; i++) {
        const size_t index = gprof_cl_function_index(table->functions[i].name);
        for (size_t place = 0; index < FIRST_OF_TWO_FORMS && (known = gprof_cl_driver_at(place));
             place++) {
            if (known->slots[index] == table->functions[i].slot) {
                return true;
            }
        }
    }
    return false;
}

static bool has_slots(const gprof_cl_driver *driver)
{
    for (size_t index = 0; driver && index < GPROF_CL_FUNCTION_COUNT; index++) {
        if (driver->slots[index]) {
            return true;
        }
    }
    return false;
}

static gprof_status attach_draft(gprof_cl_driver *draft)
{
    cl_uint count = 0;
    if (!draft->real.clGetPlatformIDs ||
        draft->real.clGetPlatformIDs(1, &draft->platform, &count) != CL_SUCCESS || count == 0) {
        return gprof_fail(GPROF_ERROR_DRIVER, "the OpenCL table's library has no platform");
    }
    draft->table = draft->platform;
    const bool is_taken = has_slots(gprof_cl_driver_find(draft->table));
    if (gprof_cl_probe(draft->real.clGetPlatformInfo, draft->platform)) {
        /* A loader brings us its calls, but not those to extension functions from dlsym(). */
        memset(draft->slots, 0, FIRST_EXTENSION * sizeof *draft->slots);
        if (is_taken || !has_slots(draft)) {
            return GPROF_OK;
        }
    } else if (is_taken) {
        return gprof_fail(GPROF_ERROR_LIMIT,
                          "another table of this OpenCL library is attached: detach it first");
    }
    gprof_cl_study_platform(draft, draft->real.clGetPlatformInfo);
    return gprof_cl_driver_add(draft);
}

gprof_status gprof_opencl_attach_table(const gprof_opencl_table *given)
{
    GPROF_KEEP_ERRNO;
    gprof_opencl_table table = {0};
    gprof_cl_driver draft = {.is_table = true};
    gprof_status status = copy_table(&table, given);
    if (status != GPROF_OK) {
        return status;
    }
    const bool is_known = is_attached(&table);
    if (!is_known && (status = fill_draft(&draft, &table)) != GPROF_OK) {
        return status;
    }
    if (!gprof_cl.running) {
        return gprof_fail(GPROF_ERROR_STATE, "call gprof_init() before handing over a table");
    }
    return is_known ? GPROF_OK : attach_draft(&draft);
}

void gprof_cl_attach_forwarder(const gprof_opencl_table *table)
{
    const gprof_status status = gprof_opencl_attach_table(table);
    /* A library that has no platform has no work to miss. */
    if (status != GPROF_OK && status != GPROF_ERROR_DRIVER) {
        gprof_cl_fail_to_attach("the library of --opencl-library", gprof_last_error());
    }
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
