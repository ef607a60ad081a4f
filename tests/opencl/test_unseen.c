/* The host cannot tell that gprof is there, and what is off is gone. */
#include "opencl/support.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>

SCRATCH_SUITE(unseen);

#define QUERIES HOST("opencl_queries")

Test(unseen, every_answer_is_the_same_with_and_without_gprof)
{
    skip_without(OPENCL_2);
    const ran bare = run(QUERIES);
    assert_count(bare.status, 0);
    assert_contains(bare.out, "done\n");
    const char *const switches[] = {"--profiling none", "--profiling all --dump all"};
    for (size_t i = 0; i < 2; i++) {
        const ran profiled = run(GPROFCTL " run -o trace.gprof %s -- " QUERIES, switches[i]);
        cr_assert_eq(profiled.status, 0, "%s", profiled.err);
        cr_assert_str_eq(profiled.out, bare.out, "with %s:\n%s\nbare:\n%s", switches[i],
                         profiled.out, bare.out);
    }
    assert_count(count_flagged(read_trace("trace.gprof"), GPROF_RECORD_KERNEL, stamped()), 5);
}

static bool is_ours(void *function)
{
    Dl_info found;
    cr_assert(dladdr(function, &found));
    return strstr(found.dli_fname, "libgprof");
}

Test(unseen, launches_and_arguments_run_unhooked_while_off)
{
    start_gprof(0, NULL);
    const cl_fixture cl = cl_open();
    const cl_icd_dispatch *table = table_of(cl.queue);
    for (int round = 0; round < 2; round++) {
        cr_assert_not(is_ours(table->clEnqueueNDRangeKernel));
        cr_assert_not(is_ours(table->clSetKernelArg));
        cr_assert_not(is_ours(table->clFinish));
        assert_ok(gprof_enable_profiling(GPROF_PROFILING_DEVICE));
        cr_assert(is_ours(table->clEnqueueNDRangeKernel));
        cl_launch(&cl, cl_stock_kernel(&cl, "empty"), 1);
        assert_ok(gprof_disable_profiling(GPROF_PROFILING_DEVICE));
        cr_assert_not(is_ours(table->clEnqueueNDRangeKernel));
        CL_OK(clFinish(cl.queue));
    }
    assert_count(count_flagged(finish_trace(), GPROF_RECORD_KERNEL, stamped()), 2);
}

Test(unseen, the_flag_stays_hidden_after_shutdown_and_the_hooks_go_with_the_last_object)
{
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    const cl_icd_dispatch *table = table_of(cl.queue);
    assert_ok(gprof_shutdown());
    cl_command_queue_properties properties = 1;
    CL_OK(
        clGetCommandQueueInfo(cl.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    assert_count(properties, 0);
    cl_close(&cl);
    void *const *entries = (void *const *)table;
    for (size_t i = 0; i < sizeof *table / sizeof *entries; i++) {
        cr_assert_not(entries[i] && is_ours(entries[i]), "entry %zu is still hooked", i);
    }
}

/* How often the harvester has gone to sleep. */
static long harvester_sleeps(void)
{
    const ran found =
        run("grep -h ^voluntary $(grep -l 'Name:.gprof-opencl' /proc/%d/task/*/status)"
            " </dev/null | cut -f2",
            getpid());
    return *found.out ? strtol(found.out, NULL, 10) : -1;
}

static bool harvester_rests(void)
{
    const long before = harvester_sleeps();
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    return harvester_sleeps() == before;
}

Test(unseen, the_harvester_starts_with_the_first_timed_command_and_sleeps_after_the_last)
{
    start_gprof(0, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_launch(&cl, empty, 1);
    cr_assert_eq(harvester_sleeps(), -1);
    assert_ok(gprof_enable_profiling(TIMES));
    cl_launch(&cl, empty, 1);
    CL_OK(clFinish(cl.queue));
    assert_ok(gprof_disable_profiling(TIMES));
    cr_assert_geq(harvester_sleeps(), 0);
    assert_soon(harvester_rests());
    assert_ok(gprof_shutdown());
    assert_soon(harvester_sleeps() == -1);
}

Test(unseen, config_can_refuse_attaching)
{
    start_gprof(TIMES | GPROF_PROFILING_MEMORY, "{\"opencl\": {\"attach\": false}}");
    cr_assert_null(dlopen(driver_library(), RTLD_LAZY | RTLD_NOLOAD));
    const cl_fixture cl = cl_open();
    cr_assert_not(is_ours(table_of(cl.queue)->clCreateBuffer));
    assert_ok(gprof_shutdown());
}

static void use_opencl(void)
{
    alarm(120);
    cl_platform_id platforms[2];
    cl_uint count = 0;
    CL_OK(clGetPlatformIDs(2, platforms, &count));
    for (cl_uint i = 0; i < count && i < 2; i++) {
        const cl_fixture cl = cl_open_platform(platforms[i]);
        cl_launch(&cl, cl_stock_kernel(&cl, "empty"), 1);
        CL_OK(clFinish(cl.queue));
    }
}

/* On PoCL, a child forked after any device query hangs. */
static void fork_after_init(size_t platforms)
{
    start_gprof(TIMES, NULL);
    assert_count(run_forked(use_opencl), 0);
    assert_ok(gprof_shutdown());
    glob_t found;
    cr_assert_eq(glob("trace*", 0, NULL, &found), 0);
    assert_count(found.gl_pathc, 1);
    const records *all = read_trace(found.gl_pathv[0]);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED | stamped()), platforms);
    globfree(&found);
}

Test(unseen, a_child_forked_after_init_can_use_opencl)
{
    fork_after_init(1);
}

Test(unseen, so_it_can_where_the_loader_has_several_vendors_to_sort)
{
    stamped(); /* asks the driver under test, while that is still the only one */
    list_two_vendors();
    setenv("OCL_ICD_VENDORS", "v/", 1);
    fork_after_init(2);
}

#define STAND_IN HOST("libnvidia-opencl.so")

static void list_stand_in(void)
{
    stamped();
    assert_count(run("mkdir v && echo '%s' >v/nvidia.icd", STAND_IN).status, 0);
    setenv("OCL_ICD_VENDORS", "v/", 1);
}

Test(unseen, so_it_can_on_a_driver_that_serves_only_the_process_that_started_it)
{
    list_stand_in();
    fork_after_init(1);
}

Test(unseen, that_driver_is_attached_as_the_host_starts_it_also_in_a_later_session)
{
    list_stand_in();
    start_gprof(0, NULL);
    assert_ok(gprof_shutdown());
    start_gprof(TIMES | GPROF_PROFILING_MEMORY, NULL);
    void *vendor = dlopen(STAND_IN, RTLD_LAZY);
    const pid_t *started_in = dlsym(vendor, "started_in");
    assert_count(*started_in, 0);
    use_opencl();
    assert_count(*started_in, getpid());
    cr_assert_not(is_ours(dlsym(vendor, "clGetExtensionFunctionAddress")));
    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 1);
    cr_assert(end_of(all)->complete);
}
