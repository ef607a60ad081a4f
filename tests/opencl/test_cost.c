/* Measuring what timing costs, on a driver that is made to charge for events as NVIDIA's does. */
#include "opencl/quirk.h"

SCRATCH_SUITE(cost);

#define EVENT_NS UINT64_C(200000)

static __typeof__(clEnqueueFillBuffer) *drivers_fill;
static size_t fills;
static cl_int fill_status;
static cl_event gate; /* that each fill waits for, if set */

static cl_int fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                   size_t offset, size_t size, cl_uint count, const cl_event *after,
                   cl_event *event)
{
    fills++;
    compute_for(event ? EVENT_NS : 0);
    return fill_status ? fill_status
                       : drivers_fill(queue, buffer, pattern, pattern_size, offset, size,
                                      gate ? 1 : count, gate ? &gate : after, event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *after, cl_event *event)
{
    compute_for(event ? EVENT_NS : 0);
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                         after, event);
}

static void charge_for_events(void)
{
    skip_without(REAL_STAMPS);
    cl_icd_dispatch *table = open_table();
    drivers_fill = table->clEnqueueFillBuffer;
    table->clEnqueueFillBuffer = fill;
    table->clEnqueueNDRangeKernel = launch;
}

/* A busy machine can make a measurement take too long, and each wait allows another. */
static void launch_and_wait(const cl_fixture *cl, cl_kernel kernel, int times)
{
    for (int i = 0; i < times; i++) {
        cl_launch(cl, kernel, 1);
        CL_OK(clFinish(cl->queue));
    }
}

/* Any one command may lose its core inside the hook. */
static uint64_t least_cost(const records *all, gprof_record_kind kind, size_t first, size_t count)
{
    uint64_t least = UINT64_MAX;
    for (size_t i = first; i < first + count; i++) {
        const uint64_t ns = find_record(all, kind, NULL, i)->command.host_cost_ns;
        least = ns < least ? ns : least;
    }
    return least;
}

static const cJSON *reported_cost(void)
{
    return json_at(parse_json(run(GPROFCTL " report --json trace.gprof").out), "profiling_cost");
}

Test(cost, is_charged_only_for_what_gprof_adds)
{
    charge_for_events();
    const cl_fixture cl = start_timing();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_command_queue hosts_own = cl_new_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = cl_new_buffer(&cl, 4, NULL);
    launch_and_wait(&cl, empty, 20);
    for (int i = 0; i < 10; i++) {
        cl_event event;
        float value;
        launch_after(hosts_own, empty, NULL, &event);
        CL_OK(clEnqueueReadBuffer(hosts_own, buffer, CL_TRUE, 0, sizeof value, &value, ALONE));
        CL_OK(clReleaseEvent(event));
    }

    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 30);
    assert_count(count_records(all, GPROF_RECORD_COPY, NULL), 10);
    const uint64_t added = least_cost(all, GPROF_RECORD_KERNEL, 10, 10);
    cr_assert(added > EVENT_NS * 3 / 4 && added < EVENT_NS * 3 / 2, "%lu", added);
    const uint64_t asked_for = least_cost(all, GPROF_RECORD_KERNEL, 20, 10);
    cr_assert(asked_for > 0 && asked_for < EVENT_NS / 2, "%lu", asked_for);
    const uint64_t read = least_cost(all, GPROF_RECORD_COPY, 0, 10);
    cr_assert(read > 0 && read < EVENT_NS / 2, "%lu", read);
    const gprof_record *wait = find_record(all, GPROF_RECORD_STALL, "clFinish", 19);
    cr_assert(wait->stall.own_ns > 0 && wait->stall.own_ns <= wait->end_ns - wait->start_ns);
}

Test(cost, is_measured_ever_more_seldom_and_never_while_off)
{
    charge_for_events();
    start_gprof(0, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    launch_and_wait(&cl, empty, 2);
    assert_count(fills, 0);

    cr_assert_geq(gprof_enable_profiling(TIMES), GPROF_OK);
    size_t measurements = 0;
    for (int i = 0; i < 1500; i++) {
        fills = 0;
        launch_and_wait(&cl, empty, 1);
        measurements += fills != 0;
    }
    cr_assert(measurements >= 2 && measurements <= 5, "%zu", measurements);
    finish_trace();
    cr_assert_gt(json_at(reported_cost(), "total_ns")->valuedouble, 1000.0 * EVENT_NS / 2);
}

Test(cost, is_withheld_if_the_driver_refuses_the_trial)
{
    charge_for_events();
    fill_status = CL_INVALID_OPERATION;
    const cl_fixture cl = start_timing();
    launch_and_wait(&cl, cl_stock_kernel(&cl, "empty"), 50);
    assert_count(fills, 3);

    const records *all = finish_trace();
    assert_complete(all);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "cost_unknown"), 1);
    cr_assert(cJSON_IsNull(json_at(reported_cost(), "total_ns")));
}

Test(cost, config_can_refuse_the_trial)
{
    charge_for_events();
    start_gprof(0, "{\"opencl\": {\"measure_cost\": false}}");
    cr_assert_geq(gprof_enable_profiling(TIMES), GPROF_OK);
    const cl_fixture cl = cl_open();
    launch_and_wait(&cl, cl_stock_kernel(&cl, "empty"), 2);
    finish_trace();
    assert_count(fills, 0);
    cr_assert(cJSON_IsNull(json_at(reported_cost(), "total_ns")));
}

Test(cost, a_device_that_is_held_up_does_not_hold_the_host)
{
    skip_without(OWN_THREADS);
    charge_for_events();
    start_gprof(0, NULL);
    const cl_fixture cl = cl_open();
    gate = new_user_event(&cl);
    cr_assert_geq(gprof_enable_profiling(TIMES), GPROF_OK);
    cl_new_queue(&cl, 0);
    cr_assert_gt(fills, 0);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    gate = NULL;
    launch_and_wait(&cl, cl_stock_kernel(&cl, "empty"), 1);
    assert_complete(finish_trace());
}

Test(cost, waits_until_no_queue_has_work)
{
    skip_without(OWN_THREADS);
    charge_for_events();
    start_gprof(0, NULL);
    const cl_fixture cl = cl_open();
    cl_command_queue other = cl_new_queue(&cl, 0);
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_event held = new_user_event(&cl);
    cr_assert_geq(gprof_enable_profiling(TIMES), GPROF_OK);
    launch_after(other, empty, held, NULL);
    launch_and_wait(&cl, empty, 1);
    assert_count(fills, 0);
    CL_OK(clSetUserEventStatus(held, CL_COMPLETE));
    CL_OK(clFinish(other));
    cr_assert_gt(fills, 0);
}
