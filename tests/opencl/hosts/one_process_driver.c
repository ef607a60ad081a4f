/* Stands in for NVIDIA's library, under its name. It hands on PoCL's platform, but only in the
 * process that first asked for it. */
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED pid_t started_in;

static void *pocls_function(const char *name)
{
    void *(*find)(const char *) =
        dlsym(dlopen("libpocl.so.2", RTLD_LAZY), "clGetExtensionFunctionAddress");
    return find(name);
}

static cl_int list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    __typeof__(&list_platforms) list = pocls_function("clIcdGetPlatformIDsKHR");
    started_in = started_in ? started_in : getpid();
    return started_in == getpid() ? list(capacity, platforms, count) : CL_PLATFORM_NOT_FOUND_KHR;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms
                                                            : pocls_function(func_name);
}
