/* A storm of empty launches, for the benchmarks of their time and their memory. */
#ifndef GPROF_TESTS_BENCH_LAUNCHES_H
#define GPROF_TESTS_BENCH_LAUNCHES_H

#include "core/base/common.h"
#include "opencl/fixture.h"

#define STORM_RUN_DEFAULTS                                                          \
    "{\"profiling\": {\"training_trace\": true, \"host\": true, \"device\": true, " \
    "\"memory\": true}}"

enum {
    STORM_BATCH = 500 /* launches between two waits */
};

static cl_fixture storm_cl;
static cl_kernel storm_kernel;

static inline void storm_open(void)
{
    storm_cl = cl_open();
    storm_kernel = cl_stock_kernel(&storm_cl, "empty");
}

/* `events` has room for each launch's, or is NULL. */
static inline void storm_batch(cl_command_queue queue, size_t count, cl_event *events)
{
    const size_t items = 1;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        status |= clEnqueueNDRangeKernel(queue, storm_kernel, 1, NULL, &items, NULL, 0, NULL,
                                         events ? &events[i] : NULL);
    }
    CL_OK(status);
    CL_OK(clFinish(queue));
}

static inline void storm(uint64_t launches)
{
    for (uint64_t done = 0; done < launches; done += STORM_BATCH) {
        storm_batch(storm_cl.queue, GPROF_MIN(launches - done, STORM_BATCH), NULL);
    }
}

#endif
