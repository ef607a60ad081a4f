/* `run` and `doctor` on the real loader and driver. */
#include "run.h"

SCRATCH_SUITE(opencl);

#define LAUNCHER HOST("run_launcher")
#define TRAIN GPROF_BUILD_DIR "/samples/train"

Test(opencl, an_unmodified_program_is_recorded_and_summarised)
{
    const ran result = run_for(0, RUN "-o t.gprof -- sh -c 'true; " LAUNCHER "'");
    cr_assert_str_eq(result.out, "7\n");
    assert_contains(result.err, "add");
    assert_count(count_files("*"), 1);
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "add"), 7);
    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 1);
    assert_count(count_records(all, GPROF_RECORD_API, NULL), 0);
    cr_assert(end_of(all)->complete);
}

Test(opencl, the_api_flags_choose_calls)
{
    run_for(0, RUN "-o t.gprof --include 'clEnqueue*' --exclude '*Buffer' " LAUNCHER);
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_API, "clEnqueueNDRangeKernel"), 7);
    assert_count(count_records(all, GPROF_RECORD_API, NULL), 7);
}

Test(opencl, a_host_that_embeds_gprof_gives_one_trace_where_the_operator_said)
{
    run_for(0, RUN "-o operator.gprof " TRAIN " --steps 2 --profile own.gprof");
    assert_count(count_files("*"), 1);
    assert_count(count_records(read_trace("operator.gprof"), GPROF_RECORD_KERNEL, "linear"), 6);
}

Test(opencl, one_run_inside_another_records_each_kernel_once)
{
    run_for(0, RUN "-o outer.gprof " RUN "-o inner.gprof " LAUNCHER);
    assert_count(count_files("*"), 1);
    assert_count(count_records(read_trace("inner.gprof"), GPROF_RECORD_KERNEL, "add"), 7);
}

Test(opencl, doctor_finds_the_driver)
{
    assert_contains(run_for(0, GPROFCTL " doctor").out, "can profile OpenCL");
}

Test(opencl, doctor_does_not_promise_opencl_without_a_driver)
{
    const ran result =
        run("mkdir none && OCL_ICD_FILENAMES= OCL_ICD_VENDORS=none/ " GPROFCTL " doctor");
    assert_contains(result.out, "\nOpenCL\n");
    cr_assert_null(strstr(result.out, "can profile OpenCL"), "%s", result.out);
}
