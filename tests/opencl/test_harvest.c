/* When finished commands are read, by whom, and with which questions to the driver. */
#include "opencl/quirk.h"

#include <stdatomic.h>
#include <sys/syscall.h>

SCRATCH_SUITE(harvest);

#define NO_TRIAL "{\"opencl\": {\"measure_cost\": false}}"

static size_t launches;
static atomic_size_t releases;
static atomic_size_t hosts_releases;

static bool is_host(void)
{
    return syscall(SYS_gettid) == getpid();
}

static cl_int count_release(cl_event event)
{
    releases++;
    hosts_releases += is_host();
    return driver.clReleaseEvent(event);
}

static cl_fixture start_without_trial(void)
{
    start_gprof(0, NO_TRIAL);
    cr_assert_geq(gprof_enable_profiling(TIMES), GPROF_OK);
    return cl_open();
}

/* The clock's mapping may move a command, but not these two apart, unless its start is in the way.
 */
Test(harvest, each_launch_has_the_drivers_own_time_from_queuing_to_submission)
{
    enum {
        LAUNCHES = 200
    };
    skip_without(REAL_STAMPS);
    const cl_fixture cl = start_without_trial();
    cl_command_queue queue = cl_new_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_event events[LAUNCHES];
    for (size_t i = 0; i < LAUNCHES; i++) {
        launch_after(queue, empty, NULL, &events[i]);
    }
    CL_OK(clFinish(queue));
    const records *all = finish_trace();
    for (size_t i = 0; i < LAUNCHES; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "empty", i);
        cl_ulong stamps[2];
        for (cl_uint at = 0; at < 2; at++) {
            CL_OK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_QUEUED + at,
                                          sizeof *stamps, &stamps[at], NULL));
        }
        const uint64_t to_submitted = kernel->command.submitted_ns - kernel->command.queued_ns;
        cr_assert(to_submitted == stamps[1] - stamps[0] ||
                  kernel->command.submitted_ns == kernel->start_ns);
    }
}

enum {
    DONE = 40,
    HELD = 10
};

static cl_event held_gate;
static size_t released_before_wait;

static void open_gate(void)
{
    released_before_wait = releases;
    CL_OK(clSetUserEventStatus(held_gate, CL_COMPLETE));
}

static cl_int finish_after_gate(cl_command_queue queue)
{
    open_gate();
    return driver.clFinish(queue);
}

static cl_int read_after_gate(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                              size_t offset, size_t size, void *to, cl_uint count,
                              const cl_event *after, cl_event *event)
{
    open_gate();
    return driver.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, count, after,
                                      event);
}

/* Hides every end from the worker, which asks for a stamp first and else only now and then. */
static cl_int stamp_for_host_only(cl_event event, cl_profiling_info name, size_t size, void *value,
                                  size_t *size_ret)
{
    return is_host() ? driver.clGetEventProfilingInfo(event, name, size, value, size_ret)
                     : CL_PROFILING_INFO_NOT_AVAILABLE;
}

static cl_int status_for_host_only(cl_event event, cl_event_info name, size_t size, void *value,
                                   size_t *size_ret)
{
    const cl_int status = driver.clGetEventInfo(event, name, size, value, size_ret);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && !is_host()) {
        *(cl_int *)value = CL_RUNNING;
    }
    return status;
}

static cl_icd_dispatch *blind_the_worker(void)
{
    skip_without(REAL_STAMPS OWN_THREADS);
    cl_icd_dispatch *table = open_table();
    table->clGetEventProfilingInfo = stamp_for_host_only;
    table->clGetEventInfo = status_for_host_only;
    table->clReleaseEvent = count_release;
    return table;
}

/* The worker may have the queue at the very moment of a wait, so there are several. */
static void wait_for_a_busy_device(bool reads)
{
    cl_icd_dispatch *table = blind_the_worker();
    table->clFinish = finish_after_gate;
    table->clEnqueueReadBuffer = read_after_gate;
    const cl_fixture cl = start_without_trial();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_mem buffer = cl_new_buffer(&cl, sizeof(int), NULL);
    size_t rounds = 0;
    for (; rounds < 20 && released_before_wait != DONE; rounds++) {
        releases = 0;
        for (size_t i = 0; i < DONE; i++) {
            cl_launch(&cl, empty, 1);
        }
        CL_OK(driver.clFinish(cl.queue));
        held_gate = new_user_event(&cl);
        for (size_t i = 0; i < HELD; i++) {
            launch_after(cl.queue, empty, held_gate, NULL);
        }
        int value;
        CL_OK(reads ? clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof value, &value, ALONE)
                    : clFinish(cl.queue));
        assert_ok(gprof_flush());
    }
    assert_count(released_before_wait, DONE);
    assert_count(count_flagged(finish_trace(), GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED),
                 rounds * (DONE + HELD));
}

Test(harvest, what_has_ended_is_read_before_a_finish_that_must_wait_anyway)
{
    wait_for_a_busy_device(false);
}

Test(harvest, and_before_a_blocking_read)
{
    wait_for_a_busy_device(true);
}

Test(harvest, a_host_that_never_waits_reads_its_queue_when_that_is_idle)
{
    blind_the_worker();
    const cl_fixture cl = start_without_trial();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    for (size_t i = 0; i < 1000 && hosts_releases == 0; i++) {
        cl_launch(&cl, empty, 1);
        CL_OK(driver.clFinish(cl.queue));
    }
    cr_assert_gt(hosts_releases, 100);
}

static cl_int release_slowly_on_worker(cl_event event)
{
    if (!is_host()) {
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return count_release(event);
}

Test(harvest, a_slow_worker_does_not_let_events_pile_up)
{
    skip_without(QUICK_LAUNCHES);
    open_table()->clReleaseEvent = release_slowly_on_worker;
    const cl_fixture cl = start_without_trial();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_event gate = new_user_event(&cl);
    const size_t backlog = 4000;
    for (; launches < backlog; launches++) {
        launch_after(cl.queue, empty, launches == 0 ? gate : NULL, NULL);
    }
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(driver.clFinish(cl.queue));
    assert_soon(releases > 0);
    for (; hosts_releases == 0 && releases < backlog; launches++) {
        cl_launch(&cl, empty, 1);
    }
    cr_assert_lt(releases - hosts_releases, backlog, "the worker kept the queue to the end");
    CL_OK(clFinish(cl.queue));
}

static cl_int stamp_no_queuing(cl_event event, cl_profiling_info name, size_t size, void *value,
                               size_t *size_ret)
{
    cl_command_type type = 0;
    CL_OK(driver.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    const cl_int status = driver.clGetEventProfilingInfo(event, name, size, value, size_ret);
    if (type == CL_COMMAND_MIGRATE_MEM_OBJECTS && name < CL_PROFILING_COMMAND_START) {
        *(cl_ulong *)value = 0;
    }
    return status;
}

/* As on NVIDIA's driver, where the other two stamps are left over from some earlier command. */
Test(harvest, an_unstamped_migration_is_not_blamed_on_the_devices_clock)
{
    skip_without(REAL_STAMPS);
    open_table()->clGetEventProfilingInfo = stamp_no_queuing;
    const cl_fixture cl = start_without_trial();
    cl_mem buffer = cl_new_buffer(&cl, sizeof(int), &(int){0});
    CL_OK(clEnqueueMigrateMemObjects(cl.queue, 1, &buffer, 0, ALONE));
    cl_launch(&cl, cl_stock_kernel(&cl, "empty"), 1);
    CL_OK(clFinish(cl.queue));
    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_COPY, GPROF_FLAG_TIMED), 0);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 1);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "untimed_migration"), 1);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "false_stamps"), 0);
}
