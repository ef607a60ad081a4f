/* As a library does: it uses OpenCL and marks a range, but never starts gprof. */
#include <CL/cl.h>
#include <gprof/gprof.h>

int main(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    GPROF_SCOPE("op");
    return status;
}
