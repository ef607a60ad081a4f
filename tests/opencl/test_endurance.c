#include "opencl/support.h"

#include <stdio.h>

SCRATCH_SUITE(endurance);

static size_t resident_kib(void)
{
    const char *status = read_file("/proc/self/status", NULL);
    return strtoul(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL, 10);
}

static void skip_if_freed_memory_is_held(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer holds on to freed memory, so RSS says nothing");
#endif
}

static _Atomic size_t rounds_done;

static void CL_CALLBACK end_round(void *unused)
{
    (void)unused;
    rounds_done++;
}

/* Without waits, the host paces itself by a means that gprof cannot see, so that the driver's own
 * backlog stays small. */
static void launch_a_million(bool waits)
{
    skip_if_freed_memory_is_held();
    skip_without(QUICK_LAUNCHES);
    assert_ok(gprof_init(&(gprof_options){.size = sizeof(gprof_options),
                                          .config_json = "{\"output\": null}",
                                          .profiling = GPROF_PROFILING_DEVICE}));
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    size_t early = 0;
    for (size_t round = 1; round <= 500; round++) {
        for (int i = 0; i < 2000; i++) {
            cl_launch(&cl, empty, 1);
        }
        if (waits) {
            CL_OK(clFinish(cl.queue));
        } else {
            CL_OK(clEnqueueNativeKernel(cl.queue, end_round, &round, sizeof round, 0, NULL, NULL,
                                        ALONE));
            assert_soon(rounds_done + 1 >= round);
        }
        early = round == 50 ? resident_kib() : early;
    }
    const size_t late = resident_kib();
    cr_assert_leq(late, early + 6144, "%zu KiB grew to %zu", early, late);
    CL_OK(clFinish(cl.queue));
}

Test(endurance, memory_is_flat_over_a_million_launches_with_waits)
{
    launch_a_million(true);
}

Test(endurance, memory_is_flat_over_a_million_launches_without_waits)
{
    launch_a_million(false);
}

static void use_a_context(void)
{
    const cl_fixture cl = cl_open();
    cl_mem buffer = cl_new_buffer(&cl, 4096, NULL);
    CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &(int){0}, 4, 0, 4096, ALONE));
    CL_OK(clFinish(cl.queue));
    CL_OK(clReleaseMemObject(buffer));
    cl_close(&cl);
}

static void cycle(void)
{
    assert_ok(gprof_init(&(gprof_options){.size = sizeof(gprof_options),
                                          .config_json = "{\"output\": null}",
                                          .profiling = TIMES | GPROF_PROFILING_MEMORY}));
    use_a_context();
    assert_ok(gprof_shutdown());
}

static void skip_if_the_driver_grows(void)
{
    const size_t resident = resident_kib();
    for (int i = 0; i < 1000; i++) {
        use_a_context();
        if (resident_kib() > resident + 1024) {
            cr_skip_test("the driver itself grows with each context");
        }
    }
}

Test(endurance, a_thousand_starts_and_contexts_leave_nothing_behind)
{
    start_gprof(0, NULL);
    const cl_fixture keeps_the_driver_up = cl_open();
    assert_ok(gprof_shutdown());
    for (int i = 0; i < 50; i++) {
        cycle();
    }
    const size_t resident = resident_kib();
    const size_t descriptors = count_files("/proc/self/fd/*");
    const size_t threads = count_files("/proc/self/task/*");
    for (int i = 0; i < 1000; i++) {
        cycle();
    }
    assert_count(count_files("/proc/self/fd/*"), descriptors);
    assert_soon(count_files("/proc/self/task/*") <= threads);
    cl_close(&keeps_the_driver_up);
    skip_if_freed_memory_is_held();
    const size_t after = resident_kib();
    if (after > resident + 1024) {
        skip_if_the_driver_grows();
    }
    cr_assert_leq(after, resident + 1024);
}
