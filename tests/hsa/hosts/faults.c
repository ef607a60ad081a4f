/* hsa_faults wild | bad_packet | handled | killed | exit: one good kernel, then that fault, with a
 * `spin` queued behind it. It knows nothing of gprof. */
#include "hsa/fixture/gpu.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void on_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
    const gpu *device = data;
    _exit(status != HSA_STATUS_SUCCESS && queue == device->queue ? 5 : 1);
}

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    gpu *device = gpu_open();
    if (strcmp(fault, "handled") == 0) {
        GPU_CHECK(hsa_queue_create(device->agent, 64, HSA_QUEUE_TYPE_MULTI, on_error, device,
                                   UINT32_MAX, UINT32_MAX, &device->queue));
    }
    const float *values = gpu_floats(device, GPU_GROUP_SIZE, 1);
    gpu_nothing(device, GPU_NO_SIGNAL);
    gpu_finish(device);

    const hsa_signal_t gate = gpu_signal(1);
    gpu_barrier(device, gate, GPU_NO_SIGNAL);
    if (strcmp(fault, "wild") == 0) {
        gpu_scale(device, (float *)0x7000, values, 2, GPU_GROUP_SIZE);
    } else {
        hsa_kernel_dispatch_packet_t packet = gpu_packet(device, device->nothing, 64, NULL, 0);
        packet.group_segment_size = UINT32_MAX;
        gpu_submit(device->queue, &packet);
    }
    gpu_spin(device, 1, GPU_NO_SIGNAL);
    if (strcmp(fault, "killed") == 0) {
        raise(SIGKILL);
    } else if (strcmp(fault, "exit") == 0) {
        exit(7);
    }
    hsa_signal_store_screlease(gate, 0);
    sleep(60);
    return 0;
}
