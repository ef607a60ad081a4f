/* Builds that fail, and drivers that compile outside clBuildProgram. */
#include "opencl/quirk.h"

SCRATCH_SUITE(builds);

#define MS UINT64_C(1000000)

static cl_program broken_program(const cl_fixture *cl)
{
    const char *source = "kernel void broken(global int *out) { *out = never_declared; }";
    return clCreateProgramWithSource(cl->context, 1, &source, NULL, NULL);
}

static void assert_failed_with_log(const gprof_record *build)
{
    assert_count(build->stall.cause, GPROF_STALL_BUILD);
    assert_count(build->flags, GPROF_FLAG_FAILED);
    cr_assert_eq(build->stall.status, CL_BUILD_PROGRAM_FAILURE);
    assert_contains(build->detail, "never_declared");
}

Test(builds, that_fail_have_their_logs)
{
    const cl_fixture cl = start_timing();
    cr_assert_eq(clBuildProgram(broken_program(&cl), 0, NULL, NULL, NULL, NULL),
                 CL_BUILD_PROGRAM_FAILURE);
    cl_stock_program(&cl);

    const records *all = finish_trace();
    assert_failed_with_log(find_record(all, GPROF_RECORD_STALL, "clBuildProgram", 0));
    assert_count(count_flagged(all, GPROF_RECORD_STALL, GPROF_FLAG_FAILED), 1);
    cr_assert_null(find_record(all, GPROF_RECORD_STALL, "clBuildProgram", 1)->detail);
    assert_contains(run(GPROFCTL " export trace.gprof --format jsonl").out, "never_declared");
}

Test(builds, a_binary_that_is_refused_is_a_failed_one)
{
    const cl_fixture cl = start_timing();
    static const unsigned char junk[256] = "no binary";
    cl_int status = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithBinary(cl.context, 1, &cl.device, &(size_t){sizeof junk},
                                  &(const unsigned char *){junk}, NULL, &status);
    status = program ? clBuildProgram(program, 0, NULL, NULL, NULL, NULL) : status;
    cr_assert_neq(status, CL_SUCCESS);

    const records *all = finish_trace();
    const gprof_record *last = find_record(all, GPROF_RECORD_STALL, NULL, program != NULL);
    assert_count(last->flags, GPROF_FLAG_FAILED);
    cr_assert_eq(last->stall.status, status);
}

typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

static build_callback put_off;
static void *put_off_data;

static cl_int build_later(cl_program program, cl_uint count, const cl_device_id *devices,
                          const char *options, build_callback callback, void *data)
{
    (void)driver.clBuildProgram(program, count, devices, options, NULL, NULL);
    put_off = callback;
    put_off_data = data;
    return CL_SUCCESS;
}

static void CL_CALLBACK release(cl_program program, void *unused)
{
    (void)unused;
    CL_OK(clReleaseProgram(program));
}

Test(builds, that_fail_after_their_call_has_returned_have_their_logs)
{
    open_table()->clBuildProgram = build_later;
    const cl_fixture cl = start_timing();
    cl_program program = broken_program(&cl);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, release, NULL));
    put_off(program, put_off_data);
    assert_failed_with_log(find_record(finish_trace(), GPROF_RECORD_STALL, "clBuildProgram", 1));
}

static bool compiles;

/* A call that only sleeps has lost its core, and has not compiled. */
static void take_long(void)
{
    if (compiles) {
        compute_for(5 * MS);
    } else {
        usleep(5000);
    }
}

static cl_kernel create_slowly(cl_program program, const char *name, cl_int *error)
{
    take_long();
    return driver.clCreateKernel(program, name, error);
}

static cl_int launch_slowly(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                            const size_t *offset, const size_t *global, const size_t *local,
                            cl_uint count, const cl_event *after, cl_event *event)
{
    take_long();
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                         after, event);
}

static cl_int answer_slowly(cl_program program, cl_program_info name, size_t size, void *value,
                            size_t *size_ret)
{
    if (name != CL_PROGRAM_BINARY_SIZES) {
        return driver.clGetProgramInfo(program, name, size, value, size_ret);
    }
    take_long();
    return CL_SUCCESS;
}

Test(builds, are_found_where_the_driver_compiles)
{
    cl_icd_dispatch *table = open_table();
    table->clCreateKernel = create_slowly;
    table->clEnqueueNDRangeKernel = launch_slowly;
    table->clGetProgramInfo = answer_slowly;
    const cl_fixture cl = start_timing();
    cl_program program = cl_stock_program(&cl);
    size_t size = 0;
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    compiles = true;
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    for (int i = 0; i < 2; i++) {
        cl_launch(&cl, clCreateKernel(program, "empty", NULL), 1);
    }
    CL_OK(clFinish(cl.queue));

    const records *all = finish_trace();
    const char *const names[] = {"clGetProgramInfo", "clCreateKernel", "clEnqueueNDRangeKernel"};
    for (size_t i = 0; i < 3; i++) {
        const gprof_record *build = find_record(all, GPROF_RECORD_STALL, names[i], 0);
        assert_count(build->stall.cause, GPROF_STALL_BUILD);
        cr_assert_geq(build->end_ns - build->start_ns, 4 * MS);
        assert_count(count_records(all, GPROF_RECORD_STALL, names[i]), i == 1 ? 2 : 1);
    }
}
