/* A host's own table. Its entries also stand in for what PoCL cannot be made to do: false stamps,
 * NVIDIA's behaviour after a fault, a staged write, and an extension that gprof does not know. */
#include "opencl/support.h"

#include <dlfcn.h>
#include <gprof/opencl.h>
#include <stdio.h>

SCRATCH_SUITE(table);

/* clang-format off */
#define FUNCTIONS(X) \
    X(clCreateContext) X(clCreateCommandQueue) X(clEnqueueNDRangeKernel) X(clFinish) \
    X(clGetEventInfo) X(clGetEventProfilingInfo) X(clGetExtensionFunctionAddressForPlatform) \
    X(clGetPlatformInfo) X(clEnqueueWriteBuffer)
/* clang-format on */

#define POINTER(name) __typeof__(name) *name;
static struct {
    FUNCTIONS(POINTER)
} host;

#define ROW(name) {#name, &host.name},
static const gprof_opencl_function functions[] = {FUNCTIONS(ROW)};

static gprof_opencl_table table = {
    .size = sizeof table, .functions = functions, .count = sizeof functions / sizeof *functions};

static void load_table(void)
{
    table.library = dlopen("libOpenCL.so.1", RTLD_NOW);
    for (size_t i = 0; i < table.count; i++) {
        *(void **)functions[i].slot = dlsym(table.library, functions[i].name);
    }
}

#define NO_LOADER "{\"opencl\": {\"attach\": false}}"

static cl_fixture cl;
static cl_kernel empty;

static void open_through_table(const char *config)
{
    start_gprof(0, config);
    assert_ok(gprof_opencl_attach_table(&table));
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    CL_OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
    cl.context = host.clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl.queue = host.clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    empty = cl_stock_kernel(&cl, "empty");
    assert_ok(gprof_enable_profiling(TIMES));
}

static void launch(int count, cl_event after)
{
    for (int i = 0; i < count; i++) {
        CL_OK(host.clEnqueueNDRangeKernel(cl.queue, empty, 1, NULL, &(size_t){1}, NULL,
                                          after ? 1 : 0, after ? &after : NULL, NULL));
    }
}

Test(table, it_is_hooked_while_on_and_restored_when_detached)
{
    load_table();
    const void *original = host.clEnqueueNDRangeKernel;
    open_through_table(NO_LOADER);
    assert_ok(gprof_opencl_attach_table(&table));
    launch(3, NULL);
    CL_OK(host.clFinish(cl.queue));
    assert_ok(gprof_disable_profiling(TIMES));
    cr_assert_eq(host.clEnqueueNDRangeKernel, original);
    assert_ok(gprof_enable_profiling(TIMES));
    assert_ok(gprof_opencl_detach_table(&table));
    for (size_t i = 0; i < table.count; i++) {
        cr_assert_eq(*(void **)functions[i].slot, dlsym(table.library, functions[i].name));
    }
    launch(1, NULL);
    CL_OK(host.clFinish(cl.queue));
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "empty"), 3);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 3);
}

Test(table, one_that_goes_through_the_loader_is_not_counted_twice)
{
    load_table();
    open_through_table(NULL);
    launch(3, NULL);
    CL_OK(host.clFinish(cl.queue));
    assert_count(count_records(finish_trace(), GPROF_RECORD_KERNEL, "empty"), 3);
}

Test(table, a_bad_one_is_refused_with_the_reason)
{
    load_table();
    cr_assert_eq(gprof_opencl_attach_table(&table), GPROF_ERROR_STATE);
    start_gprof(0, NO_LOADER);
    cr_assert_eq(gprof_opencl_attach_table(NULL), GPROF_ERROR_ARGUMENT);
    cr_assert_eq(gprof_opencl_detach_table(NULL), GPROF_ERROR_ARGUMENT);
    table.library = NULL;
    cr_assert_eq(gprof_opencl_attach_table(&table), GPROF_ERROR_ARGUMENT);
    assert_contains(gprof_last_error(), "clGetPlatformIDs");
    table.functions = NULL;
    cr_assert_eq(gprof_opencl_attach_table(&table), GPROF_ERROR_ARGUMENT);
}

static cl_int constant_stamps(cl_event event, cl_profiling_info name, size_t size, void *value,
                              size_t *size_ret)
{
    *(cl_ulong *)value = name - CL_PROFILING_COMMAND_QUEUED;
    return clGetEventProfilingInfo(event, name, size, &(cl_ulong){0}, size_ret);
}

Test(table, false_stamps_are_flagged_and_never_given_as_times)
{
    load_table();
    host.clGetEventProfilingInfo = constant_stamps;
    open_through_table(NO_LOADER);
    launch(3, NULL);
    CL_OK(host.clFinish(cl.queue));
    const records *all = finish_trace();
    for (size_t i = 0; i < 3; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "empty", i);
        assert_count(kernel->flags, GPROF_FLAG_FALSE_STAMPS);
        assert_count(kernel->end_ns, kernel->start_ns);
    }
    cr_assert(find_record(all, GPROF_RECORD_NOTE, "false_stamps", 0)->flags & GPROF_FLAG_GAP);
}

static _Atomic bool has_faulted;

static cl_int finish_or_fault(cl_command_queue queue)
{
    return has_faulted ? CL_INVALID_COMMAND_QUEUE : clFinish(queue);
}

static cl_int answer_or_fault(cl_event event, cl_event_info name, size_t size, void *value,
                              size_t *size_ret)
{
    return has_faulted ? -9999 : clGetEventInfo(event, name, size, value, size_ret);
}

Test(table, when_every_query_fails_the_fault_is_recorded_and_the_suspects_stay_in_flight)
{
    load_table();
    host.clFinish = finish_or_fault;
    host.clGetEventInfo = answer_or_fault;
    open_through_table(NO_LOADER);
    launch(2, NULL);
    CL_OK(host.clFinish(cl.queue));
    launch(3, new_user_event(&cl));
    has_faulted = true;
    for (int i = 0; i < 10; i++) {
        cr_assert_eq(host.clFinish(cl.queue), CL_INVALID_COMMAND_QUEUE);
    }
    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 2);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_UNFINISHED), 3);
    assert_count(count_records(all, GPROF_RECORD_FAULT, NULL), 1);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "device_lost"), 1);
}

static cl_int fail_every_command(cl_event event, cl_event_info name, size_t size, void *value,
                                 size_t *size_ret)
{
    const cl_int status = clGetEventInfo(event, name, size, value, size_ret);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)value == CL_COMPLETE) {
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    }
    return status;
}

static cl_int no_stamps(cl_event event, cl_profiling_info name, size_t size, void *value,
                        size_t *size_ret)
{
    clGetEventProfilingInfo(event, name, size, value, size_ret);
    return CL_PROFILING_INFO_NOT_AVAILABLE;
}

Test(table, a_failed_command_is_a_fault_that_names_it)
{
    load_table();
    host.clGetEventInfo = fail_every_command;
    host.clGetEventProfilingInfo = no_stamps;
    open_through_table(NO_LOADER);
    launch(1, NULL);
    CL_OK(host.clFinish(cl.queue));
    const records *all = finish_trace();
    const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "empty", 0);
    assert_count(kernel->flags, GPROF_FLAG_FAILED);
    cr_assert_eq(kernel->command.status, CL_OUT_OF_RESOURCES);
    assert_count(find_record(all, GPROF_RECORD_FAULT, "CL_OUT_OF_RESOURCES", 0)->correlation,
                 kernel->correlation);
}

static cl_int claim_version_1_2(cl_platform_id platform, cl_platform_info name, size_t size,
                                void *value, size_t *size_ret)
{
    const cl_int status = clGetPlatformInfo(platform, name, size, value, size_ret);
    if (name == CL_PLATFORM_VERSION && value) {
        snprintf(value, size, "OpenCL 1.2 ");
    }
    return status;
}

static cl_int stage_write(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, const void *source, cl_uint count, const cl_event *waits,
                          cl_event *event)
{
    (void)blocking;
    return clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, source, count, waits, event);
}

Test(table, a_blocking_write_of_opencl_1_2_is_no_proof_that_work_has_ended)
{
    static const int source = 1;
    load_table();
    host.clGetPlatformInfo = claim_version_1_2;
    host.clEnqueueWriteBuffer = stage_write;
    open_through_table(NO_LOADER);
    cl_event gate = new_user_event(&cl);
    launch(1, gate);
    CL_OK(host.clEnqueueWriteBuffer(cl.queue, cl_new_buffer(&cl, sizeof source, NULL), CL_TRUE, 0,
                                    sizeof source, &source, ALONE));
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(host.clFinish(cl.queue));
    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 1);
    assert_count(count_flagged(all, GPROF_RECORD_COPY, stamped()), 1);
}

static void *offer_anything(cl_platform_id platform, const char *name)
{
    (void)platform;
    (void)name;
    return &cl;
}

Test(table, an_extension_that_cannot_be_wrapped_is_handed_out_and_named)
{
    load_table();
    host.clGetExtensionFunctionAddressForPlatform = offer_anything;
    open_through_table(NO_LOADER);
    cr_assert_eq(host.clGetExtensionFunctionAddressForPlatform(cl.platform, "clEnqueueMagic"), &cl);
    gprof_mark("something", NULL);
    const gprof_record *note =
        find_record(finish_trace(), GPROF_RECORD_NOTE, "unwrapped_function", 0);
    assert_contains(note->detail, "clEnqueueMagic");
    cr_assert(note->flags & GPROF_FLAG_GAP);
}
