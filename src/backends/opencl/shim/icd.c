/* An ICD, for loaders that know no layers. When a loader asks for its platforms, it attaches to the
 * real vendors and reports none, so the program sees the platforms that it always did. */
#include "backends/opencl/shim/entry.h"

#include "core/error.h"

#include <string.h>

/* By this the library tells us from the vendors. */
GPROF_API const char gprof_icd = 1;

static cl_int list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    (void)capacity;
    (void)platforms;
    GPROF_KEEP_ERRNO;
    const gprof_cl_entry_points *gprof = gprof_cl_join();
    if (gprof) {
        gprof->attach_vendors();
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

GPROF_API void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0) {
        return (void *)list_platforms;
    }
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)ask_platform : NULL;
}
