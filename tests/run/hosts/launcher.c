/* Knows nothing of gprof. It launches the kernel `add` seven times, and prints the result. */
#include "opencl/fixture.h"

#include <stdio.h>

int main(void)
{
    const cl_fixture cl = cl_open();
    float value = 0;
    const float amount = 1;
    cl_kernel add = cl_stock_kernel(&cl, "add");
    cl_mem buffer = cl_new_buffer(&cl, sizeof value, &value);
    CL_SET(add, 0, buffer);
    CL_SET(add, 1, amount);
    for (int i = 0; i < 7; i++) {
        cl_launch(&cl, add, 1);
    }
    CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    printf("%g\n", value);
    CL_OK(clReleaseMemObject(buffer));
    CL_OK(clReleaseKernel(add));
    cl_close(&cl);
    return 0;
}
