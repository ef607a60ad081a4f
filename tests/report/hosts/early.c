/* A shared library that starts gprof before main(). */
#include <gprof/gprof.h>

__attribute__((constructor)) static void start_early(void)
{
    gprof_configure_json("{\"opencl\": {\"attach\": false}}");
}
