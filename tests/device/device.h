/* A device that exists only in what the tests say of it, so that its true times are known. */
#ifndef GPROF_TESTS_DEVICE_H
#define GPROF_TESTS_DEVICE_H

#include "core/core.h"

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)
#define WORK_SWITCHES \
    (GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST | GPROF_PROFILING_DEVICE)

#define assert_near(actual, expected, slack)                                   \
    cr_assert(llabs((long long)((actual) - (expected))) <= (long long)(slack), \
              "%s is off by %lld", #actual, (long long)((actual) - (expected)))

typedef struct npu {
    gprof_device device;
    gprof_device_queue queue;
} npu;

static inline npu make_npu_with(gprof_device_info info, uint64_t queue_flags)
{
    info.size = sizeof info;
    info.name = info.name ? info.name : "Toy NPU";
    npu made;
    assert_ok(gprof_device_declare(&info, &made.device));
    assert_ok(gprof_device_queue_create(made.device, queue_flags, &made.queue));
    return made;
}

static inline npu make_npu(uint64_t queue_flags)
{
    return make_npu_with((gprof_device_info){0}, queue_flags);
}

static inline gprof_device_work kernel_on(npu on, const char *name)
{
    return (gprof_device_work){
        .size = sizeof(gprof_device_work),
        .command = gprof_device_command_register(on.device, GPROF_RECORD_KERNEL, name, 0)};
}

static inline gprof_submission launch(npu on, const char *name)
{
    const gprof_device_work work = kernel_on(on, name);
    gprof_submission submission;
    gprof_device_submit(on.queue, &work, &submission);
    gprof_device_submitted(0);
    return submission;
}

static inline gprof_device_outcome lasted(uint64_t start, uint64_t length)
{
    return (gprof_device_outcome){
        .size = sizeof(gprof_device_outcome), .start_ticks = start, .end_ticks = start + length};
}

/* Lets so much time pass, and says when it began. */
static inline uint64_t pass(uint64_t ns)
{
    const uint64_t start = gprof_device_host_ns();
    while (gprof_device_host_ns() < start + ns) {
    }
    return start;
}

/* Has the work run from now on, on the host's clock. Gives its start. */
static inline uint64_t run_for(gprof_submission *submission, uint64_t ns)
{
    const gprof_device_outcome outcome = lasted(pass(ns), ns);
    gprof_device_complete(submission, &outcome);
    return outcome.start_ticks;
}

static inline const gprof_record *kernel(const records *all, const char *name)
{
    return find_record(all, GPROF_RECORD_KERNEL, name, 0);
}

#endif
