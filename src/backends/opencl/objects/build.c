#include "backends/opencl/objects/build.h"

#include "core/base/error.h"

#include <stdlib.h>

/* No compiler is done sooner, and no call that merely makes an object computes for so long. CPU
 * time tells them apart on a busy machine too, where any call may lose its core for a while. */
#define COMPILING_NS GPROF_MS

#define LAUNCHED_BITS 18

static gprof_cl_object *live_program(cl_program handle)
{
    return handle ? gprof_cl_find(&gprof_cl_program_type, handle) : NULL;
}

cl_device_id *gprof_cl_program_devices(const gprof_cl_object *program, size_t *count)
{
    size_t size = 0;
    cl_device_id *devices = GPROF_CL_ASK_ALL(program->real->clGetProgramInfo, size, program->handle,
                                             CL_PROGRAM_DEVICES);
    *count = devices ? size / sizeof(cl_device_id) : 0;
    return devices;
}

/* The first device for which the build failed, or NULL. */
static cl_device_id failed_device(const gprof_cl_object *program)
{
    const gprof_cl_table *real = program->real;
    size_t count = 0;
    cl_device_id *devices = gprof_cl_program_devices(program, &count);
    cl_device_id failed = NULL;
    for (size_t i = 0; i < count && !failed; i++) {
        cl_build_status status = CL_BUILD_NONE;
        (void)GPROF_CL_ASK(real->clGetProgramBuildInfo, &status, program->handle, devices[i],
                           CL_PROGRAM_BUILD_STATUS);
        failed = status == CL_BUILD_ERROR ? devices[i] : NULL;
    }
    free(devices);
    return failed;
}

static void raise_build(gprof_thread *thread, uint64_t start_ticks, gprof_lazy_name *function,
                        const gprof_cl_object *failed, cl_int status)
{
    cl_device_id device = failed ? failed_device(failed) : NULL;
    size_t size = 0;
    char *log = device ? GPROF_CL_ASK_ALL(failed->real->clGetProgramBuildInfo, size, failed->handle,
                                          device, CL_PROGRAM_BUILD_LOG)
                       : NULL;
    gprof_stall_event stall = {
        .cause = GPROF_STALL_BUILD,
        .backend = gprof_cl.name,
        .name = gprof_lazy_entry(function),
        .start_ticks = start_ticks,
        .status = status,
        .log = log,
    };
    gprof_raise_stall(thread, &stall);
    free(log);
}

void gprof_cl_build_end(const gprof_cl_stall *stall, gprof_lazy_name *function, cl_program program,
                        cl_int status)
{
    GPROF_KEEP_ERRNO;
    if (stall->start_ticks) {
        raise_build(stall->thread, stall->start_ticks, function,
                    status != CL_SUCCESS ? live_program(program) : NULL, status);
    }
    if (stall->thread) {
        stall->thread->in_hook--;
    }
}

void gprof_cl_build_ended_late(cl_program program)
{
    static gprof_lazy_name name = {.text = "clBuildProgram"};
    GPROF_KEEP_ERRNO;
    const uint64_t start_ticks = gprof_stall_start();
    const gprof_cl_object *built = start_ticks ? live_program(program) : NULL;
    if (built && failed_device(built)) {
        raise_build(gprof_unmuted_thread(), start_ticks, &name, built, CL_BUILD_PROGRAM_FAILURE);
    }
}

static uint64_t thread_cpu_ns(void)
{
    GPROF_KEEP_ERRNO;
    struct timespec spent = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    return (uint64_t)spent.tv_sec * GPROF_SECOND + (uint64_t)spent.tv_nsec;
}

gprof_cl_maybe_build gprof_cl_maybe_build_begin(const gprof_thread *thread)
{
    const uint64_t start_ticks = thread ? gprof_stall_start() : 0;
    return (gprof_cl_maybe_build){start_ticks, start_ticks ? thread_cpu_ns() : 0};
}

void gprof_cl_maybe_build_end(gprof_thread *thread, const gprof_cl_maybe_build *call,
                              gprof_lazy_name *function)
{
    if (call->start_ticks &&
        gprof_ticks_between_ns(call->start_ticks, gprof_ticks()) >= COMPILING_NS &&
        thread_cpu_ns() - call->cpu_ns >= COMPILING_NS) {
        raise_build(thread, call->start_ticks, function, NULL, CL_SUCCESS);
    }
}

/* Some hosts make a kernel object for each launch. Where two kernels share a bit, the second one's
 * compiling stays part of its first launch. */
bool gprof_cl_is_first_launch(gprof_entry command)
{
    static _Atomic uint64_t launched[(1 << LAUNCHED_BITS) / 64];
    const uint64_t place = command * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LAUNCHED_BITS);
    const uint64_t bit = UINT64_C(1) << place % 64;
    return !(atomic_fetch_or(&launched[place / 64], bit) & bit);
}
