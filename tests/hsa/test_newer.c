/* The functions that came after ROCm 7.2, on hosts/newer_runtime.c. */
#include "checks.h"
#include "hosts/newer_runtime.h"

#include <dlfcn.h>

HSA_SUITE(newer);

static void *const *slots;

static void *symbol(const char *name)
{
    return dlsym(dlopen(NEWER_RUNTIME, RTLD_NOW), name);
}

static gpu *open_newer(void)
{
    setenv("NEWER_SLOTS", "91", 1);
    setenv("HSA_TOOLS_LIB", NEWER_RUNTIME " " COMPANION, 1);
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    slots = ((const api_table *)symbol("newer_table"))->slots;
    return device;
}

Test(newer, queues_made_from_descriptors_are_recorded_though_one_of_them_fails)
{
    gpu *device = open_newer();
    queue_descriptor wanted[] = {{.version = 1, .ring_bytes = 64 * 64},
                                 {.version = 1, .ring_bytes = 65 * 64},
                                 {.version = 1, .ring_bytes = 128 * 64}};
    cr_assert_eq(((create_function)slots[AMD_QUEUE_CREATE])(device->agent, wanted, 3),
                 HSA_STATUS_ERROR_INVALID_ARGUMENT);
    cr_assert_null(wanted[1].queue);
    for (int i = 0; i < 3; i += 2) {
        device->queue = wanted[i].queue;
        assert_count(device->queue->size * 64, wanted[i].ring_bytes);
        cr_assert_null(wanted[i].callback);
        gpu_nothing(device, GPU_NO_SIGNAL);
        gpu_finish(device);
        GPU_CHECK(hsa_queue_destroy(device->queue));
    }
    const records *all = finish();
    assert_count(count_timed(all, GPROF_RECORD_KERNEL), 2);
    cr_assert(end_of(all)->complete);
}

Test(newer, counted_queues_that_share_one_ring_are_recorded)
{
    gpu *device = open_newer();
    hsa_queue_t *queues[2];
    for (int i = 0; i < 2; i++) {
        GPU_CHECK(((acquire_function)slots[AMD_COUNTED_ACQUIRE])(
            device->agent, HSA_QUEUE_TYPE_MULTI, 1, NULL, NULL, 0, &queues[i]));
    }
    for (int i = 0; i < 500; i++) {
        device->queue = queues[i % 2];
        gpu_spin(device, i == 0 ? 20000 : 0, GPU_NO_SIGNAL);
    }
    for (int i = 0; i < 2; i++) {
        device->queue = queues[i];
        gpu_finish(device);
        GPU_CHECK(((__typeof__(&hsa_queue_destroy))slots[AMD_COUNTED_RELEASE])(queues[i]));
    }
    assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), 500);
}

Test(newer, each_copy_of_a_batch_has_its_bytes_direction_and_times)
{
    gpu *device = open_newer();
    char *host = memset(gpu_alloc(device, device->host_pool, 8192), 0, 8192);
    char *remote = (char *)gpu_floats(device, 2048, 1);
    const hsa_signal_t done = gpu_signal(2);
    void *from[] = {remote + 4096, remote + 4096 + 100};
    void *to[] = {host + 4096, host + 4096 + 100};
    const hsa_agent_t agents[] = {device->cpu, device->cpu};
    const size_t sizes[] = {100, 200};
    const copy_descriptor batch[] = {
        {1, 0, 0, done, host, device->cpu, device->agent, remote, 1024, {0}},
        {1, 0, 2, done, from, device->agent, {(uintptr_t)agents}, to, (uintptr_t)sizes, {0}}};
    GPU_CHECK(((batch_function)slots[AMD_BATCH_COPY])(batch, 2, 0, NULL));
    gpu_wait(done);
    cr_assert_eq(((float *)to[1])[49], 1);

    const records *all = finish();
    uint64_t moved[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const gprof_record *copy =
            find_record(all, GPROF_RECORD_COPY, "hsa_amd_memory_async_batch_copy", i);
        cr_assert(copy->flags & GPROF_FLAG_TIMED);
        moved[0] += copy->command.direction == GPROF_DIRECTION_TO_DEVICE ? copy->bytes : 0;
        moved[1] += copy->command.direction == GPROF_DIRECTION_TO_HOST ? copy->bytes : 0;
    }
    assert_count(moved[0], 1024);
    assert_count(moved[1], 300);
}

Test(newer, work_with_a_signal_from_a_function_that_gprof_lacks_is_timed)
{
    gpu *device = open_newer();
    hsa_signal_t done;
    GPU_CHECK(
        (*(__typeof__(&hsa_signal_create) *)symbol("newer_signal_create"))(1, 0, NULL, &done));
    gpu_spin(device, 1000, done);
    gpu_wait(done);
    GPU_CHECK(hsa_signal_destroy(done));
    const records *all = finish();
    assert_count(count_timed(all, GPROF_RECORD_KERNEL), 1);
    cr_assert(end_of(all)->complete);
}
