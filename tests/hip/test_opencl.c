/* AMD's OpenCL runs on ROCr, so both backends see its work. */
#include "checks.h"

#define AMD "OCL_ICD_VENDORS=$GPROF_TEST_AMD_OPENCL"
#define SWITCHES "--profiling device,memory "

SCRATCH_SUITE(opencl);

static size_t count_from(const records *all, gprof_record_kind kind, const char *backend)
{
    size_t count = 0;
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        count += record->kind == kind && record->backend && strcmp(record->backend, backend) == 0;
    }
    return count;
}

static void assert_marks_come_from(const records *all, const char *backend)
{
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "mark"), 3);
    for (size_t i = 0; i < 3; i++) {
        const gprof_record *launch = find_record(all, GPROF_RECORD_KERNEL, "mark", i);
        cr_assert_str_eq(launch->backend, backend);
        cr_assert(launch->flags & GPROF_FLAG_TIMED);
    }
    assert_count(bytes_moved(all, GPROF_DIRECTION_TO_DEVICE), 2 * MIB);
    assert_count(count_sized(all, GPROF_RECORD_ALLOC, 40 * MIB), 1);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
}

Test(opencl, is_counted_once)
{
    NEED("GPROF_TEST_AMD_OPENCL")
    const char *const options[] = {SWITCHES, SWITCHES "--set hsa.attach=false"};
    for (size_t i = 0; i < 2; i++) {
        const records *all = profile(AMD, options[i], "amd_opencl");
        assert_marks_come_from(all, "opencl");
        assert_count(count_records(all, GPROF_RECORD_DEVICE, NULL), 1);
        assert_count(count_records(all, GPROF_RECORD_COPY, NULL), 1);
        assert_count(count_records(all, GPROF_RECORD_COMMAND, NULL), 0);
        assert_count(count_from(all, GPROF_RECORD_STALL, "hsa"), 0);
        assert_count(number_at(report(), "memory.peak_bytes"), 40 * MIB);
        assert_complete(all);
    }
}

Test(opencl, is_counted_by_hsa_where_its_own_backend_is_off)
{
    NEED("GPROF_TEST_AMD_OPENCL")
    const records *all = profile(AMD, SWITCHES "--set opencl.attach=false", "amd_opencl");
    assert_marks_come_from(all, "hsa");
    assert_count(count_records(all, GPROF_RECORD_DEVICE, NULL), 1);
}

static void assert_both_are_whole(const records *all)
{
    assert_marks_come_from(all, "opencl");
    assert_count(count_from(all, GPROF_RECORD_KERNEL, "hsa"), 2);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "scale"), 2);
    assert_count(bytes_moved(all, GPROF_DIRECTION_ON_DEVICE), MIB);
    assert_count(count_sized(all, GPROF_RECORD_ALLOC, 6 * MIB), 1);
    assert_complete(all);
}

Test(opencl, takes_nothing_from_hip_in_the_same_process)
{
    NEED("GPROF_TEST_AMD_OPENCL")
    NEED_HIP(5)
    assert_both_are_whole(profile(AMD, SWITCHES, "amd_opencl with_hip"));
}

/* Attaching to OpenCL starts its loader, and that starts ROCr, which must find gprof ready. */
Test(opencl, and_hip_are_both_recorded_in_a_host_that_starts_gprof)
{
    NEED("GPROF_TEST_AMD_OPENCL")
    NEED_HIP(5)
    const ran result =
        run(GPU_ENVIRONMENT AMD " GPROF_OUTPUT=" TRACE " GPROF_PROFILING=device,memory " HOST(
            "amd_opencl_embedded") " with_hip");
    cr_assert_eq(result.status, 0, "%s", result.err);
    assert_both_are_whole(read_trace(TRACE));
}
