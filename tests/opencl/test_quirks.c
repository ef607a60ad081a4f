/* What some drivers do and those at hand do not. Each test puts a quirk into the real driver's
 * table before gprof attaches to it. */
#include "opencl/quirk.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/mman.h>

SCRATCH_SUITE(quirks);

static int64_t lead_ns;

static cl_int stamp_on_two_clocks(cl_event event, cl_profiling_info name, size_t size, void *value,
                                  size_t *size_ret)
{
    const cl_int status = driver.clGetEventProfilingInfo(event, name, size, value, size_ret);
    if (status == CL_SUCCESS && value && name >= CL_PROFILING_COMMAND_START) {
        *(cl_ulong *)value += (cl_ulong)lead_ns;
    }
    return status;
}

static void time_a_backlog_on_two_clocks(int64_t lead_ms)
{
    enum {
        LAUNCHES = 100
    };
    skip_without(REAL_STAMPS);
    lead_ns = lead_ms * 1000000;
    open_table()->clGetEventProfilingInfo = stamp_on_two_clocks;
    const cl_fixture cl = start_timing();
    cl_command_queue queue = cl_new_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_event gate = new_user_event(&cl);
    cl_event events[LAUNCHES];
    const uint64_t began = now_ns();
    for (size_t i = 0; i < LAUNCHES; i++) {
        launch_after(queue, empty, i == 0 ? gate : NULL, &events[i]);
    }
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(queue));
    const uint64_t waited = now_ns();

    const records *all = finish_trace();
    for (size_t i = 0; i < LAUNCHES; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "empty", i);
        assert_count(kernel->flags, GPROF_FLAG_TIMED);
        assert_count(kernel->end_ns - kernel->start_ns, duration_of(events[i]));
        cr_assert(began <= kernel->start_ns && kernel->end_ns <= waited);
    }
}

Test(quirks, starts_and_ends_on_a_clock_far_ahead_are_timed)
{
    time_a_backlog_on_two_clocks(86400000);
}

Test(quirks, starts_and_ends_on_a_clock_just_ahead_keep_their_durations)
{
    time_a_backlog_on_two_clocks(1);
}

Test(quirks, starts_and_ends_on_a_clock_behind_are_timed)
{
    time_a_backlog_on_two_clocks(-5000);
}

static cl_int write_without_waiting(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                    size_t offset, size_t size, const void *source, cl_uint count,
                                    const cl_event *waits, cl_event *event)
{
    (void)blocking;
    return driver.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, source, count, waits,
                                       event);
}

static cl_int finish_without_waiting(cl_command_queue queue)
{
    (void)queue;
    return CL_SUCCESS;
}

/* Returns the gate that holds a launch and a write back, though the host has waited for both. */
static cl_event wait_in_vain(cl_fixture *cl)
{
    static const int source = 1;
    skip_without(REAL_STAMPS);
    cl_icd_dispatch *table = open_table();
    table->clEnqueueWriteBuffer = write_without_waiting;
    table->clFinish = finish_without_waiting;
    *cl = start_timing();
    cl_event gate = new_user_event(cl);
    launch_after(cl->queue, cl_stock_kernel(cl, "empty"), gate, NULL);
    CL_OK(clEnqueueWriteBuffer(cl->queue, cl_new_buffer(cl, sizeof source, NULL), CL_TRUE, 0,
                               sizeof source, &source, ALONE));
    return gate;
}

Test(quirks, a_command_that_outlasts_its_wait_is_timed_when_it_ends)
{
    cl_fixture cl;
    cl_event gate = wait_in_vain(&cl);
    CL_OK(clFinish(cl.queue));
    const uint64_t opened = now_ns();
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(driver.clFinish(cl.queue));
    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 1);
    const gprof_record *write = find_record(all, GPROF_RECORD_COPY, NULL, 0);
    assert_count(write->flags, GPROF_FLAG_TIMED | GPROF_FLAG_BLOCKING);
    cr_assert_geq(write->end_ns + end_of(all)->clock_error_ns, opened);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "no_stamps"), 0);
}

Test(quirks, a_blocking_write_that_never_ran_stays_in_flight)
{
    cl_fixture cl;
    cl_event gate = wait_in_vain(&cl);
    assert_count(end_of(finish_trace())->unfinished, 2);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(driver.clFinish(cl.queue));
}

static atomic_size_t stamp_queries;
static atomic_size_t status_queries;

static cl_int count_stamp_queries(cl_event event, cl_profiling_info name, size_t size, void *value,
                                  size_t *size_ret)
{
    stamp_queries++;
    return driver.clGetEventProfilingInfo(event, name, size, value, size_ret);
}

static cl_int count_status_queries(cl_event event, cl_event_info name, size_t size, void *value,
                                   size_t *size_ret)
{
    status_queries += name == CL_EVENT_COMMAND_EXECUTION_STATUS;
    return driver.clGetEventInfo(event, name, size, value, size_ret);
}

Test(quirks, the_worker_seldom_asks_for_a_status_since_that_may_flush_the_queue)
{
    skip_without(REAL_STAMPS NO_EARLY_STAMPS);
    cl_icd_dispatch *table = open_table();
    table->clGetEventProfilingInfo = count_stamp_queries;
    table->clGetEventInfo = count_status_queries;
    const cl_fixture cl = start_timing();
    cl_event gate = new_user_event(&cl);
    launch_after(cl.queue, cl_stock_kernel(&cl, "empty"), gate, NULL);
    assert_soon(status_queries > 0);
    cr_assert_geq(stamp_queries, 20);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
}

static cl_int stamp_on_any_queue(cl_event event, cl_profiling_info name, size_t size, void *value,
                                 size_t *size_ret)
{
    if (driver.clGetEventProfilingInfo(event, name, size, value, size_ret) != CL_SUCCESS) {
        memset(value, 0, size);
    }
    return CL_SUCCESS;
}

Test(quirks, a_driver_that_gives_stamps_on_any_queue_still_does)
{
    open_table()->clGetEventProfilingInfo = stamp_on_any_queue;
    const cl_fixture cl = start_timing();
    cl_event event;
    launch_after(cl.queue, cl_stock_kernel(&cl, "empty"), NULL, &event);
    CL_OK(clFinish(cl.queue));
    cl_ulong end;
    CL_OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    assert_count(count_records(finish_trace(), GPROF_RECORD_KERNEL, NULL), 1);
}

static cl_int forget_empty_lists(cl_command_queue queue, cl_command_queue_info name, size_t size,
                                 void *value, size_t *size_ret)
{
    const cl_int status = driver.clGetCommandQueueInfo(queue, name, size, value, size_ret);
    if (name == CL_QUEUE_PROPERTIES_ARRAY && size_ret && *size_ret == sizeof(cl_queue_properties)) {
        *size_ret = 0;
    }
    return status;
}

Test(quirks, a_driver_that_forgets_an_empty_list_of_properties_still_does)
{
    skip_without(OPENCL_2);
    open_table()->clGetCommandQueueInfo = forget_empty_lists;
    const cl_fixture cl = start_timing();
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(cl.context, cl.device, (cl_queue_properties[]){0}, NULL);
    size_t size = 1;
    CL_OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size));
    assert_count(size, 0);
}

static cl_int suggest_seven(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                            const size_t *offset, const size_t *global, size_t *local)
{
    (void)queue;
    (void)kernel;
    (void)dimensions;
    (void)offset;
    (void)global;
    *local = 7;
    return CL_SUCCESS;
}

/* The one driver at hand that reports OpenCL 3.1 leaves this entry NULL. */
Test(quirks, the_function_that_opencl_3_1_adds_is_traced)
{
    const char *name = "clGetKernelSuggestedLocalWorkSize";
    skip_without(OPENCL_3_1);
    const size_t last_of_3_0 = offsetof(cl_icd_dispatch, clSetContextDestructorCallback);
    ((void **)open_table())[last_of_3_0 / sizeof(void *) + 1] = (void *)suggest_seven;
    const cl_fixture cl = start_timing();
    cr_assert_geq(gprof_enable_profiling(GPROF_PROFILING_API), GPROF_OK);
    __typeof__(&suggest_seven) suggest = dlsym(RTLD_DEFAULT, name);
    size_t local = 0;
    CL_OK(suggest(cl.queue, cl_stock_kernel(&cl, "empty"), 1, NULL, &(size_t){70}, &local));
    assert_count(local, 7);
    assert_count(count_records(finish_trace(), GPROF_RECORD_API, name), 1);
}

static atomic_bool is_stuck;

static cl_int answer_until_stuck(cl_event event, cl_event_info name, size_t size, void *value,
                                 size_t *size_ret)
{
    while (is_stuck) {
        pause();
    }
    return driver.clGetEventInfo(event, name, size, value, size_ret);
}

static void exit_on_a_stuck_driver(void)
{
    alarm(120);
    open_table()->clGetEventInfo = answer_until_stuck;
    const cl_fixture cl = start_timing();
    launch_after(cl.queue, cl_stock_kernel(&cl, "empty"), new_user_event(&cl), NULL);
    is_stuck = true;
}

Test(quirks, exit_does_not_wait_for_a_driver_that_never_answers)
{
    assert_count(run_forked(exit_on_a_stuck_driver), 0);
    const records *all = read_trace("trace.gprof");
    cr_assert(end_of(all)->closed);
    assert_count(end_of(all)->unfinished, 1);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "driver_stuck"), 1);
}
