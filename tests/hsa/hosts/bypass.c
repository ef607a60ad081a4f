/* hsa_bypass TRACE: embeds gprof, and opens the GPU's driver without ROCr. It prints the variable
 * with which a ROCr that it might yet load would take tools beside rocprofiler-sdk. */
#include <fcntl.h>
#include <gprof/gprof.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const gprof_options options = {
        .size = sizeof options, .output = argv[argc - 1], .profiling = GPROF_PROFILING_HOST};
    if (gprof_init(&options) != GPROF_OK || open("/dev/kfd", O_RDWR) < 0) {
        return 1;
    }
    gprof_range_end(gprof_range_begin("work"));
    const char *also_tools = getenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS");
    puts(also_tools ? also_tools : "unset");
    return gprof_shutdown() < GPROF_OK;
}
