/* opencl_platforms [COMMAND]: prints each platform's name and makes a buffer on it. Then it runs
 * the shell command. */
#include "opencl/fixture.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    cl_platform_id platforms[8];
    cl_uint count = 0;
    if (clGetPlatformIDs(8, platforms, &count) != CL_SUCCESS) {
        return 0;
    }
    for (cl_uint i = 0; i < count && i < 8; i++) {
        char name[256] = "";
        CL_OK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        puts(name);
        const cl_fixture cl = cl_open_platform(platforms[i]);
        CL_OK(clReleaseMemObject(cl_new_buffer(&cl, 64, NULL)));
        cl_close(&cl);
    }
    fflush(stdout);
    /* NOLINTNEXTLINE(cert-env33-c): the command is the test's own */
    return argc > 1 && system(argv[1]) != 0;
}
