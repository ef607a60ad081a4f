/* `exception` and `lite_exception` on OpenCL. hosts/opencl_faults.c plants the faults. */
#include "dumps/kernels.h"

#include <signal.h>
#include <stdlib.h>

SCRATCH_SUITE(faults);

static ran plant(const char *switches, const char *settings, const char *scenario, int status,
                 size_t dumps)
{
    const ran result = run_host(HOST("opencl_faults"), switches, settings, scenario);
    cr_assert_eq(result.status, status, "status %d\n%s", result.status, result.err);
    assert_count(count_dumps(), dumps);
    return result;
}

Test(faults, lite_lists_the_work_in_flight_and_the_process_dies_as_it_would)
{
    plant("none", "", "gated_wild", 128 + SIGSEGV, 0);
    run("rm -f trace*");
    plant("lite_exception", "", "gated_wild", 128 + SIGSEGV, 1);
    const cJSON *manifest = read_manifest(0);
    assert_text(manifest, "reason", "lite_exception");
    assert_text(manifest, "error.name", "SIGSEGV");
    cr_assert(cJSON_IsNull(json_at(manifest, "kernel")));
    assert_length(manifest, "in_flight", 3);
    assert_text(manifest, "in_flight.0.op", "before");
    assert_number(manifest, "in_flight.0.arguments.1.as_float", 2);
    assert_text(manifest, "in_flight.1.name", "scatter");
    assert_text(manifest, "in_flight.1.op", "embedding");
    assert_number(manifest, "in_flight.1.step", 7);
    assert_number(manifest, "in_flight.1.global_size.0", 64);
    assert_number(manifest, "in_flight.1.arguments.1.as_int", 0x1p42);
    assert_text(manifest, "in_flight.2.op", "after");
    assert_length(manifest, "recent", 1);
    assert_text(manifest, "recent.0.op", "warm_up");
    assert_length(manifest, "allocations", 1);
    assert_number(manifest, "allocations.0.bytes", 256);
    assert_text(manifest, "allocations.0.handle",
                json_at(manifest, "in_flight.1.arguments.0.handle")->valuestring);
    assert_count(count_files("d/*/*"), 1);

    const records *all = read_trace("trace.gprof");
    assert_count(find_record(all, GPROF_RECORD_FAULT, "SIGSEGV", 0)->fault.status, SIGSEGV);
    assert_contains(find_record(all, GPROF_RECORD_DUMP, NULL, 0)->dump.path, dump_path(0));
}

Test(faults, exception_names_the_one_kernel_with_its_buffers_and_program)
{
    plant("exception,lite_exception,overflow", "", "wild", 128 + SIGSEGV, 1);
    const cJSON *manifest = read_manifest(0);
    assert_text(manifest, "reason", "exception");
    assert_text(manifest, "kernel", "scatter");
    assert_text(manifest, "op", "embedding");
    assert_number(manifest, "step", 7);
    assert_number(manifest, "arguments.1.value", 0x1p42);
    assert_length(manifest, "in_flight", 1);
    assert_text(manifest, "recent.1.op", "before");
    cr_assert(((const float *)dumped_values(0, "tensors.0.before"))[63] == 3);
    assert_contains(read_file(text_of("%s/program.cl", dump_path(0)), NULL), "void scatter(");
}

Test(faults, exception_keeps_its_manifest_past_the_budget)
{
    plant("exception", "'max_bytes': 1", "wild", 128 + SIGSEGV, 1);
    assert_text(read_manifest(0), "kernel", "scatter");
    assert_count(count_files("d/*/*"), 1);
}

Test(faults, the_allocation_nearest_the_address_is_named)
{
    const ran result = plant("lite_exception", "", "past_svm", 128 + SIGSEGV, 1);
    const cJSON *manifest = read_manifest(0);
    assert_text(manifest, "kernel", "scatter");
    assert_number(manifest, "nearest_allocation.bytes", 1 << 20);
    const double past = json_at(manifest, "nearest_allocation.fault_offset")->valuedouble -
                        strtod(result.out, NULL);
    cr_assert(past >= 0 && past < 256, "%g", past);
}

Test(faults, a_long_backlog_keeps_both_ends_and_counts_the_rest)
{
    plant("lite_exception", "", "backlog", 128 + SIGABRT, 1);
    const cJSON *manifest = read_manifest(0);
    const int listed = cJSON_GetArraySize(json_at(manifest, "in_flight"));
    assert_text(manifest, "in_flight.0.op", "oldest");
    assert_text(manifest, text_of("in_flight.%d.op", listed - 1), "newest");
    cr_assert_lt(listed, 5000);
    assert_number(manifest, "in_flight_omitted", 5000 - listed);
}

Test(faults, a_failed_wait_is_dumped_once)
{
    plant("lite_exception", "", "failed_wait", 3, 1);
    assert_text(read_manifest(0), "kernel", "add");
    assert_text(read_manifest(0), "op", "doomed");
    assert_text(read_manifest(0), "error.source", "driver");
    cr_assert_geq(count_records(read_trace("trace.gprof"), GPROF_RECORD_FAULT, NULL), 1);
}

Test(faults, a_refused_launch_is_dumped_once_for_its_kernel)
{
    plant("exception", "", "refused", 0, 1);
    assert_text(read_manifest(0), "kernel", "add");
    assert_number(read_manifest(0), "error.status", CL_INVALID_WORK_GROUP_SIZE);
    assert_number(read_manifest(0), "local_size.0", 1 << 24);
}

Test(faults, a_hang_is_dumped_and_the_host_goes_on)
{
    plant("lite_exception", "'hang_ms': 1000", "hang", 0, 1);
    assert_text(read_manifest(0), "error.name", "hang");
    assert_text(read_manifest(0), "op", "stuck");
    assert_number(read_manifest(0), "in_flight.0.arguments.1.as_float", 8);
    assert_count(count_records(read_trace("trace.gprof"), GPROF_RECORD_FAULT, "hang"), 1);
}

Test(faults, work_that_nobody_waits_for_is_no_hang)
{
    plant("lite_exception", "'hang_ms': 1000", "idle", 0, 0);
}

Test(faults, the_hosts_own_crash_blames_no_kernel)
{
    plant("exception", "", "host_crash", 128 + SIGSEGV, 1);
    cr_assert(cJSON_IsNull(json_at(read_manifest(0), "kernel")));
    assert_text(read_manifest(0), "error.source", "host_signal");
    assert_text(read_manifest(0), "in_flight.0.op", "innocent");
}

Test(faults, the_hosts_handler_still_runs)
{
    plant("exception", "", "handled", 42, 1);
    assert_text(read_manifest(0), "kernel", "scatter");
}

Test(faults, threads_that_fault_together_leave_one_dump_and_reach_the_hosts_handler)
{
    plant("lite_exception", "", "crowd", 42, 1);
}

Test(faults, a_kernels_fault_is_dumped_once_though_the_host_submits_more)
{
    plant("lite_exception", "", "submits_on", 128 + SIGSEGV, 1);
}

Test(faults, a_one_shot_handler_runs_once_however_many_threads_fault)
{
    cr_assert_str_eq(plant("lite_exception", "", "crowd_one_shot", 128 + SIGSEGV, 1).out,
                     "handled");
}

Test(faults, a_one_shot_handler_that_raises_its_signal_ends_the_process)
{
    plant("lite_exception", "", "one_shot", 128 + SIGSEGV, 1);
}

Test(faults, the_dump_comes_before_a_later_one_shot_handler)
{
    plant("lite_exception", "", "late_one_shot", 128 + SIGSEGV, 1);
    assert_text(read_manifest(0), "error.name", "SIGSEGV");
}

Test(faults, a_host_that_recovers_from_its_signals_goes_on)
{
    plant("lite_exception", "", "recovers", 0, 1);
}

static void (*handler_of(int number))(int)
{
    struct sigaction action;
    sigaction(number, NULL, &action);
    return action.sa_handler;
}

Test(faults, handlers_come_and_go_with_their_switches)
{
    signal(SIGBUS, _Exit);
    start_dumps(GPROF_DUMP_DATA | GPROF_DUMP_OVERFLOW | GPROF_DUMP_HOST, "");
    cr_assert(handler_of(SIGBUS) == _Exit);
    assert_ok(gprof_enable_dump(GPROF_DUMP_LITE_EXCEPTION));
    cr_assert(handler_of(SIGBUS) != _Exit);
    signal(SIGILL, _Exit);
    assert_ok(gprof_disable_dump(GPROF_DUMP_LITE_EXCEPTION));
    cr_assert(handler_of(SIGBUS) == _Exit && handler_of(SIGILL) == _Exit);
}

Test(faults, lite_adds_no_waits)
{
    start_opencl(GPROF_DUMP_LITE_EXCEPTION, "");
    cl_kernel spin = cl_stock_kernel(&cl, "spin");
    cl_mem values = new_floats(0, 0);
    const cl_int rounds = 1;
    CL_SET(spin, 0, values);
    CL_SET(spin, 1, rounds);
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    CL_OK(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, NULL));
    cl_launch(&cl, spin, ITEMS);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert(read_floats(values)[0] == 1);
    assert_count(count_files("d"), 0);
    assert_count(count_records(finish_dumps(), GPROF_RECORD_NOTE, "dump_unchecked"), 0);
}
