/* An HSA program that knows nothing of gprof. It prints what it computed. */
#include "hsa/fixture/gpu.h"

#include <stdio.h>

#define COUNT 256

int main(void)
{
    gpu *device = gpu_open();
    float *host = gpu_alloc(device, device->host_pool, COUNT * sizeof(float));
    float *a = gpu_floats(device, COUNT, 1.5f);
    float *b = gpu_floats(device, COUNT, 0.0f);

    gpu_scale(device, b, a, 4.0f, COUNT);
    gpu_add(device, b, a, b, COUNT);
    gpu_finish(device);

    const hsa_signal_t copied = gpu_signal(1);
    GPU_CHECK(hsa_amd_memory_async_copy(host, device->cpu, b, device->agent, COUNT * sizeof(float),
                                        0, NULL, copied));
    gpu_wait(copied);
    printf("%g\n", host[COUNT - 1]);

    GPU_CHECK(hsa_signal_destroy(copied));
    GPU_CHECK(hsa_amd_memory_pool_free(host));
    GPU_CHECK(hsa_amd_memory_pool_free(a));
    GPU_CHECK(hsa_amd_memory_pool_free(b));
    gpu_close(device);
    return 0;
}
