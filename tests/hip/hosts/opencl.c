/* amd_opencl [with_hip]: three launches, one 40 MiB buffer and one write of 2 MiB on AMD's OpenCL.
 * With the argument, HIP makes two launches, a 6 MiB allocation and a copy of 1 MiB in between. */
#include "hip.h"

#include <CL/cl.h>
#ifdef EMBEDS_GPROF
#include <gprof/gprof.h>
#endif

#define MIB ((size_t)1 << 20)

static void use_hip(void)
{
    void *module = NULL;
    char *memory = NULL;
    HIP(hipModuleLoad, &module, GPU_KERNELS);
    HIP(hipMalloc, &memory, 6 * MIB);
    HIP(hipMemcpyAsync, memory + MIB, memory, MIB, ON_DEVICE, NULL);
    for (int i = 0; i < 2; i++) {
        hip_launch(module, "scale", NULL, (void *[]){&memory, &memory, &(float){2}});
    }
    HIP(hipStreamSynchronize, NULL);
    HIP(hipFree, memory);
}

int main(int argc, char **argv)
{
    (void)argv;
#ifdef EMBEDS_GPROF
    REQUIRE(gprof_init(NULL) == GPROF_OK);
#endif
    static char values[2 * MIB];
    const char *source = "kernel void mark(global int *p) { *p = 1; }";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    REQUIRE(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 40 * MIB, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "mark", NULL);
    REQUIRE(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) == CL_SUCCESS);
    REQUIRE(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL) ==
            CL_SUCCESS);
    for (int i = 0; i < 3; i++) {
        REQUIRE(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){64}, NULL, 0, NULL,
                                       NULL) == CL_SUCCESS);
        if (i == 0 && argc > 1) {
            use_hip();
        }
    }
    REQUIRE(clFinish(queue) == CL_SUCCESS);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
