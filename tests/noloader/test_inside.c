/* A host that links gprof and the loader: recordable queues on an ICD, and its own table of a
 * library whose handles are numbers. */
#include "noloader/expected.h"
#include "noloader/vendor/recorder.h"

#include <dlfcn.h>
#include <gprof/opencl.h>
#include <sys/mman.h>

SCRATCH_SUITE(recordings);
SCRATCH_SUITE(numbers);

#define SHAPES (TIMES | GPROF_PROFILING_DEVICE)

static void give_pocl_recordings(void)
{
    cl_icd_dispatch *table = *(cl_icd_dispatch **)pocl_platform();
    const size_t lead = (uintptr_t)table % (uintptr_t)getpagesize();
    cr_assert_eq(mprotect((char *)table - lead, lead + sizeof *table, PROT_READ | PROT_WRITE), 0);
    add_recorder(table);
}

/* The stand-ins load PoCL first, so gprof may warn that it has come late. */
static void start(uint64_t profiling, const char *config)
{
    cr_assert_geq(gprof_init(&(gprof_options){.size = sizeof(gprof_options),
                                              .config_json = config,
                                              .output = "trace.gprof",
                                              .profiling = profiling}),
                  GPROF_OK, "%s", gprof_last_error());
}

static qcom_functions ask_for_functions(const cl_fixture *cl)
{
    return (qcom_functions){
        .begin = clGetExtensionFunctionAddressForPlatform(cl->platform, "clNewRecordingQCOM"),
        .end = clGetExtensionFunctionAddressForPlatform(cl->platform, "clEndRecordingQCOM"),
        .release = clGetExtensionFunctionAddressForPlatform(cl->platform, "clReleaseRecordingQCOM"),
        .replay = clGetExtensionFunctionAddressForPlatform(cl->platform, "clEnqueueRecordingQCOM"),
    };
}

static void turn_on(void)
{
    cr_assert_geq(gprof_enable_profiling(SHAPES), GPROF_OK);
}

Test(recordings, what_was_recorded_with_the_switches_off_is_listed_once_they_are_on)
{
    give_pocl_recordings();
    start(0, NULL);
    const cl_icd_dispatch *table = *(cl_icd_dispatch **)pocl_platform();
    const void *unhooked = table->clEnqueueNDRangeKernel;
    const cl_fixture cl = cl_open();
    const qcom_functions qcom = ask_for_functions(&cl);
    record_and_replay(&cl, &qcom, turn_on);
    assert_ok(gprof_disable_profiling(SHAPES));
    cr_assert_eq(table->clEnqueueNDRangeKernel, unhooked);
    expect_replays(finish_trace());
}

static const cJSON *manifest_of_add(int replay)
{
    return parse_json(run("cat d/%06d-data-add-*/manifest.json", 2 * replay + 1).out);
}

Test(recordings, are_dumped_at_their_two_ends_with_each_replays_own_arguments)
{
    give_pocl_recordings();
    start(TIMES, "{\"dump\": \"data\", \"dumps\": {\"directory\": \"d\"}}");
    const cl_fixture cl = cl_open();
    const qcom_functions qcom = ask_for_functions(&cl);
    record_and_replay(&cl, &qcom, NULL);
    assert_count(count_files("d/*"), 2 * REPLAYS);
    cr_assert(json_at(manifest_of_add(0), "arguments.1.value")->valuedouble == 1);
    const cJSON *updated = manifest_of_add(UPDATED_REPLAY);
    cr_assert(json_at(updated, "arguments.1.value")->valuedouble == 100);
    cr_assert(json_at(updated, "tensors.0.before.max")->valuedouble == UPDATED_REPLAY);
    cr_assert(json_at(updated, "tensors.0.after.max")->valuedouble == UPDATED_REPLAY + 100);
    cr_assert_str_eq(json_at(updated, "in_replay")->valuestring, "shared");
    cr_assert_str_eq(json_at(manifest_of_add(UPDATED_REPLAY + 1), "arguments.1.kind")->valuestring,
                     "unknown");
}

/* As from dlsym() on the driver, past the loader. */
static qcom_functions unseen = {recorder_new, recorder_end, recorder_release, recorder_replay,
                                NULL};

static void outlast_the_watchdog(void)
{
    usleep(300000);
}

Test(recordings, unseen_replays_are_a_gap_and_neither_launches_nor_a_hang)
{
    give_pocl_recordings();
    start(TIMES, "{\"dump\": \"lite_exception\", "
                 "\"dumps\": {\"directory\": \"d\", \"hang_ms\": 50}}");
    const cl_fixture cl = cl_open();
    cl_fixture recorder = cl;
    recorder.queue = cl_new_queue(&cl, RECORDABLE);
    cl_int status;
    recording recorded = recorder_new(recorder.queue, &status);
    cl_launch(&recorder, cl_stock_kernel(&cl, "empty"), 1);
    outlast_the_watchdog();
    CL_OK(recorder_release(recorded));
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "untimed_queue"), 0);
    cr_assert(find_record(all, GPROF_RECORD_NOTE, "unseen_replays", 0)->flags & GPROF_FLAG_GAP);
    assert_count(count_files("d/*"), 0);
}

Test(recordings, a_table_of_only_those_functions_is_the_cure)
{
    give_pocl_recordings();
    start(SHAPES, NULL);
    const gprof_opencl_function functions[] = {{"clNewRecordingQCOM", &unseen.begin},
                                               {"clEndRecordingQCOM", &unseen.end},
                                               {"clReleaseRecordingQCOM", &unseen.release},
                                               {"clEnqueueRecordingQCOM", &unseen.replay}};
    assert_ok(gprof_opencl_attach_table(&(gprof_opencl_table){
        sizeof(gprof_opencl_table), functions, 4, dlopen("libOpenCL.so.1", RTLD_NOW)}));
    const cl_fixture cl = cl_open();
    record_and_replay(&cl, &unseen, NULL);
    expect_replays(finish_trace());
}

/* clang-format off */
#define FUNCTIONS(X) \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clCreateContext) X(clCreateCommandQueue) \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clCreateKernel) X(clCreateBuffer) \
    X(clEnqueueNDRangeKernel) X(clWaitForEvents) X(clGetEventInfo) X(clReleaseEvent) \
    X(clReleaseMemObject) X(clFinish)
/* clang-format on */

#define POINTER(name) __typeof__(name) *name;
static struct {
    FUNCTIONS(POINTER)
} vendor;

static cl_fixture beside;
static cl_kernel beside_kernel;

/* The one library's callback calls the other. */
static void launch_beside(cl_program program, void *user)
{
    (void)program;
    (void)user;
    cl_event event;
    launch_after(beside.queue, beside_kernel, NULL, &event);
    CL_OK(clWaitForEvents(1, &event));
    CL_OK(clReleaseEvent(event));
}

Test(numbers, a_table_is_served_beside_an_icd_without_a_look_inside_any_handle)
{
#define ROW(name) {#name, &vendor.name},
    static const gprof_opencl_function functions[] = {FUNCTIONS(ROW)};
    const gprof_opencl_table table = {sizeof table, functions, sizeof functions / sizeof *functions,
                                      dlopen(HOST("numbered_apart/libOpenCL.so"), RTLD_NOW)};
    for (size_t i = 0; i < table.count; i++) {
        *(void **)functions[i].slot = dlsym(table.library, functions[i].name);
    }
    start(TIMES | GPROF_PROFILING_API | GPROF_PROFILING_MEMORY, NULL);
    assert_ok(gprof_opencl_attach_table(&table));
    beside = cl_open();
    beside_kernel = cl_stock_kernel(&beside, "empty");

    cl_fixture cl;
    CL_OK(vendor.clGetPlatformIDs(1, &cl.platform, NULL));
    CL_OK(vendor.clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
    cl.context = vendor.clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl.queue = vendor.clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    const char *source = "kernel void numbered(void) {}";
    cl_program program = vendor.clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    CL_OK(vendor.clBuildProgram(program, 0, NULL, NULL, launch_beside, NULL));
    cl_kernel kernel = vendor.clCreateKernel(program, "numbered", NULL);
    cl_mem buffer = vendor.clCreateBuffer(cl.context, 0, 4096, NULL, NULL);
    cr_assert((void *)kernel == (void *)buffer && (void *)buffer == (void *)cl.queue);
    for (int i = 0; i < 3; i++) {
        cl_event event;
        cl_int state;
        CL_OK(vendor.clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
                                            &event));
        CL_OK(vendor.clWaitForEvents(1, &event));
        CL_OK(vendor.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                    NULL));
        CL_OK(vendor.clReleaseEvent(event));
        launch_beside(NULL, NULL);
    }
    CL_OK(vendor.clReleaseMemObject(buffer));
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "numbered"), 3);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "empty"), 4);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 7);
    assert_count(find_record(all, GPROF_RECORD_FREE, NULL, 0)->bytes, 4096);
}
