/* opencl_abilities WORD...: tries the first driver, without gprof, for what a test needs of it. If
 * it lacks something, this prints why and exits with 77. The word `library` prints its path. */
#include "opencl/fixture.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_event enqueue_write(const cl_fixture *cl, cl_event gate)
{
    static const int source = 1;
    cl_event event;
    CL_OK(clEnqueueWriteBuffer(cl_new_queue(cl, CL_QUEUE_PROFILING_ENABLE),
                               cl_new_buffer(cl, sizeof source, NULL), CL_FALSE, 0, sizeof source,
                               &source, gate ? 1 : 0, gate ? &gate : NULL, &event));
    return event;
}

static bool is_stamped(cl_event event)
{
    cl_ulong queued = 0;
    CL_OK(clWaitForEvents(1, &event));
    CL_OK(
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, NULL));
    return queued != 0;
}

static bool has_real_stamps(const cl_fixture *cl)
{
    return is_stamped(enqueue_write(cl, NULL));
}

static bool has_marker_stamps(const cl_fixture *cl)
{
    cl_event event;
    CL_OK(
        clEnqueueMarkerWithWaitList(cl_new_queue(cl, CL_QUEUE_PROFILING_ENABLE), 0, NULL, &event));
    return is_stamped(event);
}

static bool has_no_early_stamps(const cl_fixture *cl)
{
    cl_event event = enqueue_write(cl, clCreateUserEvent(cl->context, NULL));
    cl_ulong end;
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) ==
           CL_PROFILING_INFO_NOT_AVAILABLE;
}

static bool platform_says(const cl_fixture *cl, cl_platform_info name, const char *start)
{
    char text[1024] = "";
    CL_OK(clGetPlatformInfo(cl->platform, name, sizeof text, text, NULL));
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_opencl_2(const cl_fixture *cl)
{
    return !platform_says(cl, CL_PLATFORM_VERSION, "OpenCL 1.");
}

static bool has_opencl_3_1(const cl_fixture *cl)
{
    return platform_says(cl, CL_PLATFORM_VERSION, "OpenCL 3.1") &&
           dlsym(RTLD_DEFAULT, "clGetKernelSuggestedLocalWorkSize");
}

static cl_bitfield device_bits(const cl_fixture *cl, cl_device_info name)
{
    cl_bitfield bits = 0;
    return clGetDeviceInfo(cl->device, name, sizeof bits, &bits, NULL) == CL_SUCCESS ? bits : 0;
}

static bool has_svm(const cl_fixture *cl)
{
    return has_opencl_2(cl) && device_bits(cl, CL_DEVICE_SVM_CAPABILITIES) != 0;
}

static bool has_out_of_order(const cl_fixture *cl)
{
    return device_bits(cl, CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static bool has_command_buffers(const cl_fixture *cl)
{
    return clGetExtensionFunctionAddressForPlatform(cl->platform, "clCreateCommandBufferKHR");
}

static bool has_binary_argument_info(const cl_fixture *cl)
{
    const char *source = "kernel void k(global int *a) {}";
    const char *option = "-cl-kernel-arg-info";
    cl_program program = clCreateProgramWithSource(cl->context, 1, &source, NULL, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, option, NULL, NULL));
    size_t size = 0;
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(cl->context, 1, &cl->device, &size,
                                        (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    CL_OK(clBuildProgram(program, 0, NULL, option, NULL, NULL));
    return clGetKernelArgInfo(clCreateKernel(program, "k", NULL), 0, CL_KERNEL_ARG_TYPE_NAME, 0,
                              NULL, &size) == CL_SUCCESS;
}

/* Trying the next three would hang, crash or depend on the machine's load, so they go by the
 * driver's name. */
static bool has_own_threads(const cl_fixture *cl)
{
    return !platform_says(cl, CL_PLATFORM_NAME, "Oclgrind");
}

static bool takes_calls_in_callbacks(const cl_fixture *cl)
{
    return !platform_says(cl, CL_PLATFORM_NAME, "rusticl");
}

static bool has_quick_launches(const cl_fixture *cl)
{
    return has_own_threads(cl) && !platform_says(cl, CL_PLATFORM_NAME, "rusticl");
}

/* A loader that takes layers names the variable for them. */
static bool has_layers(const cl_fixture *cl)
{
    (void)cl;
    Dl_info loader;
    FILE *file = dladdr(dlsym(RTLD_NEXT, "clGetPlatformIDs"), &loader)
                     ? fopen(loader.dli_fname, "re")
                     : NULL;
    char *text = NULL;
    size_t capacity = 0;
    bool found = false;
    while (file && !found && getdelim(&text, &capacity, '\0', file) > 0) {
        found = strcmp(text, "OPENCL_LAYERS") == 0;
    }
    free(text);
    if (file) {
        fclose(file);
    }
    return found;
}

static const struct {
    const char *word;
    bool (*has)(const cl_fixture *cl);
    const char *lack;
} abilities[] = {
    {"stamps", has_real_stamps, "the driver's time stamps are constants"},
    {"no_early_stamps", has_no_early_stamps, "the driver stamps commands that have not run"},
    {"marker_stamps", has_marker_stamps, "the driver does not stamp markers"},
    {"opencl_2", has_opencl_2, "the driver has only OpenCL 1"},
    {"opencl_3_1", has_opencl_3_1, "the driver or the loader lacks OpenCL 3.1"},
    {"svm", has_svm, "the driver has no shared virtual memory"},
    {"out_of_order", has_out_of_order, "the driver has no out-of-order queues"},
    {"command_buffers", has_command_buffers, "the driver has no command buffers"},
    {"own_threads", has_own_threads, "the driver runs work only inside a wait, on one thread"},
    {"calls_in_callbacks", takes_calls_in_callbacks,
     "the driver hangs when a callback asks about its own event"},
    {"binary_argument_info", has_binary_argument_info,
     "the driver keeps no argument types in a binary"},
    {"quick_launches", has_quick_launches, "the driver is too slow for a million launches"},
    {"layers", has_layers, "the loader takes no layers"},
};

static int print_library(void)
{
    cl_platform_id platform;
    Dl_info found;
    CL_OK(clGetPlatformIDs(1, &platform, NULL));
    const cl_icd_dispatch *table = *(const cl_icd_dispatch *const *)platform;
    return !dladdr((const void *)table->clGetPlatformInfo, &found) ||
           fputs(found.dli_fname, stdout) < 0;
}

static int try_abilities(char **words)
{
    const cl_fixture cl = cl_open();
    for (; *words; words++) {
        size_t i = 0;
        while (strcmp(abilities[i].word, *words) != 0) {
            if (++i == sizeof abilities / sizeof *abilities) {
                fprintf(stderr, "no such ability: %s\n", *words);
                return 2;
            }
        }
        if (!abilities[i].has(&cl)) {
            fputs(abilities[i].lack, stdout);
            return 77;
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    const int status =
        argc == 2 && strcmp(argv[1], "library") == 0 ? print_library() : try_abilities(argv + 1);
    fflush(stdout);
    _exit(status); /* some drivers wait at exit for the work that was left gated */
}
