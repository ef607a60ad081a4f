/* A host with its own static copy of gprof, which uses OpenCL before it calls gprof_init(). */
#include "opencl/fixture.h"

#include <dlfcn.h>
#include <gprof/gprof.h>
#include <stdio.h>

int main(void)
{
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_launch(&cl, empty, 1);
    if (gprof_init(NULL) < 0) {
        fprintf(stderr, "%s\n", gprof_last_error());
        return 1;
    }
    const gprof_range range = gprof_range_begin("op");
    cl_launch(&cl, empty, 1);
    gprof_range_end(range);
    CL_OK(clFinish(cl.queue));
    printf("shared library loaded: %s\n",
           dlopen("libgprof.so.0", RTLD_LAZY | RTLD_NOLOAD) ? "yes" : "no");
    CL_OK(clReleaseKernel(empty));
    cl_close(&cl);
    return gprof_shutdown();
}
