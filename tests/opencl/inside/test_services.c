/* Arguments and services, as a subscriber sees them. The test stands in for the switches. */
#include "opencl/support.h"
#include "switch/module.h"

extern const gprof_module gprof_opencl_module;

SCRATCH_SUITE(services);

static void (*before)(const gprof_command_event *command);
static void (*after)(const gprof_command_event *command);
static gprof_command_event last;
static size_t checks;
static _Atomic uint64_t retired;

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    (void)thread;
    last = *command;
    if (before && command->kind == GPROF_RECORD_KERNEL) {
        before(command);
        checks++;
    }
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    (void)thread;
    if (after && command->kind == GPROF_RECORD_KERNEL) {
        after(command);
        checks++;
    }
}

static void on_retire(gprof_thread *thread, const gprof_retire_event *event)
{
    (void)thread;
    retired = event->sequence;
}

static void listen(bool on)
{
    static const gprof_listener listener = {
        .on_submit = on_submit, .on_submitted = on_submitted, .on_retire = on_retire};
    const uint32_t needs = on ? GPROF_NEED_COMMANDS | GPROF_NEED_ARGUMENTS | GPROF_NEED_BUFFERS : 0;
    gprof_bus_set(GPROF_LISTENER_LIMIT - 1, &listener, on);
    gprof_the_bus.needs = needs;
    assert_ok(gprof_opencl_module.change(0, 0, needs));
}

static cl_fixture start_listening(void)
{
    assert_ok(gprof_init(NULL));
    listen(true);
    return cl_open();
}

static float read_float(const gprof_command_event *command, uint32_t index, size_t at)
{
    float value = -1;
    int64_t status = -1;
    cr_assert_not(command->services->is_gated(command));
    assert_ok(command->services->wait(command, &status));
    assert_ok(command->services->read(command, &command->arguments[index], 4 * at, 4, &value));
    return value;
}

static gprof_argument_info describe(const gprof_command_event *command, uint32_t index)
{
    gprof_argument_info info;
    assert_ok(command->services->describe(command, index, &info));
    return info;
}

static const char source[] =
    "kernel void mix_in(global float *part, global const float *hidden, global float *svm,\n"
    "                   read_only image2d_t image, sampler_t sampler, local float *tile,\n"
    "                   float8 wide, long count, global float *none) {\n"
    "    part[0] = hidden[1] + svm[0] + wide.s7 + count;\n"
    "}";

static cl_mem parent;

static void check_arguments(const gprof_command_event *command)
{
    const gprof_argument_kind kinds[] = {
        GPROF_ARGUMENT_BUFFER, GPROF_ARGUMENT_BUFFER,  GPROF_ARGUMENT_POINTER,
        GPROF_ARGUMENT_IMAGE,  GPROF_ARGUMENT_SAMPLER, GPROF_ARGUMENT_LOCAL,
        GPROF_ARGUMENT_VALUE,  GPROF_ARGUMENT_VALUE,   GPROF_ARGUMENT_BUFFER};
    const gprof_argument *arguments = command->arguments;
    assert_count(command->argument_count, GPROF_COUNT(kinds));
    for (size_t i = 0; i < GPROF_COUNT(kinds); i++) {
        cr_assert_eq(arguments[i].kind, kinds[i], "argument %zu is %d", i, arguments[i].kind);
    }
    cr_assert(arguments[0].allocation == (uintptr_t)parent && arguments[0].offset == 1024);
    cr_assert(arguments[2].offset == 128 && arguments[2].bytes == 384);
    cr_assert(arguments[5].bytes == 8 && arguments[8].handle == 0);
    cr_assert_eq(((const float *)arguments[6].whole_value)[7], 100);

    cr_assert_eq(read_float(command, 0, 0), 256);
    cr_assert_eq(read_float(command, 1, 1), 1);
    cr_assert_eq(read_float(command, 2, 0), 32);
    float pixels[24];
    assert_ok(command->services->read(command, &arguments[3], 0, sizeof pixels, pixels));
    cr_assert_eq(pixels[23], 23);
    cr_assert_eq(command->services->read(command, &arguments[2], 384, 4, pixels),
                 GPROF_ERROR_LIMIT);

    cr_assert_str_eq(describe(command, 0).type, "float*");
    cr_assert_str_eq(describe(command, 1).name, "hidden");
    cr_assert(describe(command, 1).read_only && !describe(command, 0).read_only);
    const gprof_argument_info image = describe(command, 3);
    cr_assert(image.image.width == 3 && image.image.height == 2 && image.image.channels == 4);
    cr_assert_str_eq(image.image.channel_type, "float");
    assert_count(describe(command, 4).sampler[1], CL_ADDRESS_CLAMP);

    gprof_program program;
    assert_ok(command->services->program(command, &program));
    cr_assert_str_eq(keep(program.source), source);
    cr_assert_str_eq(keep(program.options), "-DX=1");
}

static void check_result(const gprof_command_event *command)
{
    cr_assert_eq(read_float(command, 0, 0), 1 + 32 + 100 + 1000);
    assert_count(retired, command->sequence);
}

Test(services, every_sort_of_argument_is_described_and_read)
{
    skip_without(SVM);
    const cl_fixture cl = start_listening();
    float numbers[512];
    for (int i = 0; i < 512; i++) {
        numbers[i] = (float)i;
    }
    cl_kernel kernel = cl_build(&cl, source, "-DX=1", "mix_in");
    parent = cl_new_buffer(&cl, sizeof numbers, numbers);
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){1024, 64}, NULL);
    cl_mem hidden =
        clCreateBuffer(cl.context, CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, 64, numbers, NULL);
    float *svm = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 512, 0);
    CL_OK(clEnqueueSVMMemcpy(cl.queue, CL_FALSE, svm, numbers, 512, ALONE));
    cl_mem image = clCreateImage2D(cl.context, CL_MEM_COPY_HOST_PTR,
                                   &(cl_image_format){CL_RGBA, CL_FLOAT}, 3, 2, 0, numbers, NULL);
    cl_sampler sampler = clCreateSampler(cl.context, 0, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    const cl_float8 wide = {.s[7] = 100};
    const cl_long count = 1000;
    CL_SET(kernel, 0, part);
    CL_SET(kernel, 1, hidden);
    CL_OK(clSetKernelArgSVMPointer(kernel, 2, svm + 32));
    CL_SET(kernel, 3, image);
    CL_SET(kernel, 4, sampler);
    CL_OK(clSetKernelArg(kernel, 5, 8, NULL));
    CL_SET(kernel, 6, wide);
    CL_SET(kernel, 7, count);
    CL_OK(clSetKernelArg(kernel, 8, sizeof(cl_mem), &(cl_mem){NULL}));
    before = check_arguments;
    after = check_result;
    cl_launch(&cl, kernel, 1);
    assert_count(checks, 2);
}

Test(services, arguments_set_while_the_hooks_were_out_are_unknown_and_clones_keep_theirs)
{
    skip_without(OPENCL_2);
    const cl_fixture cl = start_listening();
    cl_kernel add = cl_stock_kernel(&cl, "add");
    cl_mem first = cl_new_buffer(&cl, 4, &(float){0});
    cl_mem second = cl_new_buffer(&cl, 4, &(float){0});
    const float amount = 1;
    CL_SET(add, 0, first);
    listen(false);
    CL_SET(add, 0, second);
    listen(true);
    CL_SET(add, 1, amount);
    cl_launch(&cl, clCloneKernel(add, NULL), 1);
    assert_count(last.arguments[0].kind, GPROF_ARGUMENT_UNKNOWN);
    cr_assert_arr_eq(last.arguments[1].value, &amount, sizeof amount);
    CL_OK(clFinish(cl.queue));
}

static void check_binary(const gprof_command_event *command)
{
    gprof_program program;
    assert_ok(command->services->program(command, &program));
    keep(program.options);
    cr_assert(!program.source && keep(program.binary) && program.binary_size > 100);
    cr_assert_str_eq(describe(command, 0).type, driver_lacks(BINARY_ARGUMENT_INFO) ? "" : "float*");
}

Test(services, a_program_made_from_a_binary_gives_the_binary_and_its_argument_types)
{
    const cl_fixture cl = start_listening();
    cl_program program = cl_stock_program(&cl);
    size_t size;
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = keep(malloc(size));
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &binary, NULL, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel add = clCreateKernel(program, "add", NULL);
    CL_OK(clReleaseProgram(program));
    cl_mem values = cl_new_buffer(&cl, 4, &(float){0});
    const float amount = 1;
    CL_SET(add, 0, values);
    CL_SET(add, 1, amount);
    before = check_binary;
    cl_launch(&cl, add, 1);
    assert_count(checks, 1);
    CL_OK(clFinish(cl.queue));
}

static bool was_gated;

static void ask_gated(const gprof_command_event *command)
{
    was_gated = command->services->is_gated(command);
}

Test(services, work_is_gated_only_while_a_user_event_holds_some_back)
{
    const cl_fixture cl = start_listening();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_event gate = new_user_event(&cl);
    before = ask_gated;
    launch_after(cl.queue, empty, NULL, NULL);
    cr_assert_not(was_gated);
    launch_after(cl.queue, empty, gate, NULL);
    cr_assert(was_gated);
    launch_after(cl.queue, empty, NULL, NULL);
    cr_assert(was_gated);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    launch_after(cl.queue, empty, NULL, NULL);
    cr_assert_not(was_gated);

    gate = new_user_event(&cl);
    listen(false);
    launch_after(cl.queue, empty, gate, NULL);
    listen(true);
    launch_after(cl.queue, empty, NULL, NULL);
    cr_assert(was_gated);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
}

Test(services, a_probe_retires_finished_work_that_nobody_waited_for)
{
    skip_without(OWN_THREADS);
    const cl_fixture cl = start_listening();
    cl_event gate = new_user_event(&cl);
    launch_after(cl.queue, cl_stock_kernel(&cl, "empty"), gate, NULL);
    last.services->probe(last.queue);
    last.services->probe(last.queue);
    last.services->probe(last.queue + 1000);
    assert_count(retired, 0);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_soon(retired == 1);
}
