/* Puts a quirk into the real driver's table, before gprof attaches to it. */
#ifndef GPROF_TESTS_OPENCL_QUIRK_H
#define GPROF_TESTS_OPENCL_QUIRK_H

#include "opencl/support.h"

#include <sys/mman.h>

static cl_icd_dispatch driver; /* as it was */

static inline cl_icd_dispatch *open_table(void)
{
    cl_platform_id platform;
    CL_OK(clGetPlatformIDs(1, &platform, NULL));
    cl_icd_dispatch *table = table_of(platform);
    const size_t lead = (uintptr_t)table % (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = offsetof(cl_icd_dispatch, clCreateSubDevicesEXT);
    const size_t open_size = offsetof(cl_icd_dispatch, clEnqueueFillImage);
    cr_assert_eq(mprotect((char *)table - lead, lead + open_size, PROT_READ | PROT_WRITE), 0);
    memcpy(&driver, table, size);
    return table;
}

static inline cl_fixture start_timing(void)
{
    start_gprof(0, NULL);
    cr_assert_geq(gprof_enable_profiling(TIMES), GPROF_OK, "%s", gprof_last_error());
    return cl_open();
}

static inline uint64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Keeps the processor busy, however often the thread loses it. */
static inline void compute_for(uint64_t ns)
{
    for (const uint64_t end = cpu_ns() + ns; cpu_ns() < end;) {
    }
}

#endif
