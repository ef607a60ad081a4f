/* Running a dumped launch again. Failures leave their reason in gprof_last_error(). It all happens
 * in a process that ends right afterwards, so the driver's objects are never released. */
#ifndef GPROF_CLI_OPENCL_REPLAY_H
#define GPROF_CLI_OPENCL_REPLAY_H

#include "cli/dump/saved.h"

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

/* X(function, is_needed). The rest are missing from a loader for OpenCL 1.2. */
#define GPROF_REPLAY_FUNCTIONS(X)      \
    X(clGetPlatformIDs, true)          \
    X(clGetDeviceIDs, true)            \
    X(clGetDeviceInfo, true)           \
    X(clCreateContext, true)           \
    X(clCreateCommandQueue, true)      \
    X(clCreateProgramWithSource, true) \
    X(clCreateProgramWithBinary, true) \
    X(clBuildProgram, true)            \
    X(clGetProgramBuildInfo, true)     \
    X(clCreateKernel, true)            \
    X(clCreateBuffer, true)            \
    X(clCreateSubBuffer, true)         \
    X(clCreateImage, true)             \
    X(clGetImageInfo, true)            \
    X(clCreateSampler, true)           \
    X(clSetKernelArg, true)            \
    X(clEnqueueWriteImage, true)       \
    X(clEnqueueReadImage, true)        \
    X(clEnqueueWriteBuffer, true)      \
    X(clEnqueueReadBuffer, true)       \
    X(clEnqueueNDRangeKernel, true)    \
    X(clFinish, true)                  \
    X(clSVMAlloc, false)               \
    X(clEnqueueSVMMemcpy, false)       \
    X(clSetKernelArgSVMPointer, false)

/* An allocation or an image, which several arguments may share. */
typedef struct gprof_replay_memory {
    const gprof_saved_argument *first; /* the first argument in it */
    uint64_t bytes;
    uint8_t *host; /* its contents: before the launch, and after gprof_replay_read() */
    cl_mem object;
    uint8_t *pointer; /* of SVM */
} gprof_replay_memory;

typedef struct gprof_replay {
    struct {
#define GPROF_REPLAY_MEMBER(function, is_needed) __typeof__(&function) function;
        GPROF_REPLAY_FUNCTIONS(GPROF_REPLAY_MEMBER)
#undef GPROF_REPLAY_MEMBER
    } cl;
    const gprof_saved_dump *dump;
    unsigned timeout_s;
    volatile bool *is_running; /* the parent reads this after a crash */
    cl_device_id device;
    char device_name[256];
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    gprof_replay_memory memories[GPROF_SAVED_ITEMS_MAX];
    gprof_replay_memory *memory_of[GPROF_SAVED_ITEMS_MAX]; /* by argument; NULL if it has none */
} gprof_replay;

/* Sets the last error unless `code` is CL_SUCCESS. `action` is "make a buffer", say. */
bool gprof_replay_check(cl_int code, const char *action);

/* Loads OpenCL, and builds the dump's kernel. Devices are counted from 0 across the platforms. A
 * negative `index` takes the one that the dump names, or else the first. */
bool gprof_replay_open(gprof_replay *replay, long index);

bool gprof_replay_set_arguments(gprof_replay *replay);

/* Copy every argument's memory from its host copy, and back to that. */
bool gprof_replay_write(const gprof_replay *replay);
bool gprof_replay_read(gprof_replay *replay);

/* Runs the kernel to its end, under the time limit. */
cl_int gprof_replay_launch(const gprof_replay *replay);

/* If the dump is of a launch that `overflow` could not convict, finds out whether it makes bad
 * values from finite ones, and says so. Returns the exit status. */
int gprof_replay_settle(gprof_replay *replay);

/* Where a tensor starts in its memory's host copy. */
uint8_t *gprof_replay_place(const gprof_replay *replay, const gprof_saved_tensor *tensor);

#endif
