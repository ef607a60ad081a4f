#include "reader/version1.h"

#include "core/base/common.h"

#include <fnmatch.h>
#include <string.h>

static bool is(const char *text, const char *glob)
{
    return fnmatch(glob, text, 0) == 0;
}

bool gprof_version1_is_barrier(const char *command)
{
    return strcasestr(command, "marker") || strcasestr(command, "barrier") ||
           strcasestr(command, "wait");
}

bool gprof_version1_may_not_move(const char *command)
{
    return is(command, "clEnqueue*Map*") || is(command, "clEnqueue*Migrate*");
}

bool gprof_version1_is_driver(const char *path)
{
    return is(basename(path), "libOpenCL.so*") || is(basename(path), "libhsa-runtime64.so*");
}

bool gprof_version1_found_nothing(const gprof_record *record)
{
    char result[128] = "";
    gprof_call_format(record, GPROF_CALL_RESULT, GPROF_CALL_TEXT, result, sizeof result);
    if (is(record->name, "clGet*")) {
        return is(result, "*_NOT_FOUND*") || is(result, "*_NOT_AVAILABLE") ||
               is(result, "CL_INVALID_VALUE");
    }
    return is(record->name, "hsa_*_get_info") && is(result, "HSA_STATUS_ERROR_INVALID_ARGUMENT");
}

int gprof_version1_kernel_argument(const gprof_record *record)
{
    return strcmp(record->name, "clSetKernelArg") == 0
               ? gprof_call_find_argument(record, "arg_value")
               : GPROF_CALL_NO_ARGUMENT;
}

const char *gprof_version1_successor(const char *function, const char **since, const char **api,
                                     const char **common_version)
{
    static const char *const rows[][3] = {
        {"clSetCommandQueueProperty", "the properties given when the queue is made", "1.1"},
        {"clCreateImage[23]D", "clCreateImage", "1.2"},
        {"clCreateFromGLTexture[23]D", "clCreateFromGLTexture", "1.2"},
        {"clEnqueueMarker", "clEnqueueMarkerWithWaitList", "1.2"},
        {"clEnqueueBarrier", "clEnqueueBarrierWithWaitList", "1.2"},
        {"clEnqueueWaitForEvents", "clEnqueueBarrierWithWaitList", "1.2"},
        {"clUnloadCompiler", "clUnloadPlatformCompiler", "1.2"},
        {"clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform", "1.2"},
        {"clEnqueueTask", "clEnqueueNDRangeKernel", "1.0"},
        {"clCreateCommandQueue", "clCreateCommandQueueWithProperties", "2.0"},
        {"clCreateSampler", "clCreateSamplerWithProperties", "2.0"},
    };
    for (size_t i = 0; i < GPROF_COUNT(rows); i++) {
        if (is(function, rows[i][0])) {
            *since = rows[i][2];
            *api = "OpenCL";
            *common_version = "1.2";
            return rows[i][1];
        }
    }
    return NULL;
}
