/* Allocations of each sort. */
#include "cuda/checks.h"

SCRATCH_SUITE(memory);

#define GRAIN ((size_t)2 << 20)

static void open_recorded(void)
{
    gpu_load();
    start_recording(GPROF_PROFILING_MEMORY | GPROF_PROFILING_HOST, NULL);
    gpu_open();
}

Test(memory, each_sort_is_counted_from_its_allocation_to_its_free)
{
    open_recorded();
    uint64_t managed = 0;
    uint64_t ordered = 0;
    gprof_range range = gprof_range_begin("cache");
    CU(cuMemAllocManaged, &managed, 3000, 1);
    CU(cuMemAllocAsync, &ordered, 5000, gpu.stream);
    gprof_range_end(range);
    cr_assert_neq(cu.cuMemAlloc_v2(&(uint64_t){0}, (size_t)1 << 50), 0);
    cr_assert_neq(cu.cuMemFree_v2(gpu.memory + 256), 0);
    CU(cuMemFreeAsync, ordered, gpu.stream);
    CU(cuMemFree_v2, gpu.memory);
    CU(cuMemFreeHost, gpu.pinned);
    const records *all = finish_recording();

    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 4);
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 3);
    assert_count(find_record(all, GPROF_RECORD_ALLOC, "device", 0)->bytes, GPU_MEMORY_BYTES);
    assert_count(count_flagged(all, GPROF_RECORD_ALLOC, "pinned", GPROF_FLAG_HOST_MEMORY), 1);
    const gprof_record *pooled = find_record(all, GPROF_RECORD_ALLOC, "stream-ordered", 0);
    assert_count(pooled->bytes, 5000);
    assert_contains(pooled->memory.device_name, "NVIDIA");
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 1);
    cr_assert_str_eq(find_record(all, GPROF_RECORD_LEAK, "managed", 0)->memory.alloc_op, "cache");
    assert_complete(all);
}

Test(memory, virtual_memory_counts_once_until_it_is_released_and_unmapped)
{
    open_recorded();
    const struct {
        gprof_cu_physical wish;
        uint64_t rest[2];
    } on_device = {.wish = {.types = {1}, .location_type = GPROF_CU_LOCATION_DEVICE}};
    uint64_t physical = 0;
    uint64_t address = 0;
    CU(cuMemCreate, &physical, GRAIN, &on_device, 0);
    CU(cuMemAddressReserve, &address, 8 * GRAIN, 0, 0, 0);
    CU(cuMemMap, address, GRAIN, 0, physical, 0);
    CU(cuMemMap, address + GRAIN, GRAIN, 0, physical, 0);
    CU(cuMemRelease, physical);
    gprof_range range = gprof_range_begin("unmap");
    CU(cuMemUnmap, address, 2 * GRAIN);
    gprof_range_end(range);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_ALLOC, "virtual"), 1);
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 1);
    const gprof_record *freed = find_record(all, GPROF_RECORD_FREE, NULL, 0);
    assert_count(freed->bytes, GRAIN);
    cr_assert_str_eq(freed->op, "unmap");
}

Test(memory, a_reset_frees_what_its_context_had)
{
    open_recorded();
    CU(cuDevicePrimaryCtxReset_v2, 0);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 2);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
}

Test(memory, a_free_that_a_fault_prevents_is_none)
{
    open_recorded();
    gpu_launch(gpu.add, gpu.stream, 8, 1);
    cr_assert_neq(cu.cuStreamSynchronize(gpu.stream), 0);
    cr_assert_neq(cu.cuMemFree_v2(gpu.memory), 0);
    const records *all = finish_recording();
    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 2);
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 0);
}

Test(memory, a_late_switch_says_that_it_missed_some)
{
    gpu_open();
    start_recording(0, NULL);
    cr_assert_eq(gprof_enable_profiling(GPROF_PROFILING_MEMORY), GPROF_PARTIAL);
    CU(cuMemFree_v2, gpu.memory);
    const records *all = finish_recording();
    assert_count(count_flagged(all, GPROF_RECORD_FREE, NULL, GPROF_FLAG_UNMATCHED), 1);
    assert_count(count_flagged(all, GPROF_RECORD_NOTE, "memory_partial", GPROF_FLAG_GAP), 1);
}

Test(memory, so_does_one_that_goes_off_early)
{
    open_recorded();
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_MEMORY));
    CU(cuMemFree_v2, gpu.memory);
    assert_count(
        count_flagged(finish_recording(), GPROF_RECORD_NOTE, "memory_partial", GPROF_FLAG_GAP), 1);
}
