/* What the backend tells the queue model, which dumps and counters then ask. */
#include "core/device/queue.h"

#include "hsa/checks.h"

#define BYTES 4096

HSA_SUITE(progress);

static gprof_queue *busiest_queue(void)
{
    gprof_queue *busiest = NULL;
    for (gprof_queue *queue = NULL; (queue = gprof_queue_next(queue, NULL));) {
        busiest = !busiest || queue->numbered > busiest->numbered ? queue : busiest;
    }
    return busiest;
}

Test(progress, copies_that_end_ahead_of_an_earlier_one_leave_only_that_in_flight)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    void *host = gpu_alloc(device, device->host_pool, BYTES);
    void *memory = gpu_alloc(device, device->device_pool, BYTES);
    const hsa_signal_t gate = gpu_signal(1);
    const hsa_signal_t first = gpu_signal(1);
    const hsa_signal_t second = gpu_signal(1);

    GPU_CHECK(hsa_amd_memory_async_copy(memory, device->agent, host, device->cpu, BYTES, 1, &gate,
                                        first));
    cr_assert_neq(
        hsa_amd_memory_async_copy(NULL, device->cpu, memory, device->agent, BYTES, 0, NULL, second),
        HSA_STATUS_SUCCESS);
    GPU_CHECK(hsa_amd_memory_fill(memory, 0, BYTES / 4));
    GPU_CHECK(hsa_amd_memory_async_copy(host, device->cpu, memory, device->agent, BYTES, 0, NULL,
                                        second));
    gpu_wait(second);

    gprof_queue *copies = busiest_queue();
    assert_count(copies->numbered, 4);
    assert_count(gprof_queue_in_flight(copies, 0), 1);
    cr_assert_not(gprof_queue_has_ended(copies, 1));

    hsa_signal_store_screlease(gate, 0);
    gpu_wait(first);
    assert_count(copies->retired, 4);
}
