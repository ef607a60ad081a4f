/* What the tests of long runs share. */
#ifndef GPROF_TESTS_FLIGHT_H
#define GPROF_TESTS_FLIGHT_H

#include "device/device.h"

/* Has a kernel run for so long, while the host sleeps. */
static inline void run_kernel(npu on, const char *name, uint64_t ns)
{
    gprof_submission submission = launch(on, name);
    const uint64_t start = gprof_device_host_ns();
    if (ns != 0) {
        usleep((useconds_t)(ns / US));
    }
    const gprof_device_outcome outcome = lasted(start, gprof_device_host_ns() - start + 1);
    gprof_device_complete(&submission, &outcome);
}

static inline void run_step(uint64_t step, npu on, const char *kernel_name, uint64_t ns)
{
    gprof_step_begin(step);
    {
        GPROF_SCOPE("compute");
        run_kernel(on, kernel_name, ns);
    }
    gprof_step_end();
}

#endif
