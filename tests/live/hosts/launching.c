/* Knows nothing of gprof. For each line of stdin it launches a kernel, waits and says so. */
#include "opencl/fixture.h"

#include <stdio.h>

int main(void)
{
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        cl_launch(&cl, empty, 1);
        CL_OK(clFinish(cl.queue));
        puts("done");
        fflush(stdout);
    }
    CL_OK(clReleaseKernel(empty));
    cl_close(&cl);
    return 0;
}
