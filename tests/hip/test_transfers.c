/* HIP's copies and fills, whichever engine does them, and work on two GPUs. */
#include "checks.h"

SCRATCH_SUITE(transfers);

Test(transfers, have_their_bytes_and_directions_and_are_no_kernels)
{
    NEED_HIP(5)
    const uint64_t total = 1001 + 4096 + 4 * MIB;
    const char *const places[] = {"HIP_FORCE_DEV_KERNARG=0", "HIP_FORCE_DEV_KERNARG=1"};
    for (size_t i = 0; i < 2; i++) {
        const records *all = profile(places[i], "", "hip_scenes copies");
        assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
        assert_count(bytes_moved(all, GPROF_DIRECTION_TO_DEVICE), total);
        assert_count(bytes_moved(all, GPROF_DIRECTION_ON_DEVICE), total);
        assert_count(bytes_moved(all, GPROF_DIRECTION_TO_HOST), total);
        assert_count(bytes_moved(all, GPROF_DIRECTION_NONE), total - 3 * 512);
        assert_complete(all);
    }
}

Test(transfers, of_rows_count_no_padding)
{
    NEED_HIP(5)
    const records *all = profile("", "", "hip_scenes rows");
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    assert_count(bytes_moved(all, GPROF_DIRECTION_NONE), 100 * 7);
    assert_count(bytes_moved(all, GPROF_DIRECTION_ON_DEVICE), 48 * 5 + 33 * 3);
    assert_complete(all);
}

Test(transfers, in_a_graph_count_at_each_launch)
{
    NEED_HIP(6)
    const records *all = profile("", "", "hip_scenes graph");
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 3);
    assert_count(bytes_moved(all, GPROF_DIRECTION_NONE), 3 * 4096);
    assert_count(bytes_moved(all, GPROF_DIRECTION_ON_DEVICE), 3 * 2048);
    assert_complete(all);
}

Test(transfers, and_launches_of_two_gpus_are_kept_apart)
{
    NEED_HIP(5)
    if (!GPU_IS_SIMULATED) {
        cr_skip_test("it needs the simulated driver's second GPU");
    }
    const records *all =
        profile("SIMULATED_TWO_GPUS=1", "--profiling device,memory", "hip_scenes peers");
    const gprof_record *launches[3];
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 3);
    for (size_t i = 0; i < 3; i++) {
        launches[i] = find_record(all, GPROF_RECORD_KERNEL, "scale", i);
        cr_assert(launches[i]->flags & GPROF_FLAG_TIMED);
        cr_assert_lt(launches[i]->end_ns, find_record(all, GPROF_RECORD_END, NULL, 0)->end_ns);
    }
    const uint32_t first = launches[0]->command.device;
    const uint32_t second = launches[1]->command.device;
    cr_assert(first != second && launches[2]->command.device == second);
    cr_assert_leq(launches[0]->end_ns, launches[1]->start_ns);

    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        if (record->kind == GPROF_RECORD_LEAK && record->bytes > MIB) {
            assert_count(record->memory.device, record->bytes == 5 * MIB ? first : second);
        }
    }
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 3);
    assert_count(bytes_moved(all, GPROF_DIRECTION_ON_DEVICE), 512 + 4 * MIB);
    assert_complete(all);
}
