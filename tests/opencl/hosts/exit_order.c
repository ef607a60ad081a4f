/* Starts gprof and the loader, and exits. It links the loader first, so that the loader's
 * destructor runs before gprof's. */
#include <CL/cl.h>
#include <gprof/gprof.h>

int main(void)
{
    const gprof_options options = {.size = sizeof options, .config_json = "{\"output\": null}"};
    cl_uint count = 0;
    return gprof_init(&options) != GPROF_OK || clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS;
}
