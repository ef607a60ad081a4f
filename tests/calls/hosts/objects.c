/* Making, asking about and releasing each sort of object. */
#include "calls/hosts/every_function.h"

#include <stdlib.h>
#include <string.h>

#define SOURCE \
    "kernel void add(global float *values, float amount) { values[get_global_id(0)] += amount; }"

static const cl_image_format format = {CL_RGBA, CL_FLOAT};
#define FORMAT "image_format={image_channel_order=CL_RGBA, image_channel_data_type=CL_FLOAT}"

static void CL_CALLBACK on_memory_gone(cl_mem memory, void *user)
{
    (void)memory;
    (void)user;
}

static void CL_CALLBACK on_context_gone(cl_context context, void *user)
{
    (void)context;
    (void)user;
}

static void devices(cl_fixture *cl)
{
    cl_device_id found[8];
    CALL(clGetDeviceIDs(cl->platform, CL_DEVICE_TYPE_ALL, 8, found, NULL),
         "platform=%p, device_type=CL_DEVICE_TYPE_ALL, num_entries=8, devices=[%p], "
         "num_devices=NULL",
         P(cl->platform), P(found[0]));
    cl->device = found[0];
    ASK(clGetPlatformInfo, char, CL_PLATFORM_NAME, "\"Portable Computing Language\"", cl->platform);
    ASK(clGetDeviceInfo, cl_ulong, CL_DEVICE_TYPE, "~CL_DEVICE_TYPE_CPU", cl->device);
    ASK(clGetDeviceInfo, cl_bool, CL_DEVICE_AVAILABLE, "CL_TRUE", cl->device);
    ASK(clGetDeviceInfo, size_t, CL_DEVICE_MAX_WORK_ITEM_SIZES, "[4096, 4096, 4096]", cl->device);
    ASK(clGetDeviceInfo, cl_ulong, CL_DEVICE_SINGLE_FP_CONFIG, "CL_FP_DENORM|CL_FP_INF_NAN|~",
        cl->device);
    ASK(clGetDeviceInfo, cl_name_version, CL_DEVICE_OPENCL_C_ALL_VERSIONS,
        "[{name=\"OpenCL C\", version=4194304}, ~}]", cl->device);

    size_t size = 0;
    CALL(clGetDeviceInfo(cl->device, CL_DEVICE_VENDOR_ID, 0, NULL, &size),
         "~param_value_size=0, param_value=NULL, param_value_size_ret=4");
    cl_ulong stamps[2];
    CALL(clGetDeviceAndHostTimer(cl->device, &stamps[0], &stamps[1]), "device=%p, ~",
         P(cl->device));
    CALL(clGetHostTimer(cl->device, stamps), "device=%p, ~", P(cl->device));

    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    cl_uint count = 0;
    CALL(clCreateSubDevices(cl->device, counts, 8, found, &count),
         "in_device=%p, properties={CL_DEVICE_PARTITION_BY_COUNTS=[1]}, num_devices=8, "
         "out_devices=[%p], num_devices_ret=1",
         P(cl->device), P(found[0]));
    HOLD(Device, found[0], "device");
}

static void contexts_and_queues(cl_fixture *cl)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)cl->platform, 0};
    MAKE(context, clCreateContext(properties, 1, &cl->device, NULL, NULL, &error),
         "properties={CL_CONTEXT_PLATFORM=%p}, num_devices=1, devices=[%p], pfn_notify=NULL, "
         "user_data=NULL, " SUCCEEDED,
         P(cl->platform), P(cl->device));
    MAKE(other, clCreateContextFromType(properties, CL_DEVICE_TYPE_CPU, NULL, NULL, &error),
         "properties={CL_CONTEXT_PLATFORM=%p}, device_type=CL_DEVICE_TYPE_CPU, ~", P(cl->platform));
    CALL(clSetContextDestructorCallback(other, on_context_gone, cl),
         "context=%p, pfn_notify=%p, user_data=%p", P(other), P(on_context_gone), P(cl));
    CALL(clReleaseContext(other), "context=%p", P(other));
    HOLD(Context, context, "context");
    ASK(clGetContextInfo, cl_uint, CL_CONTEXT_REFERENCE_COUNT, "1", context);

    MAKE(plain, clCreateCommandQueue(context, cl->device, 0, &error),
         "context=%p, device=%p, properties=0, " SUCCEEDED, P(context), P(cl->device));
    ASK(clGetCommandQueueInfo, cl_ulong, CL_QUEUE_PROPERTIES, "0", plain);
    HOLD(CommandQueue, plain, "command_queue");
    CALL(clSetDefaultDeviceCommandQueue(context, cl->device, plain),
         "context=%p, device=%p, command_queue=%p", P(context), P(cl->device), P(plain));
    const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    MAKE(queue, clCreateCommandQueueWithProperties(context, cl->device, timed, &error),
         "~properties={CL_QUEUE_PROPERTIES=CL_QUEUE_PROFILING_ENABLE}, " SUCCEEDED);
    cl->context = context;
    cl->queue = queue;
}

static void buffers(world *all)
{
    cl_context context = all->cl.context;
    static float zeros[64];
    MAKE(first,
         clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, 256, zeros, &error),
         "context=%p, flags=CL_MEM_READ_WRITE|CL_MEM_COPY_HOST_PTR, size=256, "
         "host_ptr=%p, " SUCCEEDED,
         P(context), P(zeros));
    MAKE(second, clCreateBufferWithProperties(context, NULL, CL_MEM_READ_WRITE, 256, NULL, &error),
         "context=%p, properties=NULL, flags=CL_MEM_READ_WRITE, size=256, ~", P(context));
    error = clCreateBuffer(context, 0, 0, NULL, NULL) ? CL_SUCCESS : CL_INVALID_BUFFER_SIZE;
    report("clCreateBuffer", error, "~size=0, host_ptr=NULL, errcode_ret=CL_INVALID_BUFFER_SIZE");

    const cl_buffer_region region = {0, 64};
    MAKE(part,
         clCreateSubBuffer(first, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, &error),
         "buffer=%p, flags=CL_MEM_READ_ONLY, buffer_create_type=CL_BUFFER_CREATE_TYPE_REGION, "
         "buffer_create_info={origin=0, size=64}, " SUCCEEDED,
         P(first));
    ASK(clGetMemObjectInfo, size_t, CL_MEM_SIZE, "64", part);
    CALL(clSetMemObjectDestructorCallback(part, on_memory_gone, NULL),
         "memobj=%p, pfn_notify=%p, user_data=NULL", P(part), P(on_memory_gone));
    HOLD(MemObject, part, "memobj");
    MAKE(pipe, clCreatePipe(context, CL_MEM_READ_WRITE, 4, 8, NULL, &error),
         "~pipe_packet_size=4, pipe_max_packets=8, properties=NULL, ~");
    (void)pipe;
    all->buffers[0] = first;
    all->buffers[1] = second;
}

static void images_and_samplers(world *all)
{
    cl_context context = all->cl.context;
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    MAKE(first, clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, &error),
         "~" FORMAT
         ", image_desc={image_type=CL_MEM_OBJECT_IMAGE2D, image_width=4, image_height=4, "
         "image_depth=0, ~buffer=NULL}, host_ptr=NULL, " SUCCEEDED);
    MAKE(second, clCreateImageWithProperties(context, NULL, 0, &format, &shape, NULL, &error),
         "~properties=NULL, flags=0, " FORMAT ", ~" SUCCEEDED);
    MAKE(flat, clCreateImage2D(context, 0, &format, 2, 3, 0, NULL, &error),
         "~" FORMAT ", image_width=2, image_height=3, image_row_pitch=0, ~" SUCCEEDED);
    MAKE(deep, clCreateImage3D(context, 0, &format, 2, 3, 4, 0, 0, NULL, &error),
         "~image_width=2, image_height=3, image_depth=4, ~" SUCCEEDED);
    ASK(clGetImageInfo, size_t, CL_IMAGE_DEPTH, "4", deep);
    ASK(clGetImageInfo, cl_image_format, CL_IMAGE_FORMAT, "{image_channel_order=CL_RGBA, ~}", flat);
    cl_image_format formats[2];
    CALL(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 2, formats, NULL),
         "~num_entries=2, image_formats=[{image_channel_order=CL_~}, {~}], num_image_formats=NULL");

    MAKE(sampler, clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, &error),
         "~normalized_coords=CL_TRUE, addressing_mode=CL_ADDRESS_REPEAT, "
         "filter_mode=CL_FILTER_LINEAR, ~");
    const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE,
                                                CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST, 0};
    MAKE(other, clCreateSamplerWithProperties(context, properties, &error),
         "~sampler_properties={CL_SAMPLER_NORMALIZED_COORDS=CL_FALSE, "
         "CL_SAMPLER_FILTER_MODE=CL_FILTER_NEAREST}, " SUCCEEDED);
    ASK(clGetSamplerInfo, cl_uint, CL_SAMPLER_FILTER_MODE, "CL_FILTER_NEAREST", other);
    HOLD(Sampler, sampler, "sampler");
    all->images[0] = first;
    all->images[1] = second;
}

static void failed_builds(const cl_fixture *cl)
{
    const char *source = "kernel void broken(void) { no_such_thing; }";
    MAKE(program, clCreateProgramWithSource(cl->context, 1, &source, NULL, &error),
         "~lengths=NULL, ~");
    CALL(clBuildProgram(program, 0, NULL, "-DA=\"b\"", NULL, NULL),
         "~options=\"-DA=\\\"b\\\"\", pfn_notify=NULL, user_data=NULL, "
         "build_log=\"~no_such_thing~\"");
    ASK(clGetProgramBuildInfo, cl_int, CL_PROGRAM_BUILD_STATUS, "CL_BUILD_ERROR", program,
        cl->device);
    MAKE(from_il, clCreateProgramWithIL(cl->context, "junk", 4, &error),
         "~length=4, errcode_ret=CL_INVALID_~");
    MAKE(built_in, clCreateProgramWithBuiltInKernels(cl->context, 1, &cl->device, "none", &error),
         "~num_devices=1, ~errcode_ret=CL_INVALID_VALUE");
    (void)from_il;
    (void)built_in;
    CALL(clSetProgramSpecializationConstant(program, 3, 4, "abcd"), "~spec_id=3, spec_size=4, ~");
    CALL(clSetProgramReleaseCallback(program, NULL, NULL), "program=%p, ~", P(program));
}

static cl_program programs(const cl_fixture *cl)
{
    /* The first has no terminator within its length. */
    const char *strings[] = {"// first\nnot part of it", SOURCE};
    const size_t lengths[] = {9, 0};
    MAKE(source, clCreateProgramWithSource(cl->context, 2, strings, lengths, &error),
         "context=%p, count=2, strings=[\"// first\\n\", \"" SOURCE
         "\"], lengths=[9, 0], " SUCCEEDED,
         P(cl->context));
    CALL(clCompileProgram(source, 1, &cl->device, "-cl-kernel-arg-info", 0, NULL, NULL, NULL, NULL),
         "program=%p, num_devices=1, device_list=[%p], options=\"-cl-kernel-arg-info\", "
         "num_input_headers=0, input_headers=NULL, header_include_names=NULL, pfn_notify=NULL, "
         "user_data=NULL",
         P(source), P(cl->device));
    MAKE(linked, clLinkProgram(cl->context, 0, NULL, NULL, 1, &source, NULL, NULL, &error),
         "~options=NULL, num_input_programs=1, input_programs=[%p], ~" SUCCEEDED, P(source));
    HOLD(Program, linked, "program");
    ASK(clGetProgramInfo, char, CL_PROGRAM_KERNEL_NAMES, "\"add\"", linked);

    size_t size = 0;
    CALL(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL),
         "~param_value=[%zu], ~", size);
    unsigned char *binary = malloc(size);
    CALL(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL),
         "~param_value=[%p], ~", P(binary));
    cl_int loaded = 1;
    MAKE(again,
         clCreateProgramWithBinary(cl->context, 1, &cl->device, &size,
                                   (const unsigned char **)&binary, &loaded, &error),
         "~lengths=[%zu], binaries=[%p], binary_status=[CL_SUCCESS], " SUCCEEDED, size, P(binary));
    free(binary);
    CALL(clBuildProgram(again, 0, NULL, NULL, NULL, NULL),
         "program=%p, num_devices=0, device_list=NULL, options=NULL, pfn_notify=NULL, "
         "user_data=NULL",
         P(again));
    CALL(clUnloadPlatformCompiler(cl->platform), "platform=%p", P(cl->platform));
    return again;
}

static void kernels(world *all, cl_program program)
{
    MAKE(kernel, clCreateKernel(program, "add", &error),
         "program=%p, kernel_name=\"add\", " SUCCEEDED, P(program));
    MAKE(none, clCreateKernel(program, "typo", &error),
         "~kernel_name=\"typo\", errcode_ret=CL_INVALID_KERNEL_NAME");
    (void)none;
    cl_kernel found[4];
    CALL(clCreateKernelsInProgram(program, 4, found, NULL),
         "~num_kernels=4, kernels=[%p], num_kernels_ret=NULL", P(found[0]));
    MAKE(clone, clCloneKernel(kernel, &error), "source_kernel=%p, " SUCCEEDED, P(kernel));
    HOLD(Kernel, clone, "kernel");
    ASK(clGetKernelInfo, char, CL_KERNEL_FUNCTION_NAME, "\"add\"", kernel);
    ASK(clGetKernelArgInfo, cl_uint, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
        "CL_KERNEL_ARG_ADDRESS_GLOBAL", kernel, 0);
    ASK(clGetKernelWorkGroupInfo, size_t, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, "[0, 0, 0]", kernel,
        all->cl.device);
    size_t size = 64;
    CALL(clGetKernelSubGroupInfo(kernel, all->cl.device, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL,
                                 sizeof size, &size, NULL),
         "~param_name=CL_KERNEL_MAX_NUM_SUB_GROUPS, input_value_size=0, input_value=NULL, ~");

    const float amount = 1;
    CALL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &all->buffers[0]),
         "kernel=%p, arg_index=0, arg_size=8, arg_value=%p", P(kernel), P(all->buffers[0]));
    CALL(clSetKernelArg(kernel, 1, sizeof amount, &amount),
         "~arg_index=1, arg_size=4, arg_value=0x3f800000");
    CALL(clSetKernelArg(kernel, 9, sizeof amount, &amount),
         "~arg_index=9, arg_size=4, arg_value=%p", P(&amount));

    void *shared = clSVMAlloc(all->cl.context, CL_MEM_READ_WRITE, 64, 0);
    report("clSVMAlloc", CL_SUCCESS, "context=%p, flags=CL_MEM_READ_WRITE, size=64, alignment=0",
           P(all->cl.context));
    CALL(clSetKernelArgSVMPointer(clone, 0, shared), "kernel=%p, arg_index=0, arg_value=%p",
         P(clone), shared);
    CALL(clSetKernelExecInfo(clone, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared, &shared),
         "~param_name=CL_KERNEL_EXEC_INFO_SVM_PTRS, param_value_size=8, param_value=[%p]", shared);
    clSVMFree(all->cl.context, shared);
    report("clSVMFree", CL_SUCCESS, "context=%p, svm_pointer=%p", P(all->cl.context), shared);
    all->kernel = kernel;
    all->unset = found[0];
}

void call_object_functions(world *all)
{
    devices(&all->cl);
    contexts_and_queues(&all->cl);
    buffers(all);
    images_and_samplers(all);
    failed_builds(&all->cl);
    kernels(all, programs(&all->cl));
}
