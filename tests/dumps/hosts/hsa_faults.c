/* Launches an out-of-bounds kernel among good ones on HSA. gprof takes its switches from the
 * environment. */
#include "hsa/fixture/gpu.h"

#include <gprof/gprof.h>

int main(void)
{
    if (gprof_init(NULL) < 0) {
        return 1;
    }
    gpu *device = gpu_open();
    float *values = gpu_floats(device, GPU_GROUP_SIZE, 1);
    gprof_step_begin(7);
    gpu_add(device, values, values, values, GPU_GROUP_SIZE);
    gpu_finish(device);

    const gprof_range range = gprof_range_begin("embedding");
    gpu_scale(device, (float *)0x7000, values, 1.5f, GPU_GROUP_SIZE);
    gprof_range_end(range);
    gpu_add(device, values, values, values, GPU_GROUP_SIZE);
    gpu_finish(device);
    return 0;
}
