/* Dispatches, barriers and copies, and what the host can tell of our part in them. */
#include "checks.h"

HSA_SUITE(commands);

static uint64_t ticks_to_ns(uint64_t ticks)
{
    uint64_t frequency = 0;
    GPU_CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency));
    return (uint64_t)((double)ticks * 1e9 / (double)frequency);
}

/* The two clocks may run at slightly different rates. */
static void assert_lasts(const gprof_record *record, uint64_t ns)
{
    const uint64_t ours = record->end_ns - record->start_ns;
    const uint64_t slack = ns / 100 + 2000;
    cr_assert(ours + slack >= ns && ours <= ns + slack, "%lu ns, not %lu", ours, ns);
}

Test(commands, a_dispatch_has_its_name_place_shape_and_times)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    float *values = gpu_floats(device, 256, 1);
    gprof_step_begin(4);
    const gprof_range range = gprof_range_begin("residual");
    const uint64_t before = monotonic_ns();
    gpu_add(device, values, values, values, 256);
    gprof_range_end(range);
    gprof_step_end();
    gpu_finish(device);
    const uint64_t after = monotonic_ns();

    const records *all = finish();
    const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, GPU_ADD_NAME, 0);
    cr_assert_str_eq(kernel->op, "residual");
    cr_assert_str_eq(kernel->backend, "hsa");
    assert_count(kernel->step, 4);
    assert_count(kernel->command.shape.global[0], 256);
    assert_count(kernel->command.shape.local[0], GPU_GROUP_SIZE);
    cr_assert(kernel->flags & GPROF_FLAG_TIMED);
    cr_assert(before <= kernel->start_ns && kernel->start_ns <= kernel->end_ns &&
              kernel->end_ns <= after);
    const gprof_record *barrier = find_record(all, GPROF_RECORD_COMMAND, "barrier_and", 0);
    assert_count(barrier->command.queue, kernel->command.queue);
    cr_assert_geq(barrier->end_ns, kernel->end_ns);
    assert_count(find_record(all, GPROF_RECORD_DEVICE, NULL, 0)->device.wave_size, 64);
}

Test(commands, kernel_times_agree_with_the_programs_own)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    GPU_CHECK(hsa_amd_profiling_set_profiler_enabled(device->queue, 1));
    uint64_t own_ns[5];
    for (size_t i = 0; i < 5; i++) {
        const hsa_signal_t done = gpu_signal(1);
        gpu_spin(device, 1000 * (i + 1), done);
        gpu_wait(done);
        hsa_amd_profiling_dispatch_time_t time;
        GPU_CHECK(hsa_amd_profiling_get_dispatch_time(device->agent, done, &time));
        own_ns[i] = ticks_to_ns(time.end - time.start);
        cr_assert_geq(own_ns[i], 900000 * (i + 1));
    }
    const records *all = finish();
    for (size_t i = 0; i < 5; i++) {
        assert_lasts(find_record(all, GPROF_RECORD_KERNEL, "spin", i), own_ns[i]);
    }
}

Test(commands, a_signal_that_counts_several_dispatches_falls_by_one_each)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    const hsa_signal_t counter = gpu_signal(10);
    for (int i = 0; i < 7; i++) {
        gpu_nothing(device, counter);
    }
    gpu_finish(device);
    assert_count(hsa_signal_load_scacquire(counter), 3);
    assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), 7);
}

Test(commands, a_full_queue_behind_the_hosts_own_barrier_neither_aborts_nor_hangs)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    const hsa_signal_t gate = gpu_signal(1);
    gpu_barrier(device, gate, GPU_NO_SIGNAL);
    const uint32_t room = device->queue->size - 1;
    for (uint32_t i = 0; i < room; i++) {
        gpu_nothing(device, GPU_NO_SIGNAL);
    }
    hsa_signal_store_screlease(gate, 0);
    for (int i = 0; i < 5000; i++) {
        gpu_nothing(device, GPU_NO_SIGNAL);
    }
    gpu_finish(device);
    const records *all = finish();
    assert_count(count_timed(all, GPROF_RECORD_KERNEL), room + 5000);
    cr_assert(end_of(all)->complete);
}

static void *launch_many(void *device)
{
    for (int i = 0; i < 1000; i++) {
        gpu_nothing(device, GPU_NO_SIGNAL);
    }
    return NULL;
}

Test(commands, threads_can_share_a_queue)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    in_threads(4, launch_many, device);
    gpu_finish(device);
    assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), 4000);
}

Test(commands, switches_flip_mid_run_and_work_submitted_while_on_is_followed_to_its_end)
{
    start_with(0, NULL);
    gpu *device = gpu_open();
    gpu_nothing(device, GPU_NO_SIGNAL);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_TASK_TIME));
    const hsa_signal_t gate = gpu_signal(1);
    const hsa_signal_t done = gpu_signal(2);
    gpu_barrier(device, gate, GPU_NO_SIGNAL);
    gpu_spin(device, 10, done);
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_TASK_TIME));
    gpu_nothing(device, done);
    hsa_signal_store_screlease(gate, 0);
    gpu_wait(done);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 1);
    cr_assert(find_record(all, GPROF_RECORD_KERNEL, "spin", 0)->flags & GPROF_FLAG_TIMED);
}

Test(commands, work_that_never_ran_is_in_flight)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    gpu_barrier(device, gpu_signal(1), GPU_NO_SIGNAL);
    gpu_nothing(device, GPU_NO_SIGNAL);
    const records *all = finish();
    cr_assert(find_record(all, GPROF_RECORD_KERNEL, "nothing", 0)->flags & GPROF_FLAG_UNFINISHED);
    assert_count(end_of(all)->unfinished, 2);
}

Test(commands, the_budget_counts_every_dispatch)
{
    start_with(WORK, "{\"overhead_percent\": 0.1}");
    gpu *device = gpu_open();
    for (int round = 0; round < 5; round++) {
        launch_many(device);
        gpu_finish(device);
    }
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "nothing"), 5000);
    cr_assert_lt(count_timed(all, GPROF_RECORD_KERNEL), 5000);
    cr_assert(end_of(all)->complete);
}

Test(commands, copies_have_direction_and_bytes_and_the_host_gets_its_own_times)
{
    enum {
        BYTES = 1 << 22
    };
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    char *host = memset(gpu_alloc(device, device->host_pool, BYTES), 7, BYTES);
    char *remote = gpu_alloc(device, device->device_pool, BYTES);
    hsa_amd_profiling_async_copy_time_t time;

    const hsa_signal_t up = gpu_signal(1);
    GPU_CHECK(
        hsa_amd_memory_async_copy(remote, device->agent, host, device->cpu, BYTES, 0, NULL, up));
    gpu_wait(up);
    cr_assert_neq(hsa_amd_profiling_get_async_copy_time(up, &time), HSA_STATUS_SUCCESS);

    memset(host, 0, BYTES);
    GPU_CHECK(hsa_amd_profiling_async_copy_enable(true));
    const hsa_signal_t down = gpu_signal(1);
    GPU_CHECK(hsa_amd_memory_async_copy(host, device->cpu, remote, device->agent, BYTES / 2, 1, &up,
                                        down));
    gpu_wait(down);
    GPU_CHECK(hsa_amd_profiling_get_async_copy_time(down, &time));
    cr_assert(host[BYTES / 2 - 1] == 7 && host[BYTES / 2] == 0);
    GPU_CHECK(hsa_memory_copy(host, remote, 100));

    const records *all = finish();
    const gprof_record *first = find_record(all, GPROF_RECORD_COPY, "hsa_amd_memory_async_copy", 0);
    const gprof_record *second =
        find_record(all, GPROF_RECORD_COPY, "hsa_amd_memory_async_copy", 1);
    assert_count(first->bytes, BYTES);
    assert_count(first->command.direction, GPROF_DIRECTION_TO_DEVICE);
    assert_count(second->command.direction, GPROF_DIRECTION_TO_HOST);
    assert_count(count_timed(all, GPROF_RECORD_COPY), 2);
    assert_lasts(second, ticks_to_ns(time.end - time.start));
    assert_count(find_record(all, GPROF_RECORD_COPY, "hsa_memory_copy", 0)->bytes, 100);
}

Test(commands, a_rectangle_is_a_copy_too)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    const hsa_pitched_ptr_t from = {gpu_alloc(device, device->host_pool, 4096), 64, 4096};
    const hsa_pitched_ptr_t to = {gpu_alloc(device, device->device_pool, 4096), 64, 4096};
    const hsa_dim3_t origin = {0};
    const hsa_signal_t done = gpu_signal(1);
    GPU_CHECK(hsa_amd_memory_async_copy_rect(&to, &origin, &from, &origin, &(hsa_dim3_t){32, 4, 1},
                                             device->agent, hsaHostToDevice, 0, NULL, done));
    gpu_wait(done);
    const gprof_record *copy = find_record(finish(), GPROF_RECORD_COPY, NULL, 0);
    assert_count(copy->bytes, 128);
    cr_assert(copy->flags & GPROF_FLAG_TIMED);
}

Test(commands, allocations_locks_and_leaks_are_told_by_agent)
{
    start_with(GPROF_PROFILING_MEMORY | GPROF_PROFILING_HOST, NULL);
    gpu *device = gpu_open();
    void *freed = gpu_alloc(device, device->device_pool, 3 << 20);
    const gprof_range range = gprof_range_begin("cache");
    gpu_alloc(device, device->device_pool, 1 << 20);
    gprof_range_end(range);
    GPU_CHECK(hsa_amd_memory_pool_free(freed));
    void *pages = keep(aligned_alloc(4096, 8192));
    void *locked = NULL;
    GPU_CHECK(hsa_amd_memory_lock(pages, 8192, &device->agent, 1, &locked));
    GPU_CHECK(hsa_amd_memory_unlock(pages));
    GPU_CHECK(hsa_amd_memory_pool_free(device->kernargs));

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 4);
    assert_count(find_record(all, GPROF_RECORD_ALLOC, NULL, 3)->bytes, 8192);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 1);
    const gprof_record *leak = find_record(all, GPROF_RECORD_LEAK, NULL, 0);
    assert_count(leak->bytes, 1 << 20);
    cr_assert_str_eq(leak->memory.alloc_op, "cache");
    cr_assert_neq(leak->memory.device,
                  find_record(all, GPROF_RECORD_ALLOC, NULL, 0)->memory.device);
}
