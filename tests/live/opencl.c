/* The built-in counters and the control socket on a real OpenCL driver. */
#include "live/helpers.h"
#include "opencl/fixture.h"

#include <stdlib.h>

LIVE_SUITE(live_opencl);

static void launch_and_wait(const cl_fixture *cl, cl_kernel kernel, int count)
{
    for (int i = 0; i < count; i++) {
        cl_launch(cl, kernel, 1);
    }
    CL_OK(clFinish(cl->queue));
}

static void work(const cl_fixture *cl)
{
    static float values[1024];
    cl_mem buffer = cl_new_buffer(cl, sizeof values, NULL);
    CL_OK(
        clEnqueueWriteBuffer(cl->queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL));
    launch_and_wait(cl, cl_stock_kernel(cl, "empty"), 25);
    CL_OK(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, 100, values, 0, NULL, NULL));
    cr_assert_neq(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 4096, 8, values, 0, NULL, NULL),
                  0);
    cr_assert_neq(clGetMemObjectInfo(buffer, 0, 0, NULL, NULL), 0);
}

Test(live_opencl, built_in_counters_work_with_no_other_switch)
{
    assert_ok(
        gprof_configure_json("{\"output\": \"t.gprof\", \"profiling\": {\"counters\": true}}"));
    const cl_fixture cl = cl_open();
    work(&cl);
    assert_ok(gprof_shutdown());

    const records *all = read_trace("t.gprof");
    assert_count(sum_of(all, "launches"), 25);
    assert_count(sum_of(all, "bytes_to_device"), 4096);
    assert_count(sum_of(all, "bytes_to_host"), 100);
    assert_count(sum_of(all, "driver_errors"), 2);
    assert_count(last_of(all, "device_memory"), 4096);
    assert_count(last_of(all, "in_flight"), 0);
    cr_assert_gt(sum_of(all, "device_busy"), 0);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    cr_assert(end_of(all)->complete);
}

Test(live_opencl, a_failed_wait_is_one_error)
{
    assert_ok(
        gprof_configure_json("{\"output\": \"t.gprof\", \"profiling\": {\"counters\": true}}"));
    const cl_fixture cl = cl_open();
    cl_event doomed = clCreateUserEvent(cl.context, NULL);
    CL_OK(clSetUserEventStatus(doomed, -1));
    cr_assert_neq(clWaitForEvents(1, &doomed), CL_SUCCESS);
    assert_ok(gprof_shutdown());
    assert_count(sum_of(read_trace("t.gprof"), "driver_errors"), 1);
}

static int by_start(const void *a, const void *b)
{
    const uint64_t first = ((const gprof_record *)a)->start_ns;
    const uint64_t second = ((const gprof_record *)b)->start_ns;
    return (first > second) - (first < second);
}

Test(live_opencl, busy_time_is_the_union_of_the_traces_kernels)
{
    assert_ok(gprof_configure_json(
        "{\"output\": \"t.gprof\", \"profiling\": {\"counters\": true, \"task_time\": true}}"));
    cl_fixture first = cl_open();
    cl_fixture second = first;
    second.queue = cl_new_queue(&first, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel spin = cl_stock_kernel(&first, "spin");
    cl_mem buffer = cl_new_buffer(&first, sizeof(float), &(float){1});
    const cl_int rounds = 100000;
    CL_SET(spin, 0, buffer);
    CL_SET(spin, 1, rounds);
    for (int i = 0; i < 50; i++) {
        cl_launch(&first, spin, 1);
        cl_launch(&second, spin, 1);
    }
    CL_OK(clFinish(first.queue));
    CL_OK(clFinish(second.queue));
    assert_ok(gprof_shutdown());

    records *all = read_trace("t.gprof");
    qsort(all->items, all->count, sizeof *all->items, by_start);
    uint64_t busy = 0;
    uint64_t until = 0;
    for (size_t i = 0; i < 100; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "spin", i);
        if (kernel->end_ns > until) {
            busy += kernel->end_ns - (kernel->start_ns > until ? kernel->start_ns : until);
            until = kernel->end_ns;
        }
    }
    assert_count(sum_of(all, "device_busy"), busy);
}

static int64_t next_level(const child *monitor)
{
    return json_at(next_of_kind(monitor, "counter"), "value")->valueint;
}

Test(live_opencl, a_monitor_sees_commands_in_flight_with_every_switch_off)
{
    const child monitor = start_monitor("--select in_flight --period 2ms --exit-after 1");
    assert_ok(gprof_configure_json("{\"counters\": {\"server\": \"m.sock\"}}"));
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    next_of_kind(&monitor, "selection");

    cl_event gate = clCreateUserEvent(cl.context, NULL);
    cl_command_queue queues[] = {cl.queue,
                                 cl_new_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    for (size_t i = 0; i < 6; i++) {
        CL_OK(clEnqueueNDRangeKernel(queues[i % 2], empty, 1, NULL, &(size_t){1}, NULL, 1, &gate,
                                     NULL));
    }
    for (int64_t level = 0; level != 6;) {
        level = next_level(&monitor);
        cr_assert_leq(level, 6);
    }
    /* The host never waits for them. */
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    while (next_level(&monitor) != 0) {
    }
    assert_ok(gprof_shutdown());
    assert_count(finish(&monitor), 0);
    assert_count(count_files("*.gprof"), 0);
}

Test(live_opencl, device_memory_knows_what_was_allocated_while_off)
{
    assert_ok(gprof_configure_json("{\"output\": null}"));
    const records *all = collect(NULL);
    const cl_fixture cl = cl_open();
    cl_mem large = cl_new_buffer(&cl, 1 << 20, NULL);
    cl_new_buffer(&cl, 1000, NULL);
    assert_count(level_now(all, "device_memory"), (1 << 20) + 1000);
    CL_OK(clReleaseMemObject(large));
    assert_count(level_now(all, "device_memory"), 1000);
}

Test(live_opencl, a_window_set_from_outside_is_exactly_what_the_trace_holds)
{
    assert_ok(gprof_configure_json("{\"output\": \"t.gprof\", \"control\": true}"));
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    const char *before_step[] = {"", "--profiling task_time", "--profiling none"};
    for (uint64_t step = 0; step < 3; step++) {
        assert_count(set_self(before_step[step]).status, 0);
        gprof_step_begin(step);
        launch_and_wait(&cl, empty, 10);
        gprof_step_end();
    }
    assert_ok(gprof_shutdown());

    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 10);
    for (size_t i = 0; i < 10; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "empty", i);
        cr_assert(kernel->step == 1 && (kernel->flags & GPROF_FLAG_TIMED));
    }
    cr_assert(end_of(all)->complete);
}

static void have_launch(const child *host, int count)
{
    for (int i = 0; i < count; i++) {
        fputs("\n", host->in);
        fflush(host->in);
        next_line(host);
    }
}

Test(live_opencl, set_reaches_an_unmodified_program_by_the_pid_of_run)
{
    const child host =
        start(GPROFCTL " run -o t.gprof --profiling none -- " HOST("launching") " 2>run.txt");
    have_launch(&host, 2);
    assert_count(run(GPROFCTL " set %d --profiling task_time", host.pid).status, 0);
    have_launch(&host, 3);
    assert_count(run(GPROFCTL " set %d --profiling none", host.pid).status, 0);
    have_launch(&host, 4);
    assert_count(finish(&host), 0);
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_KERNEL, "empty"), 3);
}
