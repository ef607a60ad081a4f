/* hsa_static TRACE: holds its own copy of gprof. */
#include "hsa/fixture/gpu.h"

#include <gprof/gprof.h>

int main(int argc, char **argv)
{
    const gprof_options options = {
        .size = sizeof options, .output = argv[argc - 1], .profiling = GPROF_PROFILING_TASK_TIME};
    if (gprof_init(&options) != GPROF_OK) {
        return 1;
    }
    gpu *device = gpu_open();
    for (int i = 0; i < 3; i++) {
        gpu_nothing(device, GPU_NO_SIGNAL);
    }
    gpu_finish(device);
    gpu_close(device);
    return 0;
}
