#include "opencl/support.h"

SCRATCH_SUITE(attach);

#define SHIMS GPROF_BUILD_DIR "/lib/gprof/"
#define WORK HOST("opencl_work")

static void assert_timed(const char *path, size_t launches)
{
    const records *all = read_trace(path);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), launches);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), launches);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
    assert_complete(all);
}

static ran run_ok(const char *command)
{
    const ran done = run("%s", command);
    cr_assert_eq(done.status, 0, "%s gave %d:\n%s%s", command, done.status, done.out, done.err);
    return done;
}

Test(attach, a_queue_made_before_init_is_counted_and_said_to_be_untimed)
{
    const cl_fixture cl = cl_open();
    cl_command_queue profiled = cl_new_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    cl_program program = cl_stock_program(&cl); /* some drivers forget one that is released */
    cl_kernel early = clCreateKernel(program, "empty", NULL);
    start_gprof(0, NULL);
    cr_assert_eq(gprof_enable_profiling(TIMES), GPROF_PARTIAL);
    launch_after(cl.queue, early, NULL, NULL);
    CL_OK(clFinish(cl.queue));
    launch_after(profiled, early, NULL, NULL);
    CL_OK(clFinish(profiled));
    cl_command_queue later = cl_new_queue(&cl, 0);
    launch_after(later, cl_stock_kernel(&cl, "empty"), NULL, NULL);
    CL_OK(clFinish(later));

    const records *all = finish_trace();
    const gprof_record *first = find_record(all, GPROF_RECORD_KERNEL, "empty", 0);
    assert_count(first->flags, 0);
    for (size_t i = 1; i < 3; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "empty", i);
        assert_count(kernel->flags, stamped());
        assert_count(kernel->command.kernel_id, first->command.kernel_id);
    }
    cr_assert(find_record(all, GPROF_RECORD_NOTE, "untimed_queue", 0)->flags & GPROF_FLAG_GAP);
    cr_assert_not(end_of(all)->complete);
}

Test(attach, a_kernel_made_before_init_has_its_name_though_its_program_was_released)
{
    const cl_fixture cl = cl_open();
    cl_kernel early = cl_stock_kernel(&cl, "empty");
    start_gprof(0, NULL);
    cr_assert_eq(gprof_enable_profiling(TIMES), GPROF_PARTIAL);
    cl_launch(&cl, early, 1);
    CL_OK(clFinish(cl.queue));
    assert_count(count_records(finish_trace(), GPROF_RECORD_KERNEL, "empty"), 1);
}

Test(attach, a_queue_without_the_flag_makes_enabling_partial)
{
    start_gprof(0, "{\"opencl\": {\"queue_profiling\": false}}");
    const cl_fixture cl = cl_open();
    cr_assert_eq(gprof_enable_profiling(TIMES), GPROF_PARTIAL);
    assert_contains(gprof_last_error(), "CL_QUEUE_PROFILING_ENABLE");
    cl_close(&cl);
    assert_ok(gprof_disable_profiling(TIMES));
    assert_ok(gprof_enable_profiling(TIMES));
}

Test(attach, a_machine_without_opencl_is_no_gap)
{
    setenv("OCL_ICD_VENDORS", text_of("%s/", (char *)keep(get_current_dir_name())), 1);
    start_gprof(GPROF_PROFILING_DEVICE | GPROF_PROFILING_MEMORY, NULL);
    gprof_mark("something", NULL);
    cr_assert(end_of(finish_trace())->complete);
}

Test(attach, a_configured_loader_that_is_missing_is_a_gap)
{
    start_gprof(0, "{\"opencl\": {\"loader\": \"libMissing.so\"}}");
    cr_assert_eq(gprof_enable_profiling(TIMES), GPROF_PARTIAL);
    gprof_mark("something", NULL);
    assert_contains(find_record(finish_trace(), GPROF_RECORD_NOTE, "not_attached", 0)->detail,
                    "libMissing.so");
}

Test(attach, run_reaches_an_unmodified_program)
{
    run_ok(GPROFCTL " run -o trace.gprof -- " WORK " 10");
    assert_timed("trace.gprof", 10);
}

Test(attach, run_loads_nothing_into_a_program_that_uses_no_opencl)
{
    const ran done = run_ok(GPROFCTL " run -o trace.gprof -- cat /proc/self/maps");
    cr_assert_null(strstr(done.out, "libgprof"));
    cr_assert_null(strstr(done.out, "libpocl"));
}

Test(attach, the_layer_works_alone)
{
    skip_without(LAYERS);
    run_ok("OPENCL_LAYERS=" SHIMS "libgprof_opencl_layer.so GPROF_PROFILING=task_time,memory "
           "GPROF_OUTPUT=trace.gprof " WORK " 10");
    assert_timed("trace.gprof", 10);
}

Test(attach, the_icd_works_alone_and_adds_no_platform)
{
    run_ok(text_of("mkdir v && echo '%s' > v/driver.icd && "
                   "echo " SHIMS "libgprof_opencl_icd.so > v/gprof.icd",
                   driver_library()));
    const ran done = run_ok("OCL_ICD_VENDORS=v/ GPROF_PROFILING=task_time,memory "
                            "GPROF_OUTPUT=trace.gprof " WORK " 10");
    assert_contains(done.out, "1 platforms");
    assert_timed("trace.gprof", 10);
}

Test(attach, run_joins_a_host_that_has_its_own_static_copy)
{
    const ran done = run_ok(GPROFCTL " run -o trace.gprof -- " HOST("opencl_static"));
    assert_contains(done.out, "shared library loaded: no");
    assert_timed("trace.gprof", 2);
    cr_assert_str_eq(find_record(read_trace("trace.gprof"), GPROF_RECORD_KERNEL, NULL, 1)->op,
                     "op");
    assert_count(count_files("*.gprof"), 1);
}

Test(attach, several_platforms_are_told_apart)
{
    list_two_vendors();
    const ran done =
        run_ok("OCL_ICD_VENDORS=v/ " GPROFCTL " run -o trace.gprof --profiling all -- " WORK " 10");
    assert_contains(done.out, "2 platforms");
    const records *all = read_trace("trace.gprof");
    const size_t timed = stamped() == GPROF_FLAG_TIMED ? 20 : 10;
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 20);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), timed);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
    assert_complete(all);
    cr_assert_neq(find_record(all, GPROF_RECORD_KERNEL, NULL, 0)->command.device,
                  find_record(all, GPROF_RECORD_KERNEL, NULL, 19)->command.device);
}

Test(attach, doctor_proves_the_route_and_says_what_to_do_without_a_driver)
{
    const ran healthy = run_ok(GPROFCTL " doctor");
    assert_contains(healthy.out, driver_lacks(LAYERS) ? "OCL_ICD_FILENAMES" : "OPENCL_LAYERS");
    assert_contains(healthy.out, "a test call reached gprof");
    assert_count(count_files("*"), 0);
    const ran broken =
        run("mkdir v && echo libGone.so > v/gone.icd && OCL_ICD_VENDORS=v/ " GPROFCTL " doctor");
    assert_contains(broken.out, "gone.icd cannot be loaded");
    assert_contains(broken.out, "pocl-opencl-icd");
}

Test(attach, a_replayed_command_buffer_is_timed_and_lists_its_kernels)
{
    skip_without(COMMAND_BUFFERS);
    run_ok(GPROFCTL " run -o trace.gprof -- " WORK " 0 replay");
    const records *all = read_trace("trace.gprof");
    assert_count(count_flagged(all, GPROF_RECORD_COMMAND, GPROF_FLAG_TIMED), 3);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 6);
    for (size_t i = 0; i < 6; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "add", i);
        assert_count(kernel->flags, GPROF_FLAG_REPLAYED);
        assert_count(kernel->command.shape.global[0], 16 << i % 2);
        assert_count(kernel->command.parent,
                     find_record(all, GPROF_RECORD_COMMAND, "clEnqueueCommandBufferKHR", i / 2)
                         ->correlation);
    }
    cr_assert(end_of(all)->complete);
}

Test(attach, exit_with_work_in_flight_is_prompt_and_keeps_the_status)
{
    if (run(WORK " 3 exit").status != 7) {
        cr_skip_test("the driver crashes when it is used from an exit handler, also without gprof");
    }
    assert_count(run(GPROFCTL " run -o trace.gprof -- " WORK " 3 exit").status, 7);
    const records *all = read_trace("trace.gprof");
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 4);
    assert_count(end_of(all)->unfinished, 2);
    cr_assert(end_of(all)->closed);
}

Test(attach, after_a_kill_the_work_in_flight_is_named)
{
    assert_count(run(GPROFCTL " run -o trace.gprof -- " WORK " 3 kill").status, 128 + 9);
    const records *all = read_trace("trace.gprof");
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 3);
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "empty", 1)->flags, GPROF_FLAG_UNFINISHED);
    assert_count(end_of(all)->unfinished, 2);
}

Test(attach, run_says_why_the_loader_finds_no_driver)
{
    const ran done = run("OCL_ICD_VENDORS=gone/ " GPROFCTL " run -o trace.gprof -- " WORK);
    assert_contains(done.err, "OCL_ICD_VENDORS='gone/'");
    const ran windows =
        run("mkdir v && printf '%%s\\r\\n' '%s' >v/a.icd && OCL_ICD_VENDORS=v/ " GPROFCTL
            " run -o trace.gprof -- " WORK,
            driver_library());
    assert_contains(windows.err, "carriage return");
}

Test(attach, run_says_why_gprof_could_not_start_in_the_program)
{
    const ran done = run_ok(GPROFCTL " run -o trace.gprof -- env GPROF_PROFILING=nonsense " WORK);
    assert_contains(done.err, "gprof refused to start");
}
