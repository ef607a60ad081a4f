/* Several threads launch, wait and transfer on the same two queues, one of them out of order, while
 * others come and go. It checks that each command is reported once, as ended. CI also runs it under
 * ThreadSanitizer, which is why it uses no test framework. */
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    THREADS = 4,
    ROUNDS = 120,
    ROUNDS_PER_OWN_QUEUE = 20
};

static cl_fixture cl;
static cl_command_queue shared[2];

typedef struct tally {
    size_t kernels;
    size_t copies;
    size_t untimed;
} tally;

static void count(const gprof_record *const *records, size_t length, void *user)
{
    tally *seen = user;
    for (size_t i = 0; i < length; i++) {
        const gprof_record *record = records[i];
        const bool is_kernel = record->kind == GPROF_RECORD_KERNEL;
        const bool is_copy = record->kind == GPROF_RECORD_COPY;
        seen->kernels += is_kernel;
        seen->copies += is_copy;
        seen->untimed += (is_kernel || is_copy) && !(record->flags & GPROF_FLAG_TIMED);
    }
}

/* One launch and one transfer, and then each kind of wait in turn. */
static void run_round(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, int round)
{
    const size_t one = 1;
    int value = round;
    cl_event launched;
    cl_event read;
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &launched));
    CL_OK(clEnqueueReadBuffer(queue, buffer, round % 3 == 0, 0, sizeof value, &value, 1, &launched,
                              &read));
    if (round % 3 == 1) {
        CL_OK(clWaitForEvents(1, &read));
    } else if (round % 3 == 2) {
        CL_OK(clFinish(queue));
    }
    CL_OK(clReleaseEvent(launched));
    CL_OK(clReleaseEvent(read));
}

static void *work(void *kernel)
{
    cl_mem buffer = cl_new_buffer(&cl, sizeof(int), &(int){0});
    for (int round = 0; round < ROUNDS; round++) {
        const bool is_own = round % ROUNDS_PER_OWN_QUEUE == 0;
        cl_command_queue queue = is_own ? cl_new_queue(&cl, 0) : shared[round % 2];
        run_round(queue, kernel, buffer, round);
        if (is_own) {
            CL_OK(clReleaseCommandQueue(queue));
        }
    }
    CL_OK(clReleaseMemObject(buffer));
    return NULL;
}

int main(void)
{
    tally seen = {0};
    const gprof_options options = {.size = sizeof options,
                                   .output = "shared_queue.gprof",
                                   .profiling = GPROF_PROFILING_DEVICE | GPROF_PROFILING_TASK_TIME,
                                   .dump = GPROF_DUMP_LITE_EXCEPTION};
    const gprof_sink sink = {.size = sizeof sink, .write = count, .user = &seen};
    if (gprof_init(&options) != GPROF_OK || gprof_add_sink(&sink, NULL) != GPROF_OK) {
        fprintf(stderr, "%s\n", gprof_last_error());
        return 1;
    }
    cl = cl_open();
    shared[0] = cl.queue;
    shared[1] = cl_new_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel kernel = cl_stock_kernel(&cl, "empty");

    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, work, kernel) != 0) {
            return 1;
        }
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    CL_OK(clReleaseKernel(kernel));
    CL_OK(clReleaseCommandQueue(shared[1]));
    cl_close(&cl);
    const gprof_status status = gprof_shutdown();
    remove(options.output);

    const size_t expected = (size_t)THREADS * ROUNDS;
    printf("%zu kernels and %zu copies, of %zu each; %zu without times\n", seen.kernels,
           seen.copies, expected, seen.untimed);
    return status != GPROF_OK || seen.kernels != expected || seen.copies != expected ||
           seen.untimed != 0;
}
