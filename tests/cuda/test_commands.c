/* Launches, transfers and waits, and records that come late, wrong or never. */
#include "cuda/checks.h"

#include <pthread.h>

SCRATCH_SUITE(commands);

/* How far CUPTI's fit of the device's clock may be off. */
#define SLACK_NS 50000

Test(commands, a_kernel_has_its_times_op_step_and_shape)
{
    gpu_open();
    start_recording(TIMING | GPROF_PROFILING_DEVICE, NULL);
    gprof_step_begin(7);
    gprof_range range = gprof_range_begin("attention");
    gpu_launch(gpu.spin, gpu.stream, 3000000, 0);
    CU(cuLaunchKernel, gpu.tile, 5, 3, 2, 32, 4, 1, 1024, gpu.stream, (void *[]){&gpu.memory},
       NULL);
    const struct {
        gprof_cu_geometry geometry;
        uint64_t no_attributes[2];
    } config = {.geometry = {{9, 1, 1}, {64, 1, 1}, 0, gpu.stream}};
    CU(cuLaunchKernelEx, &config.geometry, gpu.tile, (void *[]){&gpu.memory}, NULL);
    gprof_range_end(range);
    CU(cuStreamSynchronize, gpu.stream);
    gprof_step_end();
    const records *all = finish_recording();

    const gprof_record *spin = find_record(all, GPROF_RECORD_KERNEL, "spin", 0);
    const gprof_record *tile = find_record(all, GPROF_RECORD_KERNEL, TILE_NAME, 0);
    const gprof_record *wait = find_record(all, GPROF_RECORD_STALL, "cuStreamSynchronize", 0);
    cr_assert_str_eq(spin->op, "attention");
    cr_assert_str_eq(spin->backend, "cuda");
    assert_count(spin->step, 7);
    cr_assert_geq(spin->end_ns - spin->start_ns, 2990000);
    cr_assert_leq(spin->command.enqueue_ns, spin->start_ns);
    cr_assert_leq(spin->end_ns, tile->start_ns + SLACK_NS);
    cr_assert_leq(tile->end_ns, wait->end_ns + SLACK_NS);
    assert_count(wait->stall.queue, spin->command.queue);

    const gprof_launch_shape *shape = &tile->command.shape;
    cr_assert_arr_eq(shape->global, ((uint64_t[]){160, 12, 2}), sizeof shape->global);
    cr_assert_arr_eq(shape->local, ((uint64_t[]){32, 4, 1}), sizeof shape->local);
    assert_count(shape->local_bytes, 256 + 1024);
    int registers = 0;
    CU(cuFuncGetAttribute, &registers, GPROF_CU_KERNEL_REGISTERS, gpu.tile);
    assert_count(shape->vector_registers, registers);
    assert_count(find_record(all, GPROF_RECORD_KERNEL, TILE_NAME, 1)->command.shape.global[0], 576);

    const gprof_record *device = find_record(all, GPROF_RECORD_DEVICE, NULL, 0);
    assert_contains(device->name, "NVIDIA");
    assert_count(device->device.wave_size, 32);
    assert_complete(all);
    assert_contains(run(GPROFCTL " report --json t.gprof").out, "float, 64>(float*)");
}

Test(commands, a_refused_launch_leaves_nothing)
{
    gpu_open();
    start_recording(GPROF_PROFILING_DEVICE, NULL);
    cr_assert_neq(cu.cuLaunchKernel(gpu.tile, 1, 1, 1, 5000, 1, 1, 0, gpu.stream,
                                    (void *[]){&gpu.memory}, NULL),
                  0);
    cr_assert_neq(gpu_try_launch(NULL, gpu.stream, 0, 0), 0);
    gpu_add(gpu.stream, 1);
    assert_count(gpu_sum(), 1);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 1);
    assert_count(count_records(all, GPROF_RECORD_FAULT, NULL), 0);
    assert_complete(all);
}

Test(commands, transfers_have_bytes_and_direction_and_say_if_the_host_waited)
{
    static char pageable[1 << 18];
    gpu_open();
    start_recording(TIMING, NULL);
    const uint64_t pinned = (uintptr_t)gpu.pinned;
    CU(cuMemcpyHtoD_v2, gpu.memory, pageable, 1001);
    CU(cuMemcpyDtoH_v2, pageable, gpu.memory, 1002);
    CU(cuMemcpyAsync, gpu.memory, pinned, 1003, gpu.stream);
    CU(cuMemcpyAsync, pinned, gpu.memory, 1004, gpu.stream);
    CU(cuMemcpyAsync, gpu.memory + 4096, gpu.memory, 1005, gpu.stream);
    CU(cuMemcpyAsync, (uintptr_t)pageable, gpu.memory, 1006, gpu.stream);
    CU(cuMemcpyAsync, gpu.memory, (uintptr_t)pageable, sizeof pageable, gpu.stream);
    CU(cuMemcpyAsync, gpu.memory, pinned, 0, gpu.stream);
    CU(cuMemsetD32Async, gpu.memory, 7, 300, gpu.stream);
    const gprof_cu_copy_2d rows = {
        .from = {.place = {.memory_type = GPROF_CU_MEMORY_HOST, .host = pinned}, .pitch = 256},
        .to = {.place = {.memory_type = GPROF_CU_MEMORY_DEVICE, .device = gpu.memory},
               .pitch = 512},
        .width_bytes = 100,
        .height = 7};
    CU(cuMemcpy2DAsync_v2, &rows, gpu.stream);
    CU(cuStreamSynchronize, gpu.stream);
    const records *all = finish_recording();

    static const struct {
        uint64_t bytes;
        gprof_direction direction;
        bool blocks;
    } expected[] = {
        {1001, GPROF_DIRECTION_TO_DEVICE, true},    {1002, GPROF_DIRECTION_TO_HOST, true},
        {1003, GPROF_DIRECTION_TO_DEVICE, false},   {1004, GPROF_DIRECTION_TO_HOST, false},
        {1005, GPROF_DIRECTION_ON_DEVICE, false},   {1006, GPROF_DIRECTION_TO_HOST, true},
        {1 << 18, GPROF_DIRECTION_TO_DEVICE, true}, {1200, GPROF_DIRECTION_NONE, false},
        {700, GPROF_DIRECTION_TO_DEVICE, false}};
    assert_count(count_records(all, GPROF_RECORD_COPY, NULL), sizeof expected / sizeof *expected);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        const gprof_record *copy = NULL;
        size_t stalls = 0;
        EACH_RECORD (record, all) {
            copy = record->kind == GPROF_RECORD_COPY && record->bytes == expected[i].bytes ? record
                                                                                           : copy;
        }
        cr_assert(copy && copy->flags & GPROF_FLAG_TIMED, "%zu", i);
        EACH_RECORD (record, all) {
            stalls +=
                record->kind == GPROF_RECORD_STALL && record->correlation == copy->correlation;
        }
        assert_count(copy->command.direction, expected[i].direction);
        assert_count((copy->flags & GPROF_FLAG_BLOCKING) != 0, expected[i].blocks);
        assert_count(stalls, expected[i].blocks);
    }
    assert_complete(all);
}

Test(commands, a_copy_that_the_device_never_sees_still_ends)
{
    gpu_open();
    start_recording(TIMING, NULL);
    char pageable[64] = "";
    CU(cuMemcpyAsync, (uintptr_t)pageable, (uintptr_t)gpu.pinned, sizeof pageable, gpu.stream);
    CU(cuStreamSynchronize, gpu.stream);
    const records *all = finish_recording();
    assert_count(find_record(all, GPROF_RECORD_COPY, NULL, 0)->command.direction,
                 GPROF_DIRECTION_ON_HOST);
    assert_complete(all);
}

static void *launch_on_own_default_stream(void *unused)
{
    CU(cuCtxSetCurrent, gpu.context);
    CU(cuLaunchKernel_ptsz, gpu.spin, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(uint64_t){1}}, NULL);
    gpu_launch(gpu.spin, GPROF_CU_THREAD_STREAM, 1, 0);
    gpu_add(NULL, 1);
    gpu_add(GPROF_CU_LEGACY_STREAM, 1);
    return unused;
}

Test(commands, each_thread_has_a_default_stream_and_all_share_the_legacy_one)
{
    gpu_open();
    start_recording(TIMING, NULL);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, launch_on_own_default_stream, NULL);
        pthread_join(thread, NULL);
    }
    assert_count(gpu_sum(), 4);
    const records *all = finish_recording();
    assert_count(count_timed(all, NULL), 8);
    EACH_RECORD (a, all) {
        EACH_RECORD (b, all) {
            if (a->kind == GPROF_RECORD_KERNEL && b->kind == GPROF_RECORD_KERNEL) {
                const bool is_same = strcmp(a->name, b->name) == 0 &&
                                     (a->tid == b->tid || strcmp(a->name, "add") == 0);
                assert_count(a->command.queue == b->command.queue, is_same);
            }
        }
    }
    assert_complete(all);
}

Test(commands, records_that_wait_behind_a_running_kernel_are_not_given_up)
{
    gpu_open();
    handle other = gpu_new_stream();
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_add(gpu.stream, 1);
    handle graph = gpu_end_capture();
    start_recording(TIMING, NULL);
    gpu_add(gpu.stream, 1);
    CU(cuGraphLaunch, graph, gpu.stream);
    CU(cuStreamSynchronize, gpu.stream);
    gpu_close_gate(other);
    for (int i = 0; i < 3; i++) {
        assert_ok(gprof_flush());
    }
    gpu_open_gate();
    assert_count(gpu_sum(), 2);
    const records *all = finish_recording();
    assert_count(count_timed(all, NULL), 3);
    assert_complete(all);
}

Test(commands, a_wait_for_an_event_ends_only_what_came_before_it)
{
    gpu_open();
    start_recording(TIMING, NULL);
    handle event = NULL;
    CU(cuEventCreate, &event, 0);
    gpu_add(gpu.stream, 1);
    CU(cuEventRecord, event, gpu.stream);
    gpu_close_gate(gpu.stream);
    CU(cuEventSynchronize, event);
    CU(cuEventDestroy_v2, event);
    const records *all = finish_recording();
    gpu_open_gate();
    assert_count(end_of(all)->unfinished, 1);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, "gate", GPROF_FLAG_UNFINISHED), 1);
    assert_count(find_record(all, GPROF_RECORD_STALL, "cuEventSynchronize", 0)->stall.queue,
                 find_record(all, GPROF_RECORD_KERNEL, "add", 0)->command.queue);
}

Test(commands, work_outlasts_its_stream)
{
    gpu_open();
    start_recording(TIMING, NULL);
    gpu_close_gate(gpu.stream);
    gpu_add(gpu.stream, 1);
    CU(cuStreamDestroy_v2, gpu.stream);
    assert_ok(gprof_flush());
    gpu_open_gate();
    assert_count(gpu_sum(), 1);
    const records *all = finish_recording();
    assert_count(count_timed(all, NULL), 2);
    assert_complete(all);
}

Test(commands, work_before_and_after_a_reset_is_timed)
{
    gpu_open();
    start_recording(TIMING, NULL);
    for (int i = 0; i < 2; i++) {
        gpu_add(NULL, 1);
        gpu_add(gpu.stream, 1);
        assert_count(gpu_sum(), 2);
        CU(cuDevicePrimaryCtxReset_v2, 0);
        assert_ok(gprof_flush());
        gpu_open();
    }
    const records *all = finish_recording();
    assert_count(count_timed(all, "add"), 4);
    assert_complete(all);
}

Test(commands, loading_a_module_is_a_build_and_may_fail)
{
    gpu_load();
    start_recording(TIMING, NULL);
    gpu_open();
    cr_assert_neq(cu.cuModuleLoadData(&(handle){NULL}, "no code"), 0);
    const records *all = finish_recording();
    assert_count(find_record(all, GPROF_RECORD_STALL, "cuModuleLoadData", 0)->stall.cause,
                 GPROF_STALL_BUILD);
    assert_count(count_records(all, GPROF_RECORD_STALL, "cuModuleLoadData"), 2);
    assert_count(count_flagged(all, GPROF_RECORD_STALL, NULL, GPROF_FLAG_FAILED), 1);
}

Test(commands, dropped_records_are_counted_and_their_launches_stay)
{
    NEED_STANDIN();
    gpu_open();
    start_recording(TIMING, NULL);
    ((void (*)(unsigned))gpu_cupti("standin_drop"))(3);
    for (int i = 0; i < 10; i++) {
        gpu_add(gpu.stream, 1);
    }
    assert_count(gpu_sum(), 10);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "add"), 10);
    assert_count(count_timed(all, "add"), 7);
    assert_count(end_of(all)->lost, 3);
    assert_count(end_of(all)->unfinished, 0);
    cr_assert_not(end_of(all)->complete);
    find_record(all, GPROF_RECORD_LOSS, "driver_dropped", 0);
}

Test(commands, a_start_before_the_launch_is_moved_or_refused)
{
    NEED_STANDIN();
    gpu_open();
    start_recording(TIMING, NULL);
    const int64_t skews[] = {-200000, -60000000000, 60000000000};
    for (size_t i = 0; i < 3; i++) {
        ((void (*)(int64_t))gpu_cupti("standin_skew"))(skews[i]);
        gpu_launch(gpu.spin, gpu.stream, 1000000, 0);
        CU(cuStreamSynchronize, gpu.stream);
    }
    const records *all = finish_recording();
    const gprof_record *moved = find_record(all, GPROF_RECORD_KERNEL, "spin", 0);
    cr_assert(moved->flags & GPROF_FLAG_TIMED);
    cr_assert_geq(moved->start_ns, moved->command.queued_ns);
    assert_count((moved->end_ns - moved->start_ns) / 10000, 100);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, "spin", GPROF_FLAG_FALSE_STAMPS), 2);
}

static void check_fault(handle kernel, const char *name, const char *error)
{
    start_recording(TIMING, NULL);
    gpu_launch(gpu.spin, gpu.stream, 1, 0);
    CU(cuStreamSynchronize, gpu.stream);
    gpu_launch(kernel, gpu.stream, 8, 1);
    const int status = cu.cuStreamSynchronize(gpu.stream);
    cr_assert_neq(status, 0);
    assert_count(gpu_try_launch(gpu.spin, gpu.stream, 1, 0), status);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_FAULT, NULL), 1);
    assert_count(find_record(all, GPROF_RECORD_FAULT, error, 0)->fault.status, status);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2);
    assert_count(end_of(all)->unfinished, 1);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, name, GPROF_FLAG_UNFINISHED), 1);
}

Test(commands, an_illegal_address_is_one_fault_and_its_kernel_stays_in_flight)
{
    gpu_open();
    check_fault(gpu.add, "add", "CUDA_ERROR_ILLEGAL_ADDRESS");
}

Test(commands, so_is_a_failed_assert)
{
    gpu_open();
    check_fault(gpu.fail, "fail", "CUDA_ERROR_ASSERT");
}

Test(commands, the_counters_follow_launches_bytes_and_busy_time)
{
    gpu_load();
    start_recording(GPROF_PROFILING_COUNTERS, NULL);
    gpu_open();
    for (int i = 0; i < 5; i++) {
        gpu_launch(gpu.spin, gpu.stream, 1000000, 0);
    }
    gpu_sum();
    const records *all = finish_recording();
    int64_t launches = 0;
    int64_t bytes = 0;
    int64_t busy = 0;
    EACH_RECORD (record, all) {
        const int64_t value = record->kind == GPROF_RECORD_COUNTER ? record->counter.value : 0;
        launches += strcmp(record->name, "launches") == 0 ? value : 0;
        bytes += strcmp(record->name, "bytes_to_host") == 0 ? value : 0;
        busy += strcmp(record->name, "device_busy") == 0 ? value : 0;
    }
    assert_count(launches, 5);
    assert_count(bytes, sizeof(int));
    cr_assert_gt(busy, 0);
}
