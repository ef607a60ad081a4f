/* The loader, device and program of a replay. */
#include "cli/opencl/replay.h"

#include "core/base/error.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE_LIMIT 64

bool gprof_replay_check(cl_int code, const char *action)
{
    if (code != CL_SUCCESS) {
        gprof_fail(GPROF_ERROR_DRIVER, "cannot %s: OpenCL error %d", action, code);
    }
    return code == CL_SUCCESS;
}

static bool load(gprof_replay *replay)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    bool is_whole = loader != NULL;
#define LOAD(function, is_needed)                                                            \
    replay->cl.function = is_whole ? (__typeof__(&function))dlsym(loader, #function) : NULL; \
    is_whole = is_whole && (replay->cl.function || !(is_needed));
    GPROF_REPLAY_FUNCTIONS(LOAD)
#undef LOAD
    if (!is_whole) {
        gprof_fail(GPROF_ERROR_DRIVER, "cannot load OpenCL: %s", dlerror());
    }
    return is_whole;
}

static void use_device(gprof_replay *replay, cl_device_id device)
{
    replay->device = device;
    memset(replay->device_name, 0, sizeof replay->device_name);
    replay->cl.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof replay->device_name - 1,
                               replay->device_name, NULL);
}

static bool choose_device(gprof_replay *replay, long index)
{
    cl_platform_id platforms[DEVICE_LIMIT];
    cl_device_id devices[DEVICE_LIMIT];
    cl_uint platform_count = 0;
    cl_uint count = 0;
    replay->cl.clGetPlatformIDs(DEVICE_LIMIT, platforms, &platform_count);
    for (cl_uint i = 0; i < GPROF_MIN(platform_count, DEVICE_LIMIT) && count < DEVICE_LIMIT; i++) {
        cl_uint found = 0;
        if (replay->cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, DEVICE_LIMIT - count,
                                      devices + count, &found) == CL_SUCCESS) {
            count = GPROF_MIN(count + found, DEVICE_LIMIT);
        }
    }
    if (count == 0 || index >= (long)count) {
        gprof_fail(GPROF_ERROR_DRIVER, "there is no device %ld: OpenCL has %u; see gprofctl doctor",
                   GPROF_MAX(index, 0), count);
        return false;
    }
    const char *wanted = replay->dump->subject.device;
    for (cl_uint i = 0; index < 0 && wanted && i < count; i++) {
        use_device(replay, devices[i]);
        index = strcmp(replay->device_name, wanted) == 0 ? (long)i : index;
    }
    use_device(replay, devices[GPROF_MAX(index, 0)]);
    return true;
}

static cl_program make_program(gprof_replay *replay)
{
    const gprof_saved_dump *dump = replay->dump;
    char *bytes = NULL;
    size_t size = 0;
    if (gprof_saved_read_file(dump, dump->source_file ? dump->source_file : dump->binary_file,
                              GPROF_SAVED_PROGRAM_MAX, &bytes, &size) != GPROF_OK) {
        return NULL;
    }
    cl_int code = CL_SUCCESS;
    cl_program program = NULL;
    if (dump->source_file) {
        const char *source = bytes;
        program = replay->cl.clCreateProgramWithSource(replay->context, 1, &source, &size, &code);
    } else {
        const unsigned char *binary = (const unsigned char *)bytes;
        program = replay->cl.clCreateProgramWithBinary(replay->context, 1, &replay->device, &size,
                                                       &binary, NULL, &code);
    }
    free(bytes);
    const char *action = dump->source_file
                             ? "load the program"
                             : "load the program, a binary for the dump's own device and driver";
    return gprof_replay_check(code, action) ? program : NULL;
}

static bool build(gprof_replay *replay, cl_program program)
{
    const cl_int code =
        replay->cl.clBuildProgram(program, 1, &replay->device, replay->dump->options, NULL, NULL);
    if (code == CL_SUCCESS) {
        return true;
    }
    size_t size = 0;
    replay->cl.clGetProgramBuildInfo(program, replay->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) {
        replay->cl.clGetProgramBuildInfo(program, replay->device, CL_PROGRAM_BUILD_LOG, size, log,
                                         NULL);
    }
    gprof_fail(GPROF_ERROR_DRIVER, "cannot build the program (OpenCL error %d): %s", code,
               log ? log : "");
    free(log);
    return false;
}

bool gprof_replay_open(gprof_replay *replay, long index)
{
    if (!load(replay) || !choose_device(replay, index)) {
        return false;
    }
    cl_int code = CL_SUCCESS;
    replay->context = replay->cl.clCreateContext(NULL, 1, &replay->device, NULL, NULL, &code);
    if (!gprof_replay_check(code, "make a context")) {
        return false;
    }
    replay->queue = replay->cl.clCreateCommandQueue(replay->context, replay->device, 0, &code);
    cl_program program = gprof_replay_check(code, "make a queue") ? make_program(replay) : NULL;
    if (!program || !build(replay, program)) {
        return false;
    }
    replay->kernel = replay->cl.clCreateKernel(program, replay->dump->subject.kernel, &code);
    return gprof_replay_check(code, "find the kernel in its program");
}
