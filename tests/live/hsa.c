/* The built-in counters on the real ROCr. */
#include "hsa/fixture/gpu.h"
#include "live/helpers.h"

LIVE_SUITE(live_hsa);

static void copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
                 size_t bytes)
{
    const hsa_signal_t done = gpu_signal(1);
    GPU_CHECK(hsa_amd_memory_async_copy(to, to_agent, from, from_agent, bytes, 0, NULL, done));
    gpu_wait(done);
}

Test(live_hsa, built_in_counters_work_with_no_other_switch)
{
    assert_ok(gprof_configure_json("{\"output\": null}"));
    const records *all = collect(NULL);
    gpu *device = gpu_open();
    void *on_host = gpu_alloc(device, device->host_pool, 8192);
    const int64_t before = level_now(all, "device_memory");
    void *on_device = gpu_alloc(device, device->device_pool, 8192);
    assert_count(level_now(all, "device_memory") - before, 8192);

    assert_ok(gprof_enable_profiling(GPROF_PROFILING_COUNTERS));
    copy(on_device, device->agent, on_host, device->cpu, 8192);
    for (int i = 0; i < 5; i++) {
        gpu_spin(device, 2000, GPU_NO_SIGNAL);
    }
    gpu_finish(device);
    copy(on_host, device->cpu, on_device, device->agent, 4096);
    cr_assert_neq(hsa_agent_get_info(device->agent, HSA_AGENT_INFO_NAME, NULL), HSA_STATUS_SUCCESS);
    GPU_CHECK(hsa_amd_memory_pool_free(on_device));
    assert_ok(gprof_shutdown());

    assert_count(sum_of(all, "launches"), 5);
    assert_count(sum_of(all, "bytes_to_device"), 8192);
    assert_count(sum_of(all, "bytes_to_host"), 4096);
    assert_count(sum_of(all, "driver_errors"), 1);
    assert_count(last_of(all, "device_memory"), before);
    assert_count(last_of(all, "in_flight"), 0);
    cr_assert_geq(sum_of(all, "device_busy"), 5 * 1900000);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
}

Test(live_hsa, commands_behind_a_barrier_are_in_flight)
{
    assert_ok(gprof_configure_json("{\"output\": null, \"profiling\": {\"counters\": true}}"));
    const records *all = collect(NULL);
    gpu *device = gpu_open();
    const hsa_signal_t gate = gpu_signal(1);
    gpu_barrier(device, gate, GPU_NO_SIGNAL);
    for (int i = 0; i < 3; i++) {
        gpu_nothing(device, GPU_NO_SIGNAL);
    }
    assert_count(level_now(all, "in_flight"), 4);
    hsa_signal_store_screlease(gate, 0);
    gpu_finish(device);
}
