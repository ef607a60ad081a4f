/* Prints every answer through which a host might notice a profiler. */
#include "opencl/fixture.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SHOW(function, ...)                                                        \
    do {                                                                           \
        unsigned char answer[64] = {0};                                            \
        size_t size = 0;                                                           \
        const cl_int status = function(__VA_ARGS__, sizeof answer, answer, &size); \
        show(#function "(" #__VA_ARGS__ ")", status, answer, size);                \
    } while (0)

static void show(const char *what, cl_int status, const unsigned char *answer, size_t size)
{
    printf("%s = %d:", what, status);
    for (size_t i = 0; status == CL_SUCCESS && i < size; i++) {
        printf(" %02x", answer[i]);
    }
    printf("\n");
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_event after, cl_event *event)
{
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, after ? 1 : 0,
                                 after ? &after : NULL, event));
}

static cl_int stamp_status(cl_event event)
{
    cl_ulong stamp;
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL);
}

static void ask_queues(const cl_fixture *cl, cl_kernel kernel)
{
    const cl_queue_properties *const lists[] = {
        NULL,
        (cl_queue_properties[]){0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        cl_int made;
        cl_command_queue queue =
            clCreateCommandQueueWithProperties(cl->context, cl->device, lists[i], &made);
        CL_OK(made);
        SHOW(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
        SHOW(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY);
        cl_event event;
        launch(queue, kernel, NULL, &event);
        CL_OK(clFinish(queue));
        printf("stamp: %d\n", stamp_status(event));
        CL_OK(clReleaseCommandQueue(queue));
        printf("stamp, its queue released: %d\n", stamp_status(event));
        CL_OK(clReleaseEvent(event));
    }
    cl_int error;
    clCreateCommandQueue(cl->context, cl->device, 1u << 20, &error);
    printf("bad properties: %d\n", error);
    clCreateCommandQueueWithProperties(cl->context, cl->device, (cl_queue_properties[]){7, 7, 0},
                                       &error);
    printf("bad list: %d\n", error);
}

/* A driver's counts are steady only while its threads have nothing to do. */
static void ask_counts(const cl_fixture *cl, cl_kernel kernel)
{
    cl_event gate = clCreateUserEvent(cl->context, NULL);
    cl_event event;
    errno = EDOM;
    launch(cl->queue, kernel, gate, &event);
    printf("errno: %d\n", errno);
    SHOW(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
    SHOW(clGetEventInfo, gate, CL_EVENT_REFERENCE_COUNT);
    SHOW(clGetCommandQueueInfo, cl->queue, CL_QUEUE_REFERENCE_COUNT);
    SHOW(clGetCommandQueueInfo, cl->queue, CL_QUEUE_PROPERTIES);
    SHOW(clGetContextInfo, cl->context, CL_CONTEXT_REFERENCE_COUNT);
    SHOW(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl->queue));
    CL_OK(clReleaseEvent(event));
    CL_OK(clReleaseEvent(gate));
}

static void ask_builds(const cl_fixture *cl)
{
    const char *const options[] = {NULL, "", "-DX=1", "-cl-kernel-arg-info"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        cl_kernel kernel = cl_build(cl, "kernel void k(global int *a) {}", options[i], "k");
        cl_program program;
        CL_OK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
        SHOW(clGetProgramBuildInfo, program, cl->device, CL_PROGRAM_BUILD_OPTIONS);
        SHOW(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
        SHOW(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME);
        SHOW(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME);
        CL_OK(clReleaseKernel(kernel));
    }
}

int main(void)
{
    const cl_fixture cl = cl_open();
    cl_kernel kernel = cl_stock_kernel(&cl, "empty");
    ask_builds(&cl);
    ask_counts(&cl, kernel);
    ask_queues(&cl, kernel);
    printf("no events: %d\n", clWaitForEvents(0, NULL));
    printf("no marker: %d\n", clEnqueueMarkerWithWaitList(cl.queue, 1, NULL, NULL));
    printf("no argument: %d\n", clSetKernelArg(kernel, 5, 4, &(int){0}));
    CL_OK(clReleaseKernel(kernel));
    cl_close(&cl);
    printf("done\n");
    return 0;
}
