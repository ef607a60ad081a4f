/* What counts as the memory of a HIP program, and as its leaks. */
#include "checks.h"

#define MEMORY "--profiling device,memory,api"

SCRATCH_SUITE(memory);

/* The most that was live at once of the allocations of at least this size. HIP's own are smaller.
 */
static uint64_t peak_of_large(const records *all, uint64_t least)
{
    uint64_t live = 0;
    uint64_t peak = 0;
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        if (record->bytes >= least && record->kind == GPROF_RECORD_ALLOC) {
            live += record->bytes;
            peak = live > peak ? live : peak;
        } else if (record->bytes >= least && record->kind == GPROF_RECORD_FREE) {
            live -= record->bytes;
        }
    }
    return peak;
}

static void assert_tidy(const char *program)
{
    assert_complete(profile("", MEMORY, program));
    const cJSON *document = report();
    cr_assert_gt(number_at(document, "memory.allocations"), 2);
    assert_count(number_at(document, "memory.leak_count"), 0);
    assert_count(number_at(document, "memory.object_count"), 0);
}

Test(memory, of_hip_itself_is_no_leak)
{
    NEED_HIP(5)
    assert_tidy("hip_scenes tidy");
}

Test(memory, through_which_kernels_print_is_no_leak)
{
    NEED_HIP(5)
    assert_tidy("hip_scenes printing");
}

Test(memory, of_a_graph_is_no_leak)
{
    NEED_HIP(6)
    assert_tidy("hip_scenes graph");
}

Test(memory, that_the_program_forgot_is_a_leak)
{
    NEED_HIP(5)
    const records *all = profile("", MEMORY, "hip_scenes leaky");
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 3);
    assert_count(count_sized(all, GPROF_RECORD_LEAK, 5 * MIB), 1);
    assert_count(count_sized(all, GPROF_RECORD_LEAK, 3 * 4096), 1);
    assert_count(count_sized(all, GPROF_RECORD_LEAK, 7 * 4096), 1);
}

/* Debian's ROCr prints a warning where HIP frees what it does not own. */
Test(memory, is_asked_about_without_a_trace_in_hip)
{
    NEED_HIP(5)
    const ran result = run_profiled("", MEMORY, "hip_scenes tidy");
    cr_assert_not(strstr(result.err, "FreeMemory"), "%s", result.err);
    assert_count(result.status, 0);
}

Test(memory, that_was_freed_into_a_pool_is_no_leak)
{
    NEED_HIP(6)
    const records *all = profile("SIMULATED_HMM=1", MEMORY, "hip_scenes pooled");
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 1);
    assert_count(count_sized(all, GPROF_RECORD_LEAK, 5 * MIB), 1);
}

Test(memory, that_is_managed_counts_until_it_is_freed)
{
    NEED_HIP(5)
    const char *const drivers[] = {"SIMULATED_HMM=0", "SIMULATED_HMM=1"};
    for (size_t i = 0; i < 2; i++) {
        const records *all = profile(drivers[i], MEMORY, "hip_scenes managed");
        assert_count(count_sized(all, GPROF_RECORD_ALLOC, 72 * MIB), 2);
        assert_count(peak_of_large(all, 40 * MIB), 96 * MIB);
        assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 1);
        assert_count(count_sized(all, GPROF_RECORD_LEAK, 56 * MIB), 1);
        assert_complete(all);
    }
}

Test(memory, that_is_mapped_outlives_its_handle)
{
    NEED_HIP(6)
    const records *all = profile("SIMULATED_HMM=1", MEMORY, "hip_scenes mapped");
    assert_count(peak_of_large(all, 40 * MIB), (64 + 40) * MIB);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
    assert_count(bytes_moved(all, GPROF_DIRECTION_TO_HOST), 4096);
    assert_complete(all);
}
