/* What this folder's tests share. */
#ifndef GPROF_TESTS_OPENCL_SUPPORT_H
#define GPROF_TESTS_OPENCL_SUPPORT_H

#include "opencl/fixture.h"
#include "support/support.h"

#include <CL/cl_icd.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TIMES GPROF_PROFILING_TASK_TIME
#define OCLGRIND "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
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

static inline uint64_t duration_of(cl_event event)
{
    cl_ulong start;
    cl_ulong end;
    CL_OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CL_OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    return end - start;
}

/* The table that the loader sends this object's calls through. Under cl_khr_icd 2.0 that is the
 * loader's own, if it knows the tag in the vendor's. */
static inline cl_icd_dispatch *table_of(const void *object)
{
    cl_icd_dispatch *const *words = object;
    const bool has_tag = (uintptr_t)words[0]->clGetPlatformIDs == UINT64_C(0x4F50454E434C3331);
    return has_tag && words[1] ? words[1] : words[0];
}

/* The library of the driver under test, as opencl_abilities finds it. */
static inline const char *driver_library(void)
{
    const ran found = run(HOST("opencl_abilities") " library");
    cr_assert_eq(found.status, 0, "%s", found.err);
    return found.out;
}

/* What a test may need of its driver or loader: the words that opencl_abilities knows. */
#define REAL_STAMPS " stamps"
#define NO_EARLY_STAMPS " no_early_stamps"
#define MARKER_STAMPS " marker_stamps"
#define OPENCL_2 " opencl_2"
#define OPENCL_3_1 " opencl_3_1"
#define SVM " svm"
#define OUT_OF_ORDER " out_of_order"
#define COMMAND_BUFFERS " command_buffers"
#define OWN_THREADS " own_threads"
#define CALLS_IN_CALLBACKS " calls_in_callbacks"
#define BINARY_ARGUMENT_INFO " binary_argument_info"
#define QUICK_LAUNCHES " quick_launches"
#define LAYERS " layers"

/* NULL if the driver, asked in a process of its own and without gprof, has them all. */
static inline const char *driver_lacks(const char *abilities)
{
    const ran found = run(HOST("opencl_abilities") "%s", abilities);
    cr_assert(found.status == 0 || found.status == 77, "%d: %s", found.status, found.err);
    return found.status ? found.out : NULL;
}

static inline void skip_without(const char *abilities)
{
    const char *lack = driver_lacks(abilities);
    if (lack) {
        cr_skip_test("%s", lack);
    }
}

/* The flag of a finished command whose stamps were read: its times, or that they are false. */
static inline uint32_t stamped(void)
{
    static uint32_t flag;
    if (flag == 0) {
        flag = driver_lacks(REAL_STAMPS) ? GPROF_FLAG_FALSE_STAMPS : GPROF_FLAG_TIMED;
    }
    return flag;
}

/* A trace is complete unless the driver's stamps are false, which it must then say. */
static inline void assert_complete(const records *all)
{
    const bool is_timed = stamped() == GPROF_FLAG_TIMED;
    assert_count(end_of(all)->complete, is_timed);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "false_stamps"), !is_timed);
    assert_count(end_of(all)->unfinished, 0);
}

/* Makes the vendors' folder v/, with the driver under test and another. */
static inline void list_two_vendors(void)
{
    const char *first = driver_library();
    const char *second = strstr(first, "oclgrind") ? "libpocl.so.2" : OCLGRIND;
    if (count_files(OCLGRIND) == 0) {
        cr_skip_test("Oclgrind, the second vendor, is not installed");
    }
    assert_count(run("mkdir v && echo '%s' >v/a.icd && echo %s >v/b.icd", first, second).status, 0);
}

/* Polls for what another thread does, for at most a minute. */
#define assert_soon(condition)                                                    \
    for (const uint64_t end_ = now_ns() + UINT64_C(60000000000); !(condition);) { \
        cr_assert(now_ns() < end_, "never true: %s", #condition);                 \
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);                  \
    }

#endif
