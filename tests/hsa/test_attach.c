/* The ways in which gprof gets ROCr's table, and what it says when it does not. */
#include "checks.h"

HSA_SUITE(attach);

#define RUN GPROFCTL " run -o " TRACE " "

static void assert_plain_work(void)
{
    const records *all = read_trace(TRACE);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "scale"), 1);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, GPU_ADD_NAME), 1);
    assert_count(count_timed(all, GPROF_RECORD_KERNEL), 2);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
    cr_assert(end_of(all)->complete);
}

Test(attach, run_profiles_an_unmodified_program)
{
    cr_assert_str_eq(run_well(HOST("hsa_plain")).out, "7.5\n");
    cr_assert_str_eq(run_well(RUN "-- " HOST("hsa_plain")).out, "7.5\n");
    assert_plain_work();
}

Test(attach, a_static_host_needs_no_installation_and_no_variable)
{
    cr_assert_str_eq(run_well(HOST("hsa_static") " " TRACE).out, "");
    assert_count(count_timed(read_trace(TRACE), GPROF_RECORD_KERNEL), 3);
}

Test(attach, another_tool_keeps_its_hooks)
{
    const ran result = run_well("HSA_TOOLS_LIB=" OTHER_TOOL " " RUN
                                "--profiling api,device,memory -- " HOST("hsa_plain"));
    assert_contains(result.out, "7.5\n");
    assert_contains(result.out, "the other tool saw 1 queue");
    assert_plain_work();
}

Test(attach, a_host_that_comes_too_late_is_told_and_so_is_its_trace)
{
    gpu *device = gpu_open();
    const gprof_options options = {sizeof options, .output = TRACE, .profiling = WORK};
    cr_assert_eq(gprof_init(&options), GPROF_PARTIAL);
    assert_contains(gprof_last_error(), "before hsa_init()");
    make_ranges(1);
    gpu_nothing(device, GPU_NO_SIGNAL);
    gpu_finish(device);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    cr_assert(find_record(all, GPROF_RECORD_NOTE, "hsa_too_late", 0)->flags & GPROF_FLAG_GAP);
    cr_assert_not(end_of(all)->complete);
}

Test(attach, a_tool_load_that_never_came_is_noted)
{
    start_with(WORK, NULL);
    unsetenv("HSA_TOOLS_LIB");
    make_ranges(1);
    gpu_open();
    cr_assert_eq(gprof_enable_profiling(GPROF_PROFILING_MEMORY), GPROF_PARTIAL);
    assert_contains(find_record(finish(), GPROF_RECORD_NOTE, "hsa_not_loaded", 0)->detail,
                    "HSA_TOOLS_LIB");
}

Test(attach, config_can_refuse_it)
{
    start_with(WORK, "{\"hsa\": {\"attach\": false}}");
    cr_assert_null(getenv("HSA_TOOLS_LIB"));
    make_ranges(1);
    gpu *device = gpu_open();
    gpu_nothing(device, GPU_NO_SIGNAL);
    gpu_finish(device);
    assert_count(count_records(finish(), GPROF_RECORD_KERNEL, NULL), 0);
}

Test(attach, the_runtime_can_start_again)
{
    start_with(WORK | GPROF_PROFILING_API | GPROF_PROFILING_MEMORY, NULL);
    for (int round = 0; round < 3; round++) {
        gpu *device = gpu_open();
        gpu_nothing(device, GPU_NO_SIGNAL);
        gpu_finish(device);
        gpu_close(device);
    }
    const records *all = finish();
    assert_count(count_timed(all, GPROF_RECORD_KERNEL), 3);
    assert_count(count_records(all, GPROF_RECORD_API, "hsa_queue_create"), 3);
    cr_assert(end_of(all)->complete);
}

Test(attach, gprof_can_start_again_while_the_runtime_runs)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    gpu_nothing(device, GPU_NO_SIGNAL);
    gpu_finish(device);
    assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), 1);
    gpu_nothing(device, GPU_NO_SIGNAL);
    gpu_finish(device);

    cr_assert_eq(unlink(TRACE), 0);
    start_with(WORK, NULL);
    gpu_spin(device, 1, GPU_NO_SIGNAL);
    gpu_finish(device);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 1);
    cr_assert(find_record(all, GPROF_RECORD_KERNEL, "spin", 0)->flags & GPROF_FLAG_TIMED);
}

Test(attach, doctor_proves_the_route)
{
    assert_contains(run_well(GPU_ENVIRONMENT GPROFCTL " doctor").out, "HSA_TOOLS_LIB");
}

Test(attach, the_sample_runs_and_is_recorded)
{
    assert_contains(run_well(GPU_ENVIRONMENT GPROF_BUILD_DIR "/samples/hsa_copies").out,
                    "10 round trips");
    const records *all = read_trace("copies.gprof");
    assert_count(count_timed(all, GPROF_RECORD_COPY), 20);
    cr_assert_str_eq(find_record(all, GPROF_RECORD_COPY, NULL, 0)->op, "upload");
    cr_assert(end_of(all)->complete);
}
