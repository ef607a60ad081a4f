#include "core/base/clock.h"
#include "core/base/lock.h"
#include "opencl/support.h"

#include <pthread.h>

SCRATCH_SUITE(no_locks);

enum {
    STARTING,
    HOLDING,
    DONE
};

static _Atomic uint32_t stage;
static _Atomic bool gave_up;

/* Holds one lock until the host is done, or else long enough to show that the host needs it. */
static void *hold(void *lock)
{
    const uint64_t deadline_ns = gprof_now_ns() + 60 * GPROF_SECOND;
    gprof_lock(*(gprof_lock_id *)lock);
    gprof_signal(&stage);
    while (stage != DONE && !gave_up) {
        gave_up = !gprof_await(&stage, HOLDING, deadline_ns);
    }
    gprof_unlock(*(gprof_lock_id *)lock);
    return NULL;
}

/* Enough commands to use up a thread's spare entries several times. */
static void work(const cl_fixture *cl, cl_kernel kernel, cl_mem buffer, void *svm)
{
    for (int i = 0; i < 50; i++) {
        int value = i;
        cl_event event;
        launch_after(cl->queue, kernel, NULL, &event);
        CL_OK(clWaitForEvents(1, &event));
        CL_OK(clReleaseEvent(event));
        CL_OK(clEnqueueWriteBuffer(cl->queue, buffer, CL_FALSE, 0, sizeof value, &value, ALONE));
        CL_OK(clFinish(cl->queue));
        CL_OK(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, sizeof value, &value, ALONE));
        CL_OK(clEnqueueSVMMemcpy(cl->queue, CL_TRUE, svm, &value, sizeof value, ALONE));
    }
}

Test(no_locks, launches_waits_and_transfers_go_on_while_another_thread_holds_a_lock)
{
    skip_without(SVM REAL_STAMPS);
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel kernel = cl_stock_kernel(&cl, "empty");
    cl_mem buffer = cl_new_buffer(&cl, sizeof(int), NULL);
    void *svm = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, sizeof(int), 0);
    work(&cl, kernel, buffer, svm);

    size_t runs = 1;
    for (gprof_lock_id lock = 0; lock <= GPROF_LOCK_HANDLES; lock++, runs++) {
        pthread_t holder;
        stage = STARTING;
        cr_assert_eq(pthread_create(&holder, NULL, hold, &lock), 0);
        assert_soon(stage == HOLDING);
        work(&cl, kernel, buffer, svm);
        gprof_signal(&stage);
        pthread_join(holder, NULL);
        cr_assert_not(gave_up, "the host waited for lock %d", lock);
    }
    assert_count(count_flagged(finish_trace(), GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 50 * runs);
}
