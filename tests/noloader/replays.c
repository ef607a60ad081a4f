#include "noloader/replays.h"

#define NONE 0, NULL

static void replay_all(const cl_fixture *cl, const qcom_functions *qcom, recording recorded)
{
    const argument_update amount = {0, 1, sizeof(float), &(float){100}};
    const offset_update offset = {0, {8}};
    const size_update global = {0, &(size_t){16}};
    const size_update local = {0, &(size_t){4}};
    const size_update no_such_launch = {9, (const size_t *)1};
    for (int i = 0; i < REPLAYS; i++) {
        if (i != UPDATED_REPLAY) {
            CL_OK(qcom->replay(cl->queue, recorded, NONE, NONE, NONE, NONE, NONE, NULL));
        } else if (qcom->replay_svm) {
            CL_OK(qcom->replay_svm(cl->queue, recorded, 1, &amount, NONE, 1, &offset, 1, &global, 1,
                                   &local, NONE, NONE, NULL));
        } else {
            CL_OK(qcom->replay(cl->queue, recorded, 1, &amount, 1, &offset, 1, &global, 1, &local,
                               NONE, NULL));
        }
    }
    CL_OK(qcom->replay(cl->queue, recorded, NONE, NONE, 1, &no_such_launch, NONE, NONE, NULL) !=
          CL_INVALID_VALUE);
}

void record_and_replay(const cl_fixture *cl, const qcom_functions *qcom, void (*between)(void))
{
    float values[64] = {0};
    const float one = 1;
    const int no_rounds = 0;
    cl_mem buffer = cl_new_buffer(cl, sizeof values, values);
    cl_kernel add = cl_stock_kernel(cl, "add");
    cl_kernel spin = cl_stock_kernel(cl, "spin");
    CL_SET(add, 0, buffer);
    CL_SET(add, 1, one);
    CL_SET(spin, 0, buffer);
    CL_SET(spin, 1, no_rounds);

    cl_fixture recorder = *cl;
    recorder.queue = cl_new_queue(cl, RECORDABLE);
    cl_int status;
    recording recorded = qcom->begin(recorder.queue, &status);
    CL_OK(status);
    cl_launch(&recorder, add, 64);
    cl_launch(&recorder, spin, 32);
    CL_OK(qcom->end(recorded));
    if (between) {
        between();
    }
    /* The driver's refusals on such a queue are no faults of the device. */
    CL_OK(clEnqueueMarkerWithWaitList(recorder.queue, NONE, NULL) != CL_INVALID_COMMAND_QUEUE);
    CL_OK(clFinish(recorder.queue) != CL_INVALID_COMMAND_QUEUE);

    replay_all(cl, qcom, recorded);
    CL_OK(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, sizeof values, values, NONE, NULL));
    CL_OK(values[0] != REPLAYS - 1 || values[8] != REPLAYS - 1 + 100);
    CL_OK(qcom->release(recorded));
    CL_OK(clReleaseCommandQueue(recorder.queue));
    CL_OK(clReleaseKernel(add));
    CL_OK(clReleaseKernel(spin));
    CL_OK(clReleaseMemObject(buffer));
}
