/* What this folder's tests share. */
#ifndef GPROF_TESTS_OPENCL_SUPPORT_H
#define GPROF_TESTS_OPENCL_SUPPORT_H

#include "opencl/fixture.h"
#include "support/support.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#define TIMES GPROF_PROFILING_TASK_TIME
#define ALONE 0, NULL, NULL /* no wait list and no event */

static inline uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline void start_gprof(uint64_t profiling, const char *config)
{
    assert_ok(gprof_init(&(gprof_options){.size = sizeof(gprof_options),
                                          .config_json = config,
                                          .output = "trace.gprof",
                                          .profiling = profiling}));
}

static inline records *finish_trace(void)
{
    assert_ok(gprof_shutdown());
    return read_trace("trace.gprof");
}

static inline size_t count_flagged(const records *all, gprof_record_kind kind, uint32_t flag)
{
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += all->items[i].kind == kind && (all->items[i].flags & flag);
    }
    return count;
}

static inline cl_event new_user_event(const cl_fixture *cl)
{
    cl_int status;
    cl_event event = clCreateUserEvent(cl->context, &status);
    CL_OK(status);
    return event;
}

/* One work-item. `after` and `event` may be NULL. */
static inline void launch_after(cl_command_queue queue, cl_kernel kernel, cl_event after,
                                cl_event *event)
{
    const size_t one = 1;
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, after ? 1 : 0,
                                 after ? &after : NULL, event));
}

/* Makes the vendors' folder v/. */
static inline void list_two_vendors(void)
{
    if (run("mkdir v && echo libpocl.so.2 >v/a.icd && ls /usr/lib/oclgrind/*icd.so >v/b.icd")
            .status) {
        cr_skip_test("Oclgrind, the second vendor, is not installed");
    }
}

/* Polls for what another thread does, for at most a minute. */
#define assert_soon(condition)                                                    \
    for (const uint64_t end_ = now_ns() + UINT64_C(60000000000); !(condition);) { \
        cr_assert(now_ns() < end_, "never true: %s", #condition);                 \
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);                  \
    }

#endif
