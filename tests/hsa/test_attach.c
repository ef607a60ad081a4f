/* The ways in which gprof gets ROCr's table, and what it says when it does not. */
#include "checks.h"

#include <dlfcn.h>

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

/* ROCm 6 and later find a tool that is already loaded. */
static bool needs_the_variable(void)
{
    return dlsym(RTLD_DEFAULT, "hsa_amd_vmem_map") == NULL;
}

Test(attach, a_host_that_drops_the_variable_is_recorded_or_told)
{
    start_with(WORK, NULL);
    unsetenv("HSA_TOOLS_LIB");
    make_ranges(1);
    gpu *device = gpu_open();
    gpu_nothing(device, GPU_NO_SIGNAL);
    gpu_finish(device);
    if (needs_the_variable()) {
        cr_assert_eq(gprof_enable_profiling(GPROF_PROFILING_MEMORY), GPROF_PARTIAL);
        assert_contains(find_record(finish(), GPROF_RECORD_NOTE, "hsa_not_loaded", 0)->detail,
                        "HSA_TOOLS_LIB");
    } else {
        assert_count(count_timed(finish(), GPROF_RECORD_KERNEL), 1);
    }
}

/* Another thread may be anywhere in the array that it has read from `environ`. */
Test(attach, the_environment_is_left_alone_or_else_replaced_whole)
{
    setenv("GPROF_CONFIG_JSON", "{\"markers\": {\"attach\": false}}", 1);
    char **const before = environ;
    size_t count = 0;
    while (before[count]) {
        count++;
    }
    const size_t size = (count + 1) * sizeof *before;
    char **const copy = memcpy(keep(malloc(size)), before, size);

    start_with(WORK, NULL);
    cr_assert_eq(getenv("HSA_TOOLS_LIB") != NULL, needs_the_variable());
    cr_assert_eq(environ != before, needs_the_variable());
    assert_ok(gprof_shutdown());
    cr_assert_null(getenv("HSA_TOOLS_LIB"));
    cr_assert_eq(memcmp(before, copy, size), 0);
}

Test(attach, rocr_is_told_to_load_tools_beside_rocprofiler_unless_the_user_forbids_it)
{
#define SHOW RUN "--quiet -- printenv HSA_TOOLS_ROCPROFILER_V1_TOOLS"
    cr_assert_str_eq(run_well(SHOW).out, "1\n");
    cr_assert_str_eq(run_well("HSA_TOOLS_ROCPROFILER_V1_TOOLS=0 " SHOW).out, "0\n");
}

/* This host does not link ROCr, so gprof cannot know which one it may load. */
Test(attach, a_host_that_opens_the_driver_itself_is_told_in_its_trace)
{
    cr_assert_str_eq(run_well(GPU_ENVIRONMENT HOST("hsa_bypass") " " TRACE).out, "1\n");
    const gprof_record *note = find_record(read_trace(TRACE), GPROF_RECORD_NOTE, "hsa_bypassed", 0);
    cr_assert(note->flags & GPROF_FLAG_GAP);
    assert_contains(note->detail, "HIP or OpenCL backend");
}

Test(attach, run_tells_a_program_that_never_reached_gprof_from_one_that_did_nothing)
{
    const ran idle = run_well(RUN "--profiling training_trace -- " HOST("hsa_plain"));
    assert_contains(idle.err, "gprof was attached to ROCr");
    const ran lost = run_well(GPU_ENVIRONMENT RUN "-- env -u HSA_TOOLS_LIB " HOST("hsa_plain"));
    assert_contains(lost.err, "must pass on HSA_TOOLS_LIB");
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
    setenv("SIMULATED_DEBUGGER", "1", 1);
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
    assert_contains(run(GPU_ENVIRONMENT "ROCR_VISIBLE_DEVICES=9 " GPROFCTL " doctor").out,
                    "ROCr sees no GPU");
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
