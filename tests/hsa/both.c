/* One process on both backends. */
#include "checks.h"
#include "opencl/fixture.h"

SCRATCH_SUITE(both);

Test(both, opencl_and_hsa_share_one_trace_and_one_clock)
{
    start_with(WORK | GPROF_PROFILING_API, NULL);
    gpu *device = gpu_open();
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    for (uint64_t step = 0; step < 3; step++) {
        gprof_step_begin(step);
        cl_launch(&cl, empty, 1);
        CL_OK(clFinish(cl.queue));
        gpu_nothing(device, GPU_NO_SIGNAL);
        gpu_finish(device);
    }
    gprof_step_end();
    const records *all = finish();
    for (size_t step = 0; step < 3; step++) {
        const gprof_record *first = find_record(all, GPROF_RECORD_KERNEL, "empty", step);
        const gprof_record *second = find_record(all, GPROF_RECORD_KERNEL, "nothing", step);
        assert_count(second->step, step);
        cr_assert_leq(first->end_ns, second->start_ns);
        cr_assert_neq(first->command.device, second->command.device);
    }
    assert_count(count_timed(all, GPROF_RECORD_KERNEL), 6);
    assert_count(count_records(all, GPROF_RECORD_API, "clFinish"), 3);
    assert_count(count_records(all, GPROF_RECORD_API, "hsa_queue_create"), 1);
}
